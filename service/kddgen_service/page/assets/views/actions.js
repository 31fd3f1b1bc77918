// Draws the bar that is always in view: Download, what it would give, and what stands in its way.

import { button, classes, focusOn, h } from "../dom.js";
import { frameOf, titleOf } from "../messages.js";
import { counted, formatBytes } from "../words.js";
import { messageText } from "./notes.js";

const MOST_MESSAGES = 3;

// While it is busy it keeps the focus, which a disabled button would lose.
export const downloadButton = (id, text, { start, isBusy }) =>
  button(isBusy ? "Starting…" : text, start, {
    id,
    ...classes("primary", { busy: isBusy }),
    disabled: !start && !isBusy,
    "aria-disabled": isBusy && "true",
  });

function summaryOf({ model, reading, fitting, check, download, isAccepted, isWaiting }) {
  if (fitting.isWaiting) return `Fitting ${model.file.name}…`;
  if (!isAccepted) return isWaiting && "Updating…";
  const { estimated_bytes: bytes, datasets, file_name: fileName } = check.answer;
  if (download.hasStarted) return `${fileName} is in your browser's downloads.`;
  const size = `about ${formatBytes(bytes)}`;
  const content = reading.batch
    ? `${counted(datasets, "dataset")}, ${size} in all. The first is shown.`
    : size;
  return `Seed ${reading.recipe.seed}, ${content}`;
}

function messageView(message, askAgain) {
  const { place, isPassing } = message;
  const show = () => {
    const note = document.getElementById(`${place.id}-error`);
    for (const fold of document.querySelectorAll("details")) fold.open ||= fold.contains(note);
    focusOn(place.id);
    note.scrollIntoView({ block: "center" });
  };
  return h(
    "p",
    {},
    place && frameOf(place) && `${titleOf(place.parent)}: `,
    messageText(message),
    " ",
    isPassing
      ? button("Try again", askAgain)
      : place && button("Show", show, { "aria-label": `Show ${titleOf(place)}` }),
  );
}

// The gaps of a row are listed as one message.
function joinGaps(messages) {
  const isGap = ({ place, covers }) => covers && covers !== place;
  return messages.flatMap((message) => {
    if (!isGap(message)) return message;
    const gaps = messages.filter(({ covers }) => covers === message.covers);
    const labels = new Intl.ListFormat("en-GB").format(gaps.map(({ place }) => place.label));
    return message === gaps[0] ? { ...message, text: `Fill in ${labels}.` } : [];
  });
}

export function actionsView(page) {
  const { model, fitting, download, askAgain } = page;
  const messages = joinGaps(page.messages);
  const more = messages.length - MOST_MESSAGES;
  return h(
    "div",
    { id: "actions" },
    h(
      "div",
      { class: "buttons" },
      downloadButton("download", "Download", download),
      button("New seed", () => model.reseed(), {
        id: "reseed",
        class: undefined,
        disabled: fitting.needsFile,
      }),
      h("p", { id: "summary", role: "status" }, summaryOf(page)),
    ),
    model.addressWasDamaged &&
      h(
        "p",
        { id: "notice", class: "callout", role: "alert" },
        "The recipe in that address is damaged, so this form is not the one that it held.",
      ),
    h(
      "div",
      { id: "problem", role: "alert", hidden: !messages.length },
      messages.slice(0, MOST_MESSAGES).map((message) => messageView(message, askAgain)),
      more > 0 && h("p", {}, `And ${more} more.`),
    ),
  );
}
