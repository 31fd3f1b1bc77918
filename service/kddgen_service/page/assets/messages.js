// Puts each complaint by the box that caused it, in the words of the form.
//
// A message is { text, place, readings }. Its place is a slot or a row, unless it is about the
// whole request. `readings` are the answers to a question.

import { allOf, valueOf } from "./slots.js";
import { isBlank, readingsOf } from "./values.js";

const QUOTED = /((?<!\w)'[^']*'(?!\w)|"[^"]*")/;
const PATH = /(?<![\w.-])[a-z][a-z\d_]*(?:\[\d+\]|\.[a-z][a-z\d_]*)*(?![\w-])/g;
const SWITCH_ON = /\b([Ss]et) ([a-z_]+)(?: to true)?(?= *[.,]|$)/g;

// The row or group that a place is seen to be in.
export const frameOf = ({ parent }) => (parent?.field?.isUntitled ? undefined : parent);

export const titleOf = (place) =>
  frameOf(place) ? `${place.label} of ${titleOf(place.parent)}` : place.label;

const isWithin = (path, outer) =>
  path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);

// The service's sentence, with the form's labels for its names and paths. A plain word such as
// "points" is a name only at the start; quoted text is the user's, and stays as it is.
export function reword(sentence, places, own) {
  const nameFor = (place) => (place.parent === own?.parent ? place.label : titleOf(place));
  const labelled = (name) => places.find(({ field }) => field?.name === name);

  function rename(path, isFirst) {
    const place = places.find((each) => each.path === path);
    if (!isFirst && !/[_[.]/.test(path)) return path;
    if (place) return nameFor(place);
    const [, list, index] = path.match(/^(.+?)\[(\d+)\](?:\[\d+\])*$/) ?? [];
    const box = places.find((each) => each.path === list);
    return box ? `Value ${Number(index) + 1} of ${nameFor(box)}` : (labelled(path)?.label ?? path);
  }

  function tick(phrase, verb, name) {
    const box = labelled(name);
    if (box?.field.single?.type !== "boolean" || box.field.fallback === undefined) return phrase;
    return `${verb === "Set" ? "Tick" : "tick"} ${box.label}`;
  }

  const rewordPiece = (piece, index) =>
    piece.replace(SWITCH_ON, tick).replace(PATH, (path, at) => rename(path, own && !index && !at));
  return sentence
    .split(QUOTED)
    .map((piece, index) => (index % 2 ? piece : rewordPiece(piece, index)))
    .join("");
}

// What the page can tell without the service: unclear numbers, and gaps in a row.
export function doubtsOf(slots) {
  return allOf(slots).flatMap((place) => {
    if (!place.field || place.isImplied) return [];
    const { field, value, parent, label } = place;
    const readings = readingsOf(field, value);
    if (readings.length) {
      return { place, readings, covers: place, text: `${label} is ${value.trim()}. Do you mean` };
    }
    const isBegun = parent && (parent.model || valueOf(parent) !== undefined);
    const isGap = field.isRequired && isBlank(value) && isBegun;
    return isGap ? { place, covers: parent, text: `Fill in ${label}.` } : [];
  });
}

// The doubts, and then the service's problem, less what it makes of the doubtful boxes.
export function messagesOf(slots, problem) {
  const [places, doubts] = [allOf(slots), doubtsOf(slots)];
  if (!problem) return doubts;
  const faults = problem.errors.length ? problem.errors : [{ field: "", message: problem.message }];
  const isCovered = ({ field }) => doubts.some(({ covers }) => isWithin(field, covers.path));
  const placed = faults
    .filter((fault) => !isCovered(fault))
    .map(({ field, message, where = "" }) => {
      const place = places.findLast(({ path }) => isWithin(field, path));
      const text = reword(where, places) + reword(message, places, place);
      return { place, text, isPassing: problem.isPassing };
    });
  return [...doubts, ...placed];
}
