// Draws the answer key and the scoring of a result.

import { button, classes, h } from "../dom.js";
import { FOUND_BOX } from "../follower.js";
import { formatBytes } from "../words.js";
import { downloadButton } from "./actions.js";
import { fold, line } from "./fields.js";
import { describedBy, errorNote, helpNote } from "./notes.js";
import { reportView } from "./report.js";
import { filePicker } from "./twin.js";

const BOXES_IN_A_LINE = 4;

const inLines = (slots) =>
  slots.length ? [slots.slice(0, BOXES_IN_A_LINE), ...inLines(slots.slice(BOXES_IN_A_LINE))] : [];

function keyView({ keySlots, keyCheck, download, messages }, context, askAgain) {
  const { answer, isWaiting } = keyCheck;
  const about = answer
    ? `${answer.file_name}, about ${formatBytes(answer.estimated_bytes)}`
    : isWaiting && "Mining…";
  const problem = ({ text, isPassing }) =>
    h(
      "p",
      { class: "error", role: "alert" },
      text,
      " ",
      isPassing && button("Try again", askAgain),
    );
  return [
    inLines(keySlots).map((slots) => line(slots, undefined, context)),
    h(
      "div",
      { class: "buttons" },
      downloadButton("download-key", "Download the key", download),
      h("p", { id: "key-summary", role: "status" }, about),
    ),
    messages.filter(({ place }) => !place).map(problem),
  ];
}

function verdictView({ answer, isWaiting }, scores) {
  if (!answer) return isWaiting && h("p", { class: "help" }, "Scoring…");
  const { correct, ...figures } = answer;
  const verdict = correct ? "The result is correct." : "The result is wrong.";
  return [
    correct !== undefined && h("p", classes("verdict", { error: !correct }), verdict),
    reportView(figures, scores.answer),
  ];
}

function scoreView(model, tasks, context) {
  const { slots, keySlots, messages } = tasks;
  const take = async (file) => model.edit({ found: await file.text() });
  const ondrop = (event) => {
    const [file] = event.dataTransfer.files;
    if (!file) return;
    event.preventDefault();
    take(file);
  };
  return [
    h(
      "div",
      { id: "found-field", class: "field" },
      h("label", { for: FOUND_BOX.id }, FOUND_BOX.label),
      filePicker("found-file", "Open a file", take),
      h("textarea", {
        id: FOUND_BOX.id,
        rows: 4,
        spellcheck: "false",
        placeholder: "Paste or drop what your algorithm found in this dataset.",
        value: model.form.found,
        ...describedBy(messages, FOUND_BOX),
        oninput: ({ target }) => model.edit({ found: target.value }),
        ondrop,
      }),
      errorNote(messages, FOUND_BOX),
      helpNote({ ...FOUND_BOX, field: model.generator.scores.found }, slots),
    ),
    fold(
      "score-options",
      "How to score it",
      slots.filter((slot) => !keySlots.includes(slot)),
      context,
    ),
    h(
      "div",
      { id: "score", class: "report", role: "status" },
      verdictView(tasks.score, model.generator.scores),
    ),
  ];
}

// They are about one dataset, so a batch has none.
export function tasksView({ model, tasks, askAgain }) {
  const { key, scores } = model.generator;
  if (model.form.inBatch || !(key || scores)) return null;
  const context = { messages: tasks.messages, places: tasks.slots };
  return h(
    "details",
    {
      id: "tasks",
      class: "panel",
      open: model.tasksAreOpen,
      ontoggle: ({ target }) => model.set({ tasksAreOpen: target.open }),
    },
    h("summary", {}, key ? "Get the answer key, or score your result" : "Score your result"),
    model.tasksAreOpen && [
      key && keyView(tasks, context, askAgain),
      scores && scoreView(model, tasks, context),
    ],
  );
}
