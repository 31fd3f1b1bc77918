// Draws the batch panel.

import { emptySweep } from "../batch.js";
import { focusOn, h } from "../dom.js";

import { grid, group } from "./fields.js";
import { errorNote } from "./notes.js";

const labelledSelect = (id, label, attributes, options) =>
  h(
    "div",
    { key: id, class: "field" },
    h("label", { for: id }, label),
    h("select", { id, ...attributes }, options),
  );

// A suite brings its own recipe, so choosing one starts the form anew.
function suiteView(model) {
  const suites = model.generator.starters.filter(({ suite }) => suite);
  const onchange = ({ target }) => {
    const chosen = suites.find(({ suite }) => suite === target.value);
    model.chooseStarter(chosen ?? model.generator.starters[0]);
    if (!chosen) model.edit({ inBatch: true });
    focusOn("suite");
  };
  const options = suites.map(({ suite }) => h("option", { value: suite }, suite));
  const none = h("option", { value: "" }, "none: my own sweep");
  return (
    suites.length > 0 &&
    labelledSelect("suite", "Suite", { value: model.suite ?? "", onchange }, [none, options])
  );
}

function anotherView(model, sweeps) {
  const { generator, form } = model;
  const isShown = (name) => sweeps.slots.some(({ field }) => field.name === name);
  const mayVary = ({ name, single }) => single?.enum || generator.batch.sweepable.includes(name);
  const fields = generator.model.fields.filter((field) => mayVary(field) && !isShown(field.name));
  const onchange = ({ target: { value: name } }) => {
    const sweep = { ...form.batch.sweep, [name]: emptySweep(generator, name) };
    model.edit({ batch: { ...form.batch, sweep } });
    focusOn(`sweep.${name}`);
    focusOn(`sweep.${name}.start`);
  };
  const options = fields.map(({ name, label }) => h("option", { value: name }, label));
  return labelledSelect("sweep", "Vary another field", { value: "", onchange }, [
    h("option", { value: "" }, "choose"),
    options,
  ]);
}

function panel({ model, reading }, context) {
  const [sweeps, ...others] = reading.batchSlots;
  const help = "One dataset for each combination. Leave a row empty to keep that field fixed.";
  return [
    suiteView(model),
    !model.suite && h("p", { class: "help" }, help),
    sweeps.slots.map((slot) =>
      slot.slots ? group(slot, context) : h("div", { key: slot.id }, grid([slot], context)),
    ),
    !model.suite && anotherView(model, sweeps),
    errorNote(context.messages, sweeps),
    grid(others, context),
  ];
}

export function batchView(page, context) {
  const { model } = page;
  const onchange = ({ target }) => model.edit({ inBatch: target.checked });
  return h(
    "div",
    { id: "batch" },
    h("input", { id: "batch-mode", type: "checkbox", checked: model.form.inBatch, onchange }),
    h("label", { for: "batch-mode" }, "Batch mode"),
    model.form.inBatch && panel(page, context),
  );
}
