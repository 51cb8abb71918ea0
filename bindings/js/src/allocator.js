/** @import { Range } from "./internal.js" */
import { CrosswarpError } from "./errors.js";

export const ALIGNMENT = 256;
const SPACE_SIZE = 2 ** 32;

/**
 * @param {number} value
 * @param {number} step
 */
export function roundUp(value, step) {
  return Math.ceil(value / step) * step;
}

/** Hands out a space of 4 GiB by first fit. A gap after each range keeps its end its own. */
export class Allocator {
  /** @type {Range[]} by address */
  #ranges = [];

  /**
   * @param {number} size
   * @param {number} border An address that the range must not straddle.
   * @returns {Range}
   */
  take(size, border = 0) {
    let address = ALIGNMENT;
    for (let index = 0; index <= this.#ranges.length; index++) {
      const next = this.#ranges[index] ?? { address: SPACE_SIZE, size: 0 };
      if (address < border && address + size >= border) address = border;
      if (address + size + ALIGNMENT <= next.address) {
        const range = { address, size };
        this.#ranges.splice(index, 0, range);
        return range;
      }
      address = roundUp(next.address + next.size, ALIGNMENT) + ALIGNMENT;
    }
    throw new CrosswarpError("out-of-memory", `there is no room for ${size} bytes within 4 GiB`);
  }

  /** @param {number} address */
  release(address) {
    this.#ranges = this.#ranges.filter((range) => range.address !== address);
  }

  /** @param {number} address */
  find(address) {
    return this.#ranges.find((range) => (address - range.address) >>> 0 <= range.size);
  }
}
