// Lays out slots: boxes with their notes, lists of rows, and the rest folded away.
//
// `context` is { messages, places }: all that may be said, and all slots, to name them in help.

import { button, focusOn, h } from "../dom.js";
import { MOST_ROWS, valueOf } from "../slots.js";
import { isBlank } from "../values.js";
import { box } from "./boxes.js";
import { errorNote, helpNote, messagesAt } from "./notes.js";

const isList = ({ field }) => field.rowModels.length > 0;

// A list is a box while it is a count, or something that rows cannot show.
const isBox = (slot) =>
  !slot.rows &&
  !slot.slots &&
  (!isList(slot) || Boolean(slot.field.single) || !isBlank(slot.value));

export const grid = (slots, { messages, places }) =>
  h(
    "div",
    { class: "grid" },
    slots.map((slot) =>
      h(
        "div",
        { key: slot.id, class: "field" },
        box(slot, messages),
        errorNote(messages, slot),
        helpNote(slot, places),
      ),
    ),
  );

// Boxes side by side. Their notes go below the line, so that no box moves when one appears. All
// their help lies in one place, where that of the box in use is the one to be seen.
export function line(slots, about, { messages, places }) {
  return [
    h(
      "div",
      { class: "line", "--boxes": slots.length },
      slots.map((slot) =>
        h("div", { key: slot.id, class: "field" }, box(slot, messages), helpNote(slot, places)),
      ),
      about && h("p", { class: "help about" }, about),
    ),
    h(
      "div",
      { class: "errors" },
      slots.map((slot) => errorNote(messages, slot)),
    ),
  ];
}

export const group = (slot, context) =>
  h(
    "fieldset",
    { id: slot.id, class: "row" },
    h("legend", {}, slot.label),
    line(slot.slots, slot.field.help, context),
    errorNote(context.messages, slot),
  );

function list(slot, context) {
  const { field, id, rows = [] } = slot;
  const addId = (model) => `${id}-add-${model.title}`;
  const isCount = isBox(slot);

  function row(each, index) {
    const remove = () => {
      const rest = slot.value.toSpliced(index, 1);
      // Left out, the list would be the preset's again.
      slot.set(rest.length || slot.follows ? rest : undefined);
      focusOn(addId(each.model));
    };
    return h(
      "fieldset",
      { id: each.id, class: "row", tabindex: "-1" },
      h("legend", {}, each.label),
      button("Remove", remove, { class: "small remove", "aria-label": `Remove ${each.label}` }),
      fieldsOf(each, context),
      errorNote(context.messages, each),
    );
  }

  // A count becomes so many rows. A new row names its fields, to keep its kind while it is empty.
  const count = isCount ? (valueOf(slot) ?? slot.value ?? 1) : 1;
  const added = Number.isInteger(count) && count > 0 ? count : 1;
  const add = (model) => () => {
    const empty = Object.fromEntries(model.main.map((name) => [name, null]));
    slot.set([...(slot.rows ? slot.value : []), ...Array(added).fill(empty)]);
    focusOn(`${id}[${rows.length}].${model.main[0]}`);
  };
  const addButton = (model) => {
    const text = isCount
      ? `List ${slot.label.toLowerCase()} one by one`
      : `Add ${model.title.toLowerCase()}`;
    return button(text, add(model), { id: addId(model) });
  };
  const adding = rows.length + added <= MOST_ROWS && field.rowModels.map(addButton);
  if (isCount) return field.single && h("div", { key: id, class: "list" }, adding);

  const isNone = slot.rows?.length === 0;
  const restore = slot.rows && !slot.isImplied && (isNone || slot.follows);
  return h(
    "fieldset",
    { id, class: "list", tabindex: "-1" },
    h("legend", {}, slot.label),
    errorNote(context.messages, slot),
    isNone
      ? h("p", { class: "none" }, `There are no ${slot.label.toLowerCase()}.`)
      : !field.single && !rows.length && helpNote(slot, context.places),
    rows.map(row),
    adding,
    restore &&
      button(slot.follows ? "Follow the preset again" : "Use the default", () =>
        slot.set(undefined),
      ),
  );
}

// Its heading names what is set inside, and it opens by itself on a message.
export function fold(id, title, slots, context) {
  const given = slots.filter((slot) =>
    slot.isImplied ? !isBlank(slot.value) : valueOf(slot) !== undefined,
  );
  const names = given.map(({ label }) => label.toLowerCase()).join(", ");
  const isSpokenOf = (slot) =>
    messagesAt(context.messages, slot).length || slot.slots?.some(isSpokenOf);
  return (
    slots.length > 0 &&
    h(
      "details",
      { id, open: slots.some(isSpokenOf) },
      h("summary", {}, names ? `${title}: ${names}` : title),
      grid(slots.filter(isBox), context),
      slots.filter((slot) => slot.slots).map((slot) => group(slot, context)),
    )
  );
}

// The main boxes of a recipe or a row, then its lists, then the rest.
export function fieldsOf({ id, model, slots }, context) {
  const rank = ({ field }) => model.main.indexOf(field.name);
  const isExtra = (slot) => slot.field.isStray || (isList(slot) && isBox(slot));
  const named = slots
    .filter((slot) => rank(slot) >= 0 && isBox(slot))
    .toSorted((one, other) => rank(one) - rank(other));
  const main = [...new Set([...named, ...slots.filter(isExtra)])];
  const rest = slots.filter((slot) => !main.includes(slot) && !isList(slot));
  return [
    id ? line(main, model.about, context) : grid(main, context),
    slots.filter(isList).map((slot) => list(slot, context)),
    fold(id ? `${id}.more` : "more", id ? "More" : "More options", rest, context),
  ];
}
