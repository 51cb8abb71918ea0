/** A kernel's printf. Until the end, a string here has one character for each byte. */
import { formatFloat } from "./printf-floats.js";

const MAX_ARGUMENTS = 32; // CUDA prints later specifications as they stand
const MAX_FIELD = 1 << 16;
const PIECE = /[^%]+|%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|[lzjtL])?(.?)/gs;

/** @param {Uint8Array} bytes A string ends at the first zero, if there is one. */
export function stringIn(bytes) {
  let text = "";
  for (let i = 0; bytes[i]; i++) text += String.fromCharCode(bytes[i]);
  return text;
}

/** @param {string} text */
export function decode(text) {
  return new TextDecoder().decode(Uint8Array.from(text, (byte) => byte.charCodeAt(0)));
}

/** Each argument lies at its natural alignment. */
class Arguments {
  #view;
  #next = 0;
  count = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** @param {number} size */
  take(size) {
    const at = this.#next + (this.#next % size);
    if (this.count === MAX_ARGUMENTS || at + size > this.#view.byteLength) return undefined;
    this.count++;
    this.#next = at + size;
    return size === 4 ? BigInt(this.#view.getInt32(at, true)) : this.#view.getBigUint64(at, true);
  }

  /** @param {string} text Digits, or a star that takes an argument. */
  field(text) {
    const value = Number(text === "*" ? (this.take(4) ?? 0) : text);
    return Math.max(Math.min(value, MAX_FIELD), -MAX_FIELD);
  }
}

/**
 * @typedef {object} Field
 * @property {string} flags
 * @property {number} precision It is negative if there is none.
 * @property {string} conversion
 *
 * @typedef {{prefix: string, body: string, takesZeros: boolean}} Converted
 */

/**
 * @param {string} flags
 * @param {boolean} isNegative
 */
function signOf(flags, isNegative) {
  return isNegative ? "-" : (["+", " "].find((sign) => flags.includes(sign)) ?? "");
}

/**
 * @param {Field} field
 * @param {bigint} raw
 * @param {number} bits
 * @returns {Converted}
 */
function convertInteger({ flags, precision, conversion }, raw, bits) {
  const isSigned = "di".includes(conversion);
  const value = isSigned ? BigInt.asIntN(bits, raw) : BigInt.asUintN(bits, raw);
  const radix = conversion === "o" ? 8 : "xX".includes(conversion) ? 16 : 10;
  let body = value || precision ? (value < 0 ? -value : value).toString(radix) : "";
  body = body.padStart(precision, "0");
  if (flags.includes("#") && radix === 8 && body[0] !== "0") body = `0${body}`;
  const base = flags.includes("#") && radix === 16 && value ? "0x" : "";
  return { prefix: isSigned ? signOf(flags, value < 0) : base, body, takesZeros: precision < 0 };
}

/**
 * @param {Field} field
 * @param {bigint} bits
 * @returns {Converted}
 */
function convertFloat({ flags, precision, conversion }, bits) {
  const text = formatFloat(bits, conversion.toLowerCase(), precision, flags.includes("#"));
  const base = text.startsWith("0x") ? "0x" : "";
  const prefix = signOf(flags, bits >> 63n !== 0n) + base;
  return { prefix, body: text.slice(base.length), takesZeros: /^\d/.test(text) };
}

/**
 * @param {Field} field
 * @param {bigint} value
 * @param {number} bits
 * @returns {Generator<number, Converted, string>}
 */
function* convert(field, value, bits) {
  const { conversion, precision } = field;
  if ("diouxX".includes(conversion)) return convertInteger(field, value, bits);
  if (!"csp".includes(conversion)) return convertFloat(field, value);
  let body = value ? `0x${value.toString(16)}` : "(nil)";
  if (conversion === "c") body = String.fromCharCode(Number(value & 255n));
  if (conversion === "s") {
    body = value ? yield Number(value & 0xffffffffn) : "(null)";
    body = body.slice(0, precision < 0 ? undefined : precision);
  }
  return { prefix: "", body, takesZeros: false };
}

/**
 * @param {Field} field
 * @param {number} width
 * @param {Converted} converted
 */
function pad({ flags, conversion }, width, { prefix, body, takesZeros }) {
  const isLeft = flags.includes("-") || width < 0;
  const zeros = takesZeros && flags.includes("0") && !isLeft ? width - prefix.length : 0;
  const plain = prefix + body.padStart(zeros, "0");
  const text = "XEFGA".includes(conversion) ? plain.toUpperCase() : plain;
  return isLeft ? text.padEnd(Math.abs(width)) : text.padStart(width);
}

/**
 * Yields the address of each string that it needs, and is sent the string.
 * @param {number} format
 * @param {Uint8Array} packed
 * @returns {Generator<number, {text: string, count: number}, string>}
 */
export function* formatText(format, packed) {
  const given = new Arguments(packed);
  let text = "";
  for (const [
    piece,
    flags,
    widthText,
    precisionText,
    length,
    conversion,
  ] of (yield format).matchAll(PIECE)) {
    if (!conversion || !"diouxXcspeEfFgGaA".includes(conversion)) {
      text += conversion === "%" ? "%" : piece;
      continue;
    }
    const width = given.field(widthText);
    const field = {
      flags,
      conversion,
      precision: precisionText === undefined ? -1 : given.field(precisionText),
    };
    const bits = !length ? 32 : length === "hh" ? 8 : length === "h" ? 16 : 64;
    const isNarrow = conversion === "c" || ("diouxX".includes(conversion) && bits < 64);
    const value = given.take(isNarrow ? 4 : 8);
    text += value === undefined ? piece : pad(field, width, yield* convert(field, value, bits));
  }
  return { text: decode(text), count: given.count };
}
