// Reading typed numbers exactly, and showing numbers with enough digits to be true.

const DECIMAL = /^([+-]?)(\d*)\.?(\d*)(?:e([+-]?\d{1,3}))?$/i;
const FRACTION = /^([+-]?\d+)\/(\d*[1-9]\d*)$/;
const THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;
const USUAL_DIGITS = 3;
const MOST_DIGITS = 17;
const QUOTIENT_BITS = 66; // more than a float keeps, so that it is rounded once

export const magnitude = (whole) => (whole < 0n ? -whole : whole);

export function negated(text) {
  if (text[0] === "-") return text.slice(1);
  return text === "0" ? text : `-${text}`;
}

/** The float nearest to a ratio of BigInts. It is 0 only if the ratio is. */
export function ratio(top, bottom) {
  if (!top) return 0;
  const shift = QUOTIENT_BITS + bottom.toString(2).length - magnitude(top).toString(2).length;
  const above = magnitude(top) << BigInt(Math.max(shift, 0));
  const below = bottom << BigInt(Math.max(-shift, 0));
  const digits = Number((above / below) | (above % below ? 1n : 0n));
  const half = shift >> 1; // in two steps, since 2 ** -shift may be too small for a float
  const size = digits * 2 ** -half * 2 ** (half - shift);
  return (top < 0n ? -1 : 1) * Math.max(size, Number.MIN_VALUE);
}

/** A decimal or a fraction, exactly and as a float; null if it is neither, or is ambiguous. */
export function parseNumber(typed) {
  const plain = typed.trim().replaceAll("−", "-").replace(/^\+/, "");
  if (THOUSANDS.test(plain)) return null;
  const text = plain.replace(",", ".");
  const [fraction, decimal] = [FRACTION.exec(text), DECIMAL.exec(text)];
  let [top, bottom] = [0n, 1n];
  if (fraction) {
    [top, bottom] = [BigInt(fraction[1]), BigInt(fraction[2])];
  } else if (decimal && decimal[2] + decimal[3]) {
    const power = Number(decimal[4] ?? 0) - decimal[3].length;
    top = BigInt(decimal[1] + decimal[2] + decimal[3]) * 10n ** BigInt(Math.max(power, 0));
    bottom = 10n ** BigInt(Math.max(-power, 0));
  } else {
    return null;
  }
  const value = fraction ? ratio(top, bottom) : Number(text);
  return Number.isFinite(value) && (value || !top) ? { text, top, bottom, value } : null;
}

/** Why `parseNumber` refused a text. */
export function refusal(typed) {
  const text = typed.trim();
  if (THOUSANDS.test(text)) return `Write ${text.replace(",", "")} or ${text.replace(",", ".")}.`;
  return "Write a number, such as -2, 0.5 or 1/3.";
}

function withDigits(value, digits) {
  const size = Math.abs(value);
  const kept = Math.max(digits, size < 1e8 ? size.toFixed(0).length : 0);
  const rounded = Number(value.toPrecision(Math.min(kept, MOST_DIGITS)));
  const long = size >= 1e8 || (size && size < 1e-3);
  return long ? rounded.toExponential().replace("+", "") : String(rounded);
}

/** The shortest text of three digits or more whose number passes the test. */
function shortest(value, suffices) {
  let digits = USUAL_DIGITS;
  while (digits < MOST_DIGITS && !suffices(Number(withDigits(value, digits)), digits)) digits++;
  return withDigits(value, digits).replaceAll("-", "−");
}

/** Three digits, and more if the text would look whole when it is not, or be off by `within`. */
export function brief(value, within = Number.POSITIVE_INFINITY) {
  if (!Number.isFinite(value)) return String(value);
  const settled = Number(value.toPrecision(12)); // without the noise of float sums
  const mayLookWhole = Number.isInteger(settled) || Math.abs(value) >= 1e8;
  return shortest(
    value,
    (shown) => (mayLookWhole || !Number.isInteger(shown)) && Math.abs(shown - value) <= within,
  );
}

/** Two numbers, with enough digits to stand in the same order as they do. */
export function apart(a, b) {
  const within = a === b ? Math.abs(a) * 1e-12 : Math.abs(a - b) / 4;
  return [a, b].map((value) => shortest(value, (shown) => Math.abs(shown - value) <= within));
}

/** A share as a percentage, which is 0% or 100% only if the share is. */
export function percent(share) {
  if (share > 0 && share < 0.001) return "under 0.1%";
  if (share < 1 && share > 0.999) return "over 99.9%";
  return `${Number((100 * share).toFixed(1))}%`;
}

export const inFull = (value) => String(value).replaceAll("-", "−");

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
