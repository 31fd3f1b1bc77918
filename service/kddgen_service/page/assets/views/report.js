// Draws a JSON answer, such as a score or the report of a fit, as tables.

import { h } from "../dom.js";
import { fieldOf } from "../schema.js";
import { isObject } from "../values.js";
import { formatNumber, labelOf } from "../words.js";

const isPlain = (value) => value === null || typeof value !== "object";
const isEmpty = (value) => value === null || (!isPlain(value) && !Object.keys(value).length);

function plainText(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "number" ? formatNumber(value) : (value ?? "");
}

const table = (heading, rows) =>
  h("table", {}, heading && h("thead", {}, h("tr", {}, heading)), h("tbody", {}, rows));

// Records with the same names are the rows of one table.
function recordsView(records) {
  const names = [...new Set(records.flatMap(Object.keys))];
  const heading = names.map((name) => h("th", { scope: "col" }, labelOf(name)));
  const row = (record) =>
    h(
      "tr",
      {},
      names.map((name) => h("td", {}, reportView(record[name] ?? null))),
    );
  return table(heading, records.map(row));
}

function listView(values) {
  if (values.every(isObject)) return recordsView(values);
  if (values.every((value) => typeof value === "number")) return values.map(plainText).join(", ");
  return h(
    "ul",
    {},
    values.map((value) => h("li", {}, reportView(value))),
  );
}

// A model, if there is one, explains each figure.
export function reportView(value, model = { fields: [] }) {
  if (isPlain(value)) return plainText(value);
  if (Array.isArray(value)) return listView(value);
  const row = ([name, member]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, labelOf(name)),
      h("td", {}, reportView(member)),
      isPlain(member) && h("td", { class: "help" }, fieldOf(model, name)?.help),
    );
  return table(
    null,
    Object.entries(value)
      .filter(([, member]) => !isEmpty(member))
      .map(row),
  );
}
