// Draws the form: the generator, what to start from, the recipe and the batch.

import { h } from "../dom.js";
import { API_KEY_BOX, STARTER_BOX } from "../follower.js";
import { allOf } from "../slots.js";
import { batchView } from "./batch.js";
import { fieldsOf } from "./fields.js";
import { describedBy, errorNote } from "./notes.js";
import { radios } from "./radios.js";
import { twinView, unsortedFileView } from "./twin.js";

const apiKeyView = ({ model, messages }) =>
  h(
    "div",
    { id: "key-field", class: "field" },
    h("label", { for: API_KEY_BOX.id }, API_KEY_BOX.label),
    h("input", {
      id: API_KEY_BOX.id,
      type: "password",
      value: model.typedApiKey,
      ...describedBy(messages, API_KEY_BOX),
      oninput: ({ target }) => model.set({ typedApiKey: target.value }),
    }),
    errorNote(messages, API_KEY_BOX),
  );

// The twins share one button, and are told apart by what the file holds.
function generatorsView(model) {
  const { generators, generator: current } = model;
  const twin = current.fit ? current : generators.find(({ fit }) => fit);
  const choices = [...generators.filter(({ fit }) => !fit), twin].filter(Boolean);
  return radios(model, "generators", "Generator", choices, ({ fit, name }) =>
    fit ? "your file" : name,
  );
}

// An edited form has an entry of its own, so that choosing its starter again is a change.
function starterView({ model, messages }) {
  const { form, starters, starter, suite } = model;
  const followed = form.recipe.preset ?? suite;
  const origin = followed ?? form.starter;
  const own = origin ? `${origin}, edited` : "Your own recipe";
  const option = (each) =>
    h("option", { value: each.title }, each.title, each.about && `: ${each.about}`);
  const groups = [...new Set(starters.map(({ group }) => group))].map((label) =>
    h("optgroup", { label }, starters.filter(({ group }) => group === label).map(option)),
  );
  const { about } = starters.findLast((each) => each.about && each.title === followed) ?? {};
  return h(
    "div",
    { id: "starter-field", class: "field" },
    h("label", { for: STARTER_BOX.id }, STARTER_BOX.label),
    h(
      "select",
      {
        id: STARTER_BOX.id,
        value: starter?.title ?? "",
        ...describedBy(messages, STARTER_BOX),
        onchange: ({ target }) =>
          model.chooseStarter(starters.find(({ title }) => title === target.value)),
      },
      !starter && h("option", { value: "" }, own),
      groups,
    ),
    errorNote(messages, STARTER_BOX),
    followed &&
      h(
        "p",
        { id: "starter-help", class: "help" },
        about,
        " Values in ",
        h("i", { class: "implied" }, "italics"),
        ` follow the ${suite ? "suite" : "preset"} until you change them.`,
      ),
  );
}

export function formView(page) {
  const { model, reading, fitting, messages } = page;
  const { generator } = model;
  const context = { messages, places: allOf(reading.slots) };
  return h(
    "form",
    { id: "form", "aria-label": "Recipe", autocomplete: "off", onsubmit: () => false },
    page.needsKey && apiKeyView(page),
    model.unsortedFile && unsortedFileView(model),
    generatorsView(model),
    generator.fit
      ? twinView(page)
      : [h("p", { id: "about", class: "help" }, generator.about), starterView(page)],
    !fitting.needsFile && [
      h(
        "div",
        { key: generator.name, id: "fields" },
        fieldsOf({ model: generator.model, slots: reading.recipeSlots }, context),
      ),
      batchView(page, context),
    ],
  );
}
