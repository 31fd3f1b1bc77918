// Draws messages and help.

import { button, classes, focusOn, h } from "../dom.js";
import { reword } from "../messages.js";

export const messagesAt = (messages, { id }) => messages.filter(({ place }) => place?.id === id);

// A question ends in its answers, each of which replaces the text of the box.
export function messageText({ text, readings, place }) {
  if (!readings) return text;
  const answer = (reading) => () => {
    place.set(reading);
    focusOn(place.id);
  };
  const offers = readings.map((reading, index) => [
    index ? " or " : " ",
    button(reading, answer(reading)),
  ]);
  return [text, offers, "?"];
}

export function errorNote(messages, place) {
  const own = messagesAt(messages, place);
  const sentences = own.map((message, index) => [index > 0 && " ", messageText(message)]);
  return own.length > 0 && h("p", { id: `${place.id}-error`, class: "error" }, sentences);
}

export const helpNote = ({ id, field }, places, flags = {}) =>
  field.help && h("p", { id: `${id}-help`, ...classes("help", flags) }, reword(field.help, places));

// What ties a box to its notes, for the eye and for a screen reader.
export const describedBy = (messages, place) => ({
  "aria-describedby": `${place.id}-error ${place.id}-help`,
  "aria-invalid": messagesAt(messages, place).length > 0 && "true",
});

let shownNote;

// Scrolls a new message about the box in use, or about its line, into view. Those about other boxes
// are listed by the Download button, since scrolling to them would take this one away.
export function keepInView() {
  const box = document.activeElement;
  const lineNote = box.closest(".line")?.nextElementSibling.firstChild;
  const note = document.getElementById(`${box.id}-error`) ?? lineNote;
  if (note !== shownNote) note?.scrollIntoView({ block: "nearest" });
  shownNote = note;
}
