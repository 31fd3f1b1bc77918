// Reads the model as slots, and the slots as requests.

import { batchSlotsOf, sweptNames } from "./batch.js";
import { doubtsOf } from "./messages.js";
import { fieldOf, without } from "./schema.js";
import { readSlots, slotsOf } from "./slots.js";
import { isBlank, parseJson, readValue } from "./values.js";

const LONGEST_TEXT = 4000;

const lengths = new WeakMap();

// Whether a value is too long for an address or a command line.
export function isLong(value) {
  if (value.model || value.recipe) return Object.values(value).some((part) => part && isLong(part));
  if (typeof value !== "object") return false;
  if (!lengths.has(value)) lengths.set(value, JSON.stringify(value).length);
  return lengths.get(value) > LONGEST_TEXT;
}

// The dataset or the batch. `implied` is what the service last filled in, and `varied` names the
// fields that it found to vary.
export function readForm(model, { implied, varied }) {
  const { generator, form, apiKey } = model;
  const batchSlots = form.inBatch ? batchSlotsOf(model) : [];
  const batch = form.inBatch ? { suite: model.suite, ...readSlots(batchSlots) } : undefined;

  const recipeSlots = slotsOf(generator.model, form.recipe, (recipe) => model.edit({ recipe }), {
    implied: { ...implied, seed: form.spareSeed },
    follows: Boolean(form.recipe.preset || model.suite),
  });
  for (const slot of recipeSlots) {
    slot.varies = varied.includes(slot.path);
    if (sweptNames(batch).includes(slot.path)) {
      Object.assign(slot, { varies: true, isSwept: true, value: undefined, rows: undefined });
    }
  }
  const unboxed = generator.model.unboxed.filter((name) => !isBlank(form.recipe[name]));
  const recipe = {
    ...Object.fromEntries(unboxed.map((name) => [name, form.recipe[name]])),
    ...readSlots(recipeSlots),
  };
  recipe.seed ??= form.spareSeed;

  const slots = [...recipeSlots, ...batchSlots];
  const request = batch
    ? { path: `${generator.path}/batch`, body: { recipe, ...batch }, apiKey }
    : { path: generator.path, body: recipe, apiKey };
  return {
    recipeSlots,
    batchSlots,
    slots,
    recipe,
    batch,
    request,
    isClear: !doubtsOf(slots).length,
  };
}

// The fit of the user's file. There is a request only while the file has no model.
export function readFit(model) {
  const { generator, form, file, apiKey } = model;
  if (!generator.fit) return { slots: [] };
  const write = (options) => model.editFitOptions(options);
  const slots = slotsOf(generator.fit.options, form.fitOptions, write, { prefix: "fit." });
  const query = { ...readSlots(slots), picture: true };
  const isDue = file && !form.recipe.model && !doubtsOf(slots).length;
  return { slots, request: isDue && { path: generator.fit.path, query, body: file, apiKey } };
}

// A result is JSON, or else a program's output, which the service reads.
function readFound(field, text) {
  const json = parseJson(text);
  if (json instanceof Object) return json;
  return field.single?.mayBeText ? text : readValue(field, text);
}

// The answer key and the score of a recipe. They share the options that they have in common.
export function readTasks(model, recipe) {
  const { generator, form, apiKey } = model;
  const { key, scores } = generator;
  const keyFields = key?.options.fields ?? [];
  const scoreFields = scores
    ? without(scores.options, ...keyFields.map(({ name }) => name)).fields
    : [];
  const values = form.taskOptions ?? key?.example ?? {};
  const write = (taskOptions) => model.edit({ taskOptions });
  const slots = slotsOf({ fields: [...keyFields, ...scoreFields] }, values, write, {
    prefix: "task.",
  });

  const slotsFor = (task) => slots.filter(({ path }) => task && fieldOf(task.options, path));
  const requestFor = (task, more) => ({
    path: task.path,
    body: { recipe, ...readSlots(slotsFor(task)), ...more },
    apiKey,
  });
  const isClear = !doubtsOf(slots).length;
  const hasFound = isClear && scores && !isBlank(form.found);
  return {
    slots,
    keySlots: slotsFor(key),
    key: isClear && key && requestFor(key),
    score: hasFound && requestFor(scores, { found: readFound(scores.found, form.found) }),
  };
}
