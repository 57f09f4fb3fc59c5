/** Numbers and names as people read them. */

const WHOLE = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {string} text */
const typeset = (text) => text.replace("e+", "e").replaceAll("-", "−");

/** @param {number} value */
const isExtreme = (value) => value !== 0 && (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e5);

/** @type {(value: number, digits: number) => number} */
export const rounded = (value, digits) => Number(value.toPrecision(digits));

/**
 * Three significant digits, with trailing zeros so that a live reading keeps its width.
 * @param {number} value
 */
export function significant(value) {
  if (!Number.isFinite(value)) return "–";
  // The stream clips to float32, so the digits of a run that has diverged would be false.
  if (Math.abs(value) > 1e30) return value > 0 ? "> 1e30" : "< −1e30";
  if (isExtreme(value)) return typeset(value.toExponential(2));
  return typeset(Math.abs(value) >= 999.5 ? count(Math.round(value)) : value.toPrecision(3));
}

/**
 * As few digits as the value needs, for ticks and settings.
 * @param {number} value
 */
export function brief(value) {
  const short = rounded(value, 5);
  return typeset(isExtreme(short) ? short.toExponential() : String(short));
}

/** @param {number} value */
export const count = (value) => WHOLE.format(value);

/** @param {number} value */
export const compact = (value) => COMPACT.format(value);

/** @type {(amount: number, noun: string) => string} */
export const counted = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {number} bytes */
export function byteSize(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, rounded(bytes, 3))) / 3));
  return `${rounded(bytes / 1000 ** power, 3)} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}

/** @param {string} time In ISO 8601. */
export const moment = (time) => WHEN.format(new Date(time));

/**
 * `x1` becomes `x₁`, alone or in a formula.
 * @param {string} text
 */
export const subscripted = (text) =>
  text.replace(/\b([xy])(\d+)\b/g, (_, letter, digits) => {
    return letter + [...digits].map((digit) => "₀₁₂₃₄₅₆₇₈₉"[digit]).join("");
  });

/**
 * `10*sin(pi*x1)^2` becomes `10·sin(π·x₁)²`.
 * @param {string} text
 */
export const prettyFormula = (text) =>
  subscripted(text)
    .replace(/(\^|\*\*)(\d)(?![\d.])/g, (_, __, digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit])
    .replaceAll("**", "^")
    .replaceAll("*", "·")
    .replaceAll("-", "−")
    .replaceAll("sqrt(", "√(")
    .replace(/\bpi\b/g, "π");

/**
 * `effective_weights` becomes `effective weights`.
 * @param {string} name
 */
export const spoken = (name) => name.replaceAll("_", " ");

/** @typedef {(string | number)[][]} Table The header, then the rows. */

/** @param {Table} table */
export function toCsv(table) {
  /** @param {string | number} cell */
  const write = (cell) => {
    if (typeof cell === "number") return Number.isFinite(cell) ? rounded(cell, 7) : "";
    // A spreadsheet would run text that starts like a formula, unless a quote comes first.
    const text = cell.replace(/^[=+\-@\t\r]/, "'$&");
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return table.map((row) => `${row.map(write).join(",")}\n`).join("");
}
