// Draws a JSON answer, such as a score or the report of a fit, as tables.

import { h } from "../dom.js";
import { fieldOf } from "../schema.js";
import { isObject } from "../values.js";
import { formatNumber, spaced } from "../words.js";

// { mean: { real: 1, twin: 2 } } gives [["mean, real", 1], ["mean, twin", 2]].
const flatten = (record, outer = "") =>
  Object.entries(record).flatMap(([name, value]) =>
    isObject(value) ? flatten(value, `${outer}${name}, `) : [[outer + name, value]],
  );

function cell(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return formatNumber(value);
  if (Array.isArray(value)) return value.map(cell).join(", ");
  return isObject(value) ? JSON.stringify(value) : (value ?? "");
}

function recordsView(records) {
  const rows = records.map((record) => new Map(flatten(record)));
  const names = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const heading = names.map((name) => h("th", { scope: "col" }, spaced(name)));
  const cells = (row) => names.map((name) => h("td", {}, cell(row.get(name))));
  const body = rows.map((row) => h("tr", {}, cells(row)));
  return h("table", {}, h("thead", {}, h("tr", {}, heading)), h("tbody", {}, body));
}

function listView([name, values]) {
  const items = () => values.map((value) => h("li", {}, cell(value)));
  const content = values.every(isObject) ? recordsView(values) : h("ul", {}, items());
  return (
    values.length > 0 && [
      h("h3", {}, spaced(name)),
      h("div", { class: "long", tabindex: "0" }, content),
    ]
  );
}

// The figures, and then the lists. A model, if there is one, explains each figure.
export function reportView(answer, model = { fields: [] }) {
  const entries = flatten(answer).filter(([, value]) => value !== null);
  const isList = ([, value]) => Array.isArray(value);
  const figure = ([name, value]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, spaced(name)),
      h("td", {}, cell(value)),
      h("td", { class: "help" }, fieldOf(model, name)?.help),
    );
  const figures = entries.filter((entry) => !isList(entry)).map(figure);
  return [
    h("div", { class: "figures" }, h("table", {}, h("tbody", {}, figures))),
    entries.filter(isList).map(listView),
  ];
}
