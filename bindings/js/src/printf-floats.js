/** C's conversions of a double. JavaScript's own round ties upwards and stop at 100 digits. */

/** @typedef {{digits: bigint, exponent: number}} Binary The value is digits * 2^exponent. */

/**
 * @param {bigint} top
 * @param {bigint} bottom
 */
function divideToEven(top, bottom) {
  const quotient = top / bottom;
  return 2n * (top % bottom) + (quotient & 1n) > bottom ? quotient + 1n : quotient;
}

/**
 * The digits of the value times 10^places.
 * @param {Binary} value
 * @param {number} places
 */
function scale({ digits, exponent }, places) {
  const factor = (/** @type {number} */ sign) =>
    (10n ** BigInt(Math.max(sign * places, 0))) << BigInt(Math.max(sign * exponent, 0));
  return divideToEven(digits * factor(1), factor(-1)).toString();
}

/**
 * @param {string} digits
 * @param {number} places
 */
function withPoint(digits, places) {
  const padded = digits.padStart(places + 1, "0");
  return `${padded.slice(0, padded.length - places)}.${padded.slice(padded.length - places)}`;
}

/**
 * @param {Binary} value
 * @param {number} places
 */
function toScientific(value, places) {
  let power = value.digits
    ? Math.floor(Math.log10(Number(value.digits)) + value.exponent * Math.log10(2)) - 1
    : 0;
  while (scale(value, places - power).length > places + 1) power++;
  const suffix = `e${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(2, "0")}`;
  return { power, number: withPoint(scale(value, places - power), places), suffix };
}

/**
 * @param {Binary} value
 * @param {number} precision
 */
function toHexadecimal({ digits, exponent }, precision) {
  const places = precision < 0 ? 13 : precision;
  const text = divideToEven(digits << BigInt(4 * places), 1n << 52n).toString(16);
  const power = digits ? exponent + 52 : 0;
  return { number: `0x${withPoint(text, places)}`, suffix: `p${power < 0 ? "" : "+"}${power}` };
}

/**
 * Gives no sign, and only lower case.
 * @param {bigint} bits
 * @param {string} conversion
 * @param {number} precision It is negative if there is none.
 * @param {boolean} keepsPoint
 */
export function formatFloat(bits, conversion, precision, keepsPoint) {
  const field = Number((bits >> 52n) & 0x7ffn);
  const fraction = BigInt.asUintN(52, bits);
  if (field === 0x7ff) return fraction ? "nan" : "inf";
  const value = {
    digits: field ? fraction + (1n << 52n) : fraction,
    exponent: Math.max(field, 1) - 1075,
  };
  const places = Math.max((precision < 0 ? 6 : precision) - +(conversion === "g"), 0);
  const fixed = (/** @type {number} */ count) => ({
    number: withPoint(scale(value, count), count),
    suffix: "",
  });
  const scientific = toScientific(value, places);
  const isModest = conversion === "g" && scientific.power >= -4 && scientific.power <= places;
  const { number, suffix } =
    conversion === "a"
      ? toHexadecimal(value, precision)
      : conversion === "f" || isModest
        ? fixed(isModest ? places - scientific.power : places)
        : scientific;
  const trims = conversion === "g" ? !keepsPoint : conversion === "a" && precision < 0;
  const trimmed = trims ? number.replace(/0+$/, "") : number;
  return (keepsPoint ? trimmed : trimmed.replace(/\.$/, "")) + suffix;
}
