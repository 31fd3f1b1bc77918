// Lays what has been typed over a model. The result, a tree of slots, is all that is needed to
// draw the boxes, to read the request, and to find the box that a message is about.
//
// A slot is one field: a box, or `rows` or a `group` that hold more slots. Its `path` is the one
// that the service uses in errors. Nothing is changed in place: `set` hands a changed copy upward.

import { isBlank, isObject, isSame, readValue } from "./values.js";
import { labelOf } from "./words.js";

export const MOST_ROWS = 100;

// An address may bring any name. It gets a box, so that it can be seen and cleared.
function strayFields({ fields, unboxed = [] }, values) {
  const known = [...unboxed, ...fields.map(({ name }) => name)];
  return Object.keys(values)
    .filter((name) => !known.includes(name))
    .map((name) => ({ name, label: labelOf(name), single: {}, rowModels: [], isStray: true }));
}

// A row is of the model that knows most of its names. One given as a list has the main fields.
function rowOf(models, given) {
  const values = Array.isArray(given)
    ? Object.fromEntries(given.map((value, index) => [models[0].main[index] ?? index, value]))
    : given;
  const strays = (model) => strayFields(model, values).length;
  return { values, model: models.toSorted((one, other) => strays(one) - strays(other))[0] };
}

function rowsOf(slot, scope) {
  const { field, value: list, set } = slot;
  const isRow = (row) => isObject(row) || Array.isArray(row);
  if (!Array.isArray(list) || list.length > MOST_ROWS || !list.every(isRow)) return undefined;
  return list.map((given, index) => {
    const { values, model } = rowOf(field.rowModels, given);
    const row = {
      model,
      path: `${slot.path}[${index}]`,
      id: `${slot.id}[${index}]`,
      label: `${model.title} ${index + 1}`,
      parent: slot.parent,
      isImplied: slot.isImplied,
    };
    const write = (changed) => set(list.with(index, changed));
    return Object.assign(row, { slots: slotsOf(model, values, write, { ...scope, parent: row }) });
  });
}

// An option that a row shares with what encloses it, word for word, comes from there.
function inherited({ name, help }, outer) {
  const source = outer.find(({ field }) => field.name === name && field.help === help);
  return source && (isBlank(source.value) ? source.usual : source.value);
}

function slotOf(field, values, write, scope) {
  const { prefix = "", parent, implied = {}, follows = false, outer = [] } = scope;
  const { name, fallback } = field;
  const path = parent ? `${parent.path}.${name}` : name;
  const given = Object.hasOwn(values, name) ? values[name] : undefined;
  const usual = Object.hasOwn(implied, name)
    ? implied[name]
    : (fallback ?? inherited(field, outer));
  const isFilledIn = follows && (given === undefined || given === null) && !isSame(usual, fallback);
  return {
    field,
    path,
    parent,
    usual,
    follows,
    id: prefix + path,
    label: field.label,
    value: isFilledIn ? usual : given,
    isImplied: isFilledIn || Boolean(parent?.isImplied),
    set: (value) => write({ ...values, [name]: value }),
  };
}

function fillIn(slot, scope) {
  const { field, value, set } = slot;
  if (field.rowModels.length) slot.rows = rowsOf(slot, scope);
  if (field.group && (isObject(value) || (isBlank(value) && !field.single))) {
    slot.slots = slotsOf(field.group, isObject(value) ? value : {}, set, {
      ...scope,
      parent: slot,
    });
  }
}

// `write` receives the changed values. Of the scope, `implied` holds what the service filled in;
// if the form `follows` a preset, boxes show that as their value until the user gives another.
export function slotsOf(model, values, write, scope = {}) {
  const fields = [...model.fields, ...strayFields(model, values)];
  const slots = fields.map((field) => slotOf(field, values, write, scope));
  for (const slot of slots) fillIn(slot, { prefix: scope.prefix, outer: slots });
  return slots;
}

// Every slot and row of a tree.
export const allOf = (slots) =>
  slots.flatMap((slot) => [slot, ...allOf(slot.rows ?? slot.slots ?? [])]);

// What a slot adds to the request: undefined for an empty box, and for what a preset implies.
export function valueOf(slot) {
  if (slot.isImplied || isBlank(slot.value)) return undefined;
  if (slot.rows) return slot.rows.map((row) => readSlots(row.slots));
  if (!slot.slots) return readValue(slot.field, slot.value);
  const group = readSlots(slot.slots);
  return Object.keys(group).length ? group : undefined;
}

export function readSlots(slots) {
  const entries = slots.map((slot) => [slot.field.name, valueOf(slot)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
