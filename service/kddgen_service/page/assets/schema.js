// Reads the generators from the OpenAPI document, so that the page names none of them.
//
// A model is a set of fields. A field may take one value (`single`, its schema), a list of values
// (`item`), a list of rows (`rowModels`) or one set of fields (`group`), or several of these.

import { labelOf } from "./words.js";

const DATASET_PATH = /^\/v1\/datasets\/([^/]+)$/;
const JSON_TYPE = "application/json";

const formsOf = (schema) => (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema];

// One schema for alternatives, which are read as the widest of them.
function widest(forms) {
  const ofType = (type) => forms.find((form) => form.type === type);
  const form = ofType("number") ?? ofType("integer") ?? forms[0];
  const mayBeText = forms.some(({ type }) => type === "string");
  return form && { ...form, mayBeText };
}

export const without = (model, ...names) => ({
  ...model,
  fields: model.fields.filter(({ name }) => !names.includes(name)),
});

export const fieldOf = (model, name) => model.fields.find((field) => field.name === name);

export function readGenerators({ paths, components }) {
  const nameOf = (reference) => reference.$ref.split("/").pop();
  const resolve = (schema) => (schema.$ref ? components.schemas[nameOf(schema)] : schema);
  const isModel = (form) => Boolean(form.$ref && resolve(form).properties);

  function readField(name, schema, isRequired) {
    const forms = formsOf(schema).filter((form) => form.type !== "null");
    const values = forms.filter((form) => !isModel(form)).map(resolve);
    const lists = values.filter((form) => form.type === "array");
    const items = lists.flatMap((list) => list.prefixItems ?? [list.items ?? {}]).flatMap(formsOf);
    const rowModels = items.filter(isModel).map(readModel);
    return {
      name,
      isRequired,
      label: labelOf(name),
      help: schema.description,
      fallback: schema.default,
      examples: schema.examples,
      single: widest(values.filter((form) => form.type !== "array")),
      item: rowModels.length ? undefined : widest(items),
      rowModels,
      group: forms.filter(isModel).map(readModel)[0],
    };
  }

  function readModel(reference) {
    const { properties, required = [], description, "x-main-fields": main } = resolve(reference);
    const read = ([name, schema]) => readField(name, schema, required.includes(name));
    return {
      title: nameOf(reference).match(/[A-Z][^A-Z]*$/)[0], // A NamedRule is a Rule to the user.
      about: description,
      fields: Object.entries(properties).map(read),
      main: main ?? Object.keys(properties),
    };
  }

  const bodyOf = (path) => paths[path]?.post.requestBody.content[JSON_TYPE];

  function readBatch(path) {
    const { schema } = bodyOf(path);
    const { properties, "x-suites": suites = {} } = resolve(schema);
    const steps = formsOf(properties.sweep.additionalProperties).find(isModel);
    return { model: readModel(schema), steps: readModel(steps), suites };
  }

  // A route that takes a recipe and options, which start as in its example.
  function readTask(path) {
    const body = bodyOf(path);
    if (!body) return undefined;
    const model = readModel(body.schema);
    const { recipe, found, ...example } = Object.values(body.examples)[0].value;
    const answer = formsOf(paths[path].post.responses[200].content[JSON_TYPE].schema)[0];
    const options = without(model, "recipe", "found");
    return { path, example, options, found: fieldOf(model, "found"), answer: readModel(answer) };
  }

  function readFit(generator) {
    const makesIt = ([, { post }]) => post?.["x-generator"] === generator;
    const [path, { post } = {}] = Object.entries(paths).find(makesIt) ?? [];
    if (!path) return undefined;
    const options = readModel(post["x-options"]);
    return { path, options, subject: path.split("/").pop(), about: post.description };
  }

  function readStarters(examples, preset, presetTexts, suites) {
    const presets = preset?.single.enum ?? preset?.examples ?? [];
    return [
      ...Object.entries(examples).map(([title, { value }]) => ({
        group: "Examples",
        title,
        recipe: value,
      })),
      ...presets.map((title) => ({
        group: "Presets",
        title,
        about: presetTexts[title],
        recipe: { preset: title },
      })),
      ...Object.entries(suites).map(([title, about]) => ({
        group: "Suites",
        title,
        about,
        recipe: {},
        suite: title,
      })),
    ];
  }

  function readGenerator(path) {
    const [{ post }, { schema, examples }] = [paths[path], bodyOf(path)];
    const { "x-sweepable": sweepable, "x-presets": presetTexts = {} } = resolve(schema);
    const name = path.match(DATASET_PATH)[1];
    const [model, batch, fit] = [readModel(schema), readBatch(`${path}/batch`), readFit(name)];
    const preset = fieldOf(model, "preset");
    // These are part of the recipe, but nobody types them.
    const unboxed = fit ? ["preset", "model"] : ["preset"];
    return {
      name,
      path,
      about: post.description,
      needsKey: post.security.every((way) => Object.keys(way).length > 0),
      model: { ...without(model, ...unboxed), unboxed, main: [...model.main, "seed", "format"] },
      // A name such as T10I4D100K only abbreviates some fields, which may not contradict it.
      presetIsShorthand: Boolean(preset && !preset.single.enum),
      starters: readStarters(examples, preset, presetTexts, batch.suites),
      batch: { ...batch, sweepable },
      fit,
      key: readTask(`${path}/key`),
      scores: readTask(`/v1/scores/${name}`),
    };
  }

  return Object.keys(paths)
    .filter((path) => DATASET_PATH.test(path))
    .map(readGenerator);
}
