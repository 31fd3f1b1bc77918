// Names and numbers as the page writes them.

const BYTE_UNITS = ["bytes", "kB", "MB", "GB", "TB", "PB", "EB"];

export const spaced = (name) => name.replaceAll("_", " ");

export const labelOf = (name) => name.charAt(0).toUpperCase() + spaced(name.slice(1));

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function formatBytes(bytes) {
  const rounded = Number(Math.max(bytes, 1).toPrecision(3));
  const power = Math.min(Math.floor(Math.log10(rounded) / 3), BYTE_UNITS.length - 1);
  return `${Number((rounded / 1000 ** power).toPrecision(3))}\u00a0${BYTE_UNITS[power]}`;
}

export const formatNumber = (number) =>
  number.toLocaleString(
    "en",
    Math.abs(number) < 1000 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 },
  );
