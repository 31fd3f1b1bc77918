// Draws the control of one slot: a checkbox, a list of choices or a text box.

import { classes, h } from "../dom.js";
import { isBlank, writeValue } from "../values.js";
import { describedBy } from "./notes.js";

const LARGEST_BOUND_SHOWN = 10_000;

// Huge bounds only guard against slips.
function boundsOf({ minimum, exclusiveMinimum, maximum, exclusiveMaximum } = {}) {
  const [low, high] = [minimum ?? exclusiveMinimum, maximum ?? exclusiveMaximum];
  return low !== undefined && high <= LARGEST_BOUND_SHOWN ? `${low} to ${high}` : "";
}

// The usual value needs no place in the request, unless a preset might put another there.
const choose = (slot, value) =>
  slot.set(
    value === slot.usual && value === slot.field.fallback && !slot.follows ? undefined : value,
  );

const checkbox = (slot, attributes) =>
  h("input", {
    ...attributes,
    type: "checkbox",
    checked: slot.value ?? slot.usual,
    onchange: ({ target }) => choose(slot, target.checked),
  });

// A value from an address that is none of the choices is listed too, since it is what gets sent.
function select(slot, attributes, choices) {
  const { field, usual } = slot;
  const shown = slot.value ?? (slot.varies ? undefined : field.fallback && usual);
  const hasBlank = field.fallback === undefined || slot.varies;
  const options = [...new Set([...(hasBlank ? [undefined] : []), ...choices, shown])];
  const blank = slot.varies ? "varies" : isBlank(usual) ? "default" : `default (${usual})`;
  return h(
    "select",
    {
      ...attributes,
      value: writeValue(field, shown),
      onchange: ({ target }) => choose(slot, options[target.selectedIndex]),
    },
    options.map((option) =>
      h("option", { value: writeValue(field, option) }, writeValue(field, option) || blank),
    ),
  );
}

function textBox(slot, attributes) {
  const { field, id } = slot;
  const names = field.single?.enum?.map((name) => h("option", { value: name }));
  const input = h("input", {
    ...attributes,
    value: writeValue(field, slot.value),
    placeholder: slot.varies ? "varies" : writeValue(field, slot.usual) || boundsOf(field.single),
    list: names && `${id}-names`,
    spellcheck: "false",
    autocapitalize: "none",
    oninput: ({ target }) => slot.set(target.value),
  });
  return [input, names && h("datalist", { id: `${id}-names` }, names)];
}

// The label and the control, in the order in which they stand.
export function box(slot, messages) {
  const { field, id, value } = slot;
  const attributes = {
    id,
    ...classes("box", { implied: slot.isImplied }),
    ...describedBy(messages, slot),
    disabled: slot.isSwept,
  };
  const label = h("label", { for: id }, slot.label);
  if (field.single?.type === "boolean") {
    const hasTwoStates = field.fallback !== undefined && typeof (value ?? true) === "boolean";
    if (hasTwoStates && !slot.varies) return [checkbox(slot, attributes), label];
    return [label, select(slot, attributes, [true, false])];
  }
  const choices = !field.item && field.single?.enum;
  return [label, choices ? select(slot, attributes, choices) : textBox(slot, attributes)];
}
