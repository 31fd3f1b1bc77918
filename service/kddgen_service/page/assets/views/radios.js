// Draws a choice between generators.

import { h } from "../dom.js";

export function radios(model, id, title, generators, labelOf) {
  const radio = (generator) =>
    h(
      "label",
      { key: labelOf(generator) },
      h("input", {
        type: "radio",
        name: id,
        checked: generator === model.generator,
        onchange: () => model.chooseGenerator(generator),
      }),
      labelOf(generator),
    );
  return h("fieldset", { id, class: "radios" }, h("legend", {}, title), generators.map(radio));
}
