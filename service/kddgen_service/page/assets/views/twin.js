// Draws what a twin is made from: the user's file, and the options of its fit.

import { button, h } from "../dom.js";
import { FILE_BOX } from "../follower.js";
import { fold } from "./fields.js";
import { describedBy, errorNote } from "./notes.js";
import { radios } from "./radios.js";

const twinsOf = ({ generators }) => generators.filter(({ fit }) => fit);

// A button that opens the browser's file dialog. It forgets the file, so that one that has been
// mended can be chosen again.
export function filePicker(id, text, take, attributes = {}) {
  const onchange = ({ target }) => {
    const [file] = target.files;
    target.value = "";
    if (file) take(file);
  };
  return h(
    "label",
    { class: "picker" },
    h("input", { id, type: "file", onchange, ...attributes }),
    text,
  );
}

// A file may be dropped anywhere, except where a view has taken it.
export function acceptDrops(model) {
  const isFile = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => isFile(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!isFile(event) || event.defaultPrevented) return;
    event.preventDefault();
    const [file] = event.dataTransfer.files;
    if (model.generator.fit) return model.chooseFile(file);
    model.set({ unsortedFile: file });
    document.querySelector("#unsorted button").focus();
  });
}

export function unsortedFileView(model) {
  const file = model.unsortedFile;
  const choice = (twin) => button(twin.fit.subject, () => model.chooseFile(file, twin));
  return h(
    "p",
    { id: "unsorted", class: "callout" },
    `To make a twin of ${file.name}, say what it holds: `,
    twinsOf(model).map(choice),
    button("Cancel", () => model.set({ unsortedFile: null })),
  );
}

export function twinView({ model, fitting, messages }) {
  const { generator, form, file } = model;
  const fileName = form.recipe.model
    ? (form.fitted?.fileName ?? "A model from the address")
    : file?.name;
  const take = (chosen) => model.chooseFile(chosen);
  // Without the file, as after a reload, a changed option would only lose the model.
  const isFrozen = Boolean(form.recipe.model && !file);
  return [
    radios(model, "subjects", "What it holds", twinsOf(model), ({ fit }) => fit.subject),
    h("p", { id: "about", class: "help" }, generator.fit.about),
    h(
      "div",
      { class: "drop" },
      fileName && h("strong", { id: "file-name" }, fileName),
      h("span", {}, fileName ? "Drop another file here, or " : "Drop a file here, or "),
      filePicker(FILE_BOX.id, "Choose a file", take, describedBy(messages, FILE_BOX)),
    ),
    errorNote(messages, FILE_BOX),
    h(
      "fieldset",
      { disabled: isFrozen },
      fold("fit-options", "How to read it", fitting.slots, { messages, places: fitting.slots }),
    ),
  ];
}
