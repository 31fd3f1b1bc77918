// A batch as slots: start, end and step for each field that may vary, and the repeats.

import { fieldOf, without } from "./schema.js";
import { slotsOf } from "./slots.js";
import { isObject, readValue } from "./values.js";
import { spaced } from "./words.js";

export const sweptNames = (batch) => Object.keys(batch?.sweep ?? {});

const isNumeric = (field) => ["integer", "number"].includes(field?.single?.type);

// What the sweep of a field starts as: steps for a number, and a list for anything else.
export const emptySweep = (generator, name) =>
  isNumeric(fieldOf(generator.model, name)) ? {} : "";

// The boxes read numbers as the swept field does, so that 1.000 rows are asked about here too.
function sweepField(generator, name, given) {
  const swept = fieldOf(generator.model, name)?.single ?? { type: "number", mayBeText: true };
  const field = { name, label: `Vary ${spaced(name)}`, rowModels: [] };
  if (!isObject(given)) return { ...field, item: swept, help: "Its values, with commas between." };
  const { steps } = generator.batch;
  const single = { ...swept, minimum: undefined, exclusiveMinimum: undefined };
  const fields = steps.fields.map((each) => ({ ...each, single }));
  return { ...field, group: { ...steps, fields, about: undefined } };
}

// The main numeric fields are always offered, and others once they are in the sweep.
export function batchSlotsOf(model) {
  const { generator, form } = model;
  const { main } = generator.model;
  const isOffered = (name) =>
    generator.batch.sweepable.includes(name) && isNumeric(fieldOf(generator.model, name));
  const offered = model.suite ? [] : main.filter(isOffered);
  const sweep = { ...Object.fromEntries(offered.map((name) => [name, {}])), ...form.batch.sweep };
  const fields = Object.entries(sweep).map(([name, given]) => sweepField(generator, name, given));
  const sweeps = {
    name: "sweep",
    label: "The sweep",
    isUntitled: true,
    rowModels: [],
    group: { fields },
  };
  const others = without(generator.batch.model, "recipe", "sweep", "suite").fields;
  const batchModel = { fields: [sweeps, ...others], unboxed: ["suite"] };
  return slotsOf(batchModel, { ...form.batch, sweep }, (batch) => model.edit({ batch }));
}

// A refused dataset names a field of its recipe. If that is swept, the cause is in the sweep: at
// its start if the refused value is the first, and else at its end.
export function withinBatch(problem, { sweep = {} }) {
  const [, combination] = problem.message.match(/^With (\S+=.*?): /) ?? [];
  const values = Object.fromEntries(combination?.split(", ").map((pair) => pair.split("=")) ?? []);

  function relocate(fault) {
    const field = fault.field.replace(/^recipe\./, "");
    if (!Object.hasOwn(sweep, field)) {
      const where = combination ? `With ${combination.replaceAll("=", " ")}, ` : "";
      return { field, message: fault.message, where };
    }
    const isFirst = readValue({}, values[field]) === sweep[field].start;
    return { ...fault, field: `sweep.${field}.${isFirst ? "start" : "end"}` };
  }
  return { ...problem, message: problem.message, errors: problem.errors.map(relocate) };
}
