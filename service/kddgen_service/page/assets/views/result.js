// Draws the result: the actions, the report of a fit, the preview and the snippets.

import { button, classes, h } from "../dom.js";
import { snippetsOf } from "../snippets.js";
import { actionsView } from "./actions.js";
import { reportView } from "./report.js";
import { tasksView } from "./tasks.js";

const shownBlobs = new Map();

// An address for the one Blob that is shown in a role, made when its source changes.
function blobAddress(role, source, toBlob = () => source) {
  const shown = shownBlobs.get(role);
  if (shown?.source === source) return shown.address;
  URL.revokeObjectURL(shown?.address);
  shownBlobs.set(role, { source, address: URL.createObjectURL(toBlob()) });
  return shownBlobs.get(role).address;
}

// On a narrow screen it keeps a readable size, and scrolls sideways.
const pictureView = (id, src, alt, isStale) =>
  h(
    "figure",
    { ...classes("picture", { stale: isStale }), key: id },
    h("figcaption", { class: "help" }, "Swipe sideways for the rest of the picture."),
    h("div", { tabindex: "0", role: "group", "aria-label": alt }, h("img", { id, src, alt })),
  );

function fitView({ fileName, report, picture }) {
  const toBlob = () =>
    new Blob([Uint8Array.from(atob(picture), (byte) => byte.charCodeAt(0))], { type: "image/png" });
  return h(
    "details",
    { id: "fit-report", class: "panel report", open: true },
    h("summary", {}, `How the twin compares with ${fileName}`),
    pictureView(
      "fit-picture",
      blobAddress("fit", picture, toBlob),
      "The file and its twin, side by side",
    ),
    reportView(report),
  );
}

// While the next one is under way, the last picture or snippets of this generator stay, dimmed.
const lastOf = ({ last }, generator) => last?.request.path.match(`^${generator.path}(/|$)`) && last;

function previewView({ model: { generator }, picture }) {
  const last = lastOf(picture, generator);
  const alt = `Preview of the ${generator.name} dataset`;
  return last && pictureView("preview", blobAddress("preview", last.answer), alt, !picture.answer);
}

function snippetView(model, [title, text], isAccepted) {
  const id = `snippet-${title}`;
  const copy = async () => {
    getSelection().selectAllChildren(document.getElementById(id));
    // The clipboard API is missing on plain HTTP to another machine.
    await (navigator.clipboard?.writeText(text) ?? document.execCommand("copy"));
    model.set({ copied: text });
  };
  return h(
    "div",
    { class: "snippet" },
    h("h2", {}, title),
    h("pre", { id, tabindex: "0", inert: !isAccepted }, text),
    button(model.copied === text ? "Copied" : "Copy", copy, {
      "aria-label": `Copy the ${title} line`,
      disabled: !isAccepted,
    }),
  );
}

function snippetsView({ model, check, isAccepted }) {
  const last = lastOf(check, model.generator);
  if (!last) return null;
  const { source, lines } = snippetsOf(model.generator, last.request, last.answer.file_name);
  const toBlob = () => new Blob([JSON.stringify(last.request.body)], { type: "application/json" });
  const link = () =>
    h("a", { href: isAccepted && blobAddress("request", last, toBlob), download: source }, source);
  return h(
    "div",
    { id: "snippets", ...classes("snippets", { stale: !isAccepted }) },
    source &&
      h("p", {}, "The request is too long for a line. Save ", link(), " where you run them."),
    Object.entries(lines).map((line) => snippetView(model, line, isAccepted)),
  );
}

export function resultView(page) {
  const { model, fitting } = page;
  const waiting =
    "A twin is any amount of new data like your file's. Its report and its preview appear here.";
  return h(
    "section",
    { id: "result", "aria-label": "Result" },
    actionsView(page),
    fitting.needsFile
      ? h("p", { class: "empty" }, waiting)
      : [
          tasksView(page),
          model.form.fitted && fitView(model.form.fitted),
          previewView(page),
          snippetsView(page),
        ],
  );
}
