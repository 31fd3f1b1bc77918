// Converts between what is typed and a request's values. Text that can be read in two ways is
// asked about. Whatever else is not plainly a number or a list goes to the service as typed, and
// the service says what is wrong with it.

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const THOUSANDS = /^[+-]?[1-9]\d{0,2}([.,'’\s]\d{3})+$/;
const DECIMAL_COMMA = /^[+-]?\d+,\d+$/;
const PERCENT = /^(\d+\.?\d*)\s*%$/;
const WORD = /(^|[\s,])\p{L}/u;
const SEPARATORS = /[\s,;]+/;

export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isBlank = (value) =>
  value === undefined || value === null || (typeof value === "string" && !value.trim());

export function isSame(one, other) {
  if (one === other) return true;
  if (!one || !other || typeof one !== "object" || typeof other !== "object") return false;
  return Object.keys({ ...one, ...other }).every((name) => isSame(one[name], other[name]));
}

export function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function readScalar(schema, text) {
  const isNumber = NUMBER.test(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER;
  // Where a name may stand, 007 is one.
  const isName = schema.type === "string" || (schema.mayBeText && String(Number(text)) !== text);
  return isNumber && !isName ? Number(text) : text;
}

// Names may hold spaces, so only commas part them.
function piecesOf(item, text) {
  const inner = text.replace(/^\[(.*)\]$/, "$1");
  const isNames = item.type === "string" || WORD.test(inner);
  return inner
    .split(isNames ? "," : SEPARATORS)
    .map((piece) => piece.trim())
    .filter(Boolean);
}

// The ways to write plainly what may be meant by a number such as 1.000, 0,5 or 30%.
function readingsOfNumber({ type, maximum, exclusiveMaximum, mayBeText }, text) {
  if (mayBeText || (type !== "integer" && type !== "number")) return [];
  const [, percent] = text.match(PERCENT) ?? [];
  const most = maximum ?? exclusiveMaximum;
  if (percent && most === 1) return [String(Number(`${percent}e-2`))];
  if (percent && most === 100) return [percent];

  const readings = [];
  const isPlain = type === "number" && NUMBER.test(text);
  if (THOUSANDS.test(text) && !isPlain) readings.push(text.replace(/[^\d-]/g, ""));
  const decimal = Number(DECIMAL_COMMA.test(text) ? text.replace(",", ".") : text);
  const couldBeDecimal = type === "number" ? !Number.isNaN(decimal) : Number.isInteger(decimal);
  const isUnclear = readings.length > 0 || (type === "number" && DECIMAL_COMMA.test(text));
  return isUnclear && couldBeDecimal ? [...readings, String(decimal)] : readings;
}

// What the user may mean by a box's text, each as text that can be read in one way only.
// It is empty if there is no doubt.
export function readingsOf({ single, item }, typed) {
  if (typeof typed !== "string") return [];
  const text = typed.trim();
  const readings = single ? readingsOfNumber(single, text) : [];
  if (!item) return readings;
  const pieces = piecesOf(item, text);
  if (readings.length)
    return pieces.length > 1 ? [...readings, `[${pieces.join(", ")}]`] : readings;
  const place = pieces.findIndex((piece) => readingsOfNumber(item, piece).length);
  if (place < 0) return [];
  return readingsOfNumber(item, pieces[place]).map((reading) =>
    pieces.with(place, reading).join(", "),
  );
}

export function readValue(field, typed) {
  if (typeof typed !== "string") return typed;
  const { single, item } = field;
  const text = typed.trim();
  if (readingsOf(field, text).length) return text;
  const json = /^[[{]/.test(text) ? parseJson(text) : undefined;
  if (json !== undefined) return json;
  if (!item || item.type === "array") return readScalar(single ?? {}, text);
  const pieces = piecesOf(item, text).map((piece) => readScalar(item, piece));
  const isList = !single || pieces.length > 1 || /^\[.*\]$/.test(text);
  return isList ? pieces : readScalar(single, text);
}

// A list loses its brackets only if it reads the same without them.
export function writeValue(field, value) {
  if (value === undefined || value === null) return "";
  if (typeof value !== "object") return String(value);
  const json = JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma) => comma && ", ");
  if (field.single || !Array.isArray(value) || !value.length) return json;
  return isSame(readValue(field, value.join(", ")), value) ? value.join(", ") : json;
}
