/**
 * The first part of the space is the heap: one buffer, which grows as far as a shader can bind. An
 * allocation beyond that has a buffer of its own.
 */
/** @import { Range } from "./internal.js" */
/** @import { Connection, Place } from "./webgpu-connection.js" */
import { ALIGNMENT, Allocator, roundUp } from "./allocator.js";
import { checkLimit } from "./arguments.js";
import { stringIn } from "./printf.js";

const WORD = 4;
const MIN_HEAP_SIZE = 1 << 20;
const MAX_STRING_SIZE = 1 << 16;

export class GpuMemory {
  #connection;
  allocator = new Allocator();
  /** @type {Map<number, GPUBuffer>} by address */
  outsiders = new Map();

  /** @param {Connection} connection @param {GPUBuffer} heap */
  constructor(connection, heap) {
    const { maxStorageBufferBindingSize, maxBufferSize } = connection.device.limits;
    const limit = Math.min(maxStorageBufferBindingSize, maxBufferSize, 2 ** 31);
    this.#connection = connection;
    this.heap = heap;
    this.heapLimit = limit - (limit % ALIGNMENT);
  }

  /** @param {Connection} connection */
  static async create(connection) {
    return new GpuMemory(connection, await connection.createBuffer(MIN_HEAP_SIZE));
  }

  /**
   * @param {number} address
   * @returns {Place}
   */
  placeOf(address) {
    const start = address < this.heapLimit ? 0 : (this.allocator.find(address)?.address ?? 0);
    return { buffer: this.outsiders.get(start) ?? this.heap, offset: address - start };
  }

  /** @param {Range} range */
  async #provide({ address, size }) {
    const connection = this.#connection;
    if (address >= this.heapLimit) {
      this.outsiders.set(address, await connection.createBuffer(size));
      return;
    }
    const old = this.heap;
    if (address + size > old.size) {
      this.heap = await connection.createBuffer(
        Math.min(Math.max(address + size, 2 * old.size), this.heapLimit),
      );
    }
    await connection.attempt("allocate memory", () => {
      if (this.heap !== old) {
        connection.copy({ buffer: this.heap, offset: 0 }, { buffer: old, offset: 0 }, old.size);
        old.destroy();
      }
      connection.submit((encoder) => encoder.clearBuffer(this.heap, address, size));
    });
  }

  /** @param {number} size */
  async allocate(size) {
    checkLimit("the size of an allocation", size, this.heapLimit);
    const range = this.allocator.take(roundUp(Math.max(size, 1), WORD), this.heapLimit);
    try {
      await this.#provide(range);
    } catch (error) {
      this.free(range.address);
      throw error;
    }
    return range.address;
  }

  /** @param {number} address */
  free(address) {
    this.outsiders.get(address)?.destroy();
    this.outsiders.delete(address);
    this.allocator.release(address);
  }

  /**
   * The whole words that hold the range.
   * @param {number} address
   * @param {number} size
   */
  #readWords(address, size) {
    const lead = address % WORD;
    return this.#connection.read(this.placeOf(address - lead), roundUp(lead + size, WORD));
  }

  /**
   * @param {number} address
   * @param {Uint8Array} bytes
   */
  async read(address, bytes) {
    if (!bytes.length) return;
    const lead = address % WORD;
    bytes.set((await this.#readWords(address, bytes.length)).subarray(lead, lead + bytes.length));
  }

  /** @param {number} address */
  async readString(address) {
    const range = this.allocator.find(address);
    if (!range) return "?";
    const bytes = new Uint8Array(Math.min(range.address + range.size - address, MAX_STRING_SIZE));
    await this.read(address, bytes);
    return stringIn(bytes);
  }

  /**
   * @param {number} address
   * @param {Uint8Array} bytes
   */
  async write(address, bytes) {
    if (!bytes.length) return;
    const lead = address % WORD;
    const words =
      lead || bytes.length % WORD ? await this.#readWords(address, bytes.length) : bytes;
    if (words !== bytes) words.set(bytes, lead);
    const { buffer, offset } = this.placeOf(address - lead);
    const connection = this.#connection;
    await connection.attempt("write memory", () =>
      connection.device.queue.writeBuffer(
        buffer,
        offset,
        words.buffer,
        words.byteOffset,
        words.length,
      ),
    );
  }

  /**
   * @param {number} target
   * @param {Range} source
   */
  async copy(target, { address, size }) {
    if ((target | address | size) % WORD || !size) {
      const bytes = new Uint8Array(size);
      await this.read(address, bytes);
      return this.write(target, bytes);
    }
    // A buffer cannot be copied to itself.
    const connection = this.#connection;
    const between = { buffer: await connection.createBuffer(size), offset: 0 };
    return connection.attempt("copy memory", () => {
      connection.copy(between, this.placeOf(address), size);
      connection.copy(this.placeOf(target), between, size);
      between.buffer.destroy();
    });
  }
}
