/** @import * as api from "./api.js" */
/** @import { Backend, Range } from "./internal.js" */
import { CrosswarpError, demand } from "./errors.js";
import { DeviceMemory, bytesOf } from "./memory.js";
import { Module } from "./module.js";
import { Texture } from "./texture.js";

const POOL_SIZE = 8 << 20; // CUDA's default

/** @implements {api.Device} */
export class Device {
  #backend;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #isClosed = false;
  /** @type {Range | undefined} */
  #pool;
  launchCount = 0;

  /** @param {Backend} backend */
  constructor(backend) {
    this.#backend = backend;
    this.backend = backend.name;
    this.threads = backend.threads;
  }

  /**
   * Runs the operation once those before it have ended.
   * @template T
   * @param {(backend: Backend) => Promise<T> | T} operation
   * @returns {Promise<T>}
   */
  enqueue(operation) {
    if (this.#isClosed) {
      return Promise.reject(new CrosswarpError("device-lost", "the device has been closed"));
    }
    const result = this.#last.then(() => operation(this.#backend));
    this.#last = result.catch(() => {});
    return result;
  }

  /** @param {number} address */
  pointerTo(address) {
    return (BigInt(this.#backend.space) << 32n) | BigInt(address);
  }

  /** The memory behind kernels' malloc. Call it within an operation. */
  async pool() {
    return (this.#pool ??= { address: await this.#backend.allocate(POOL_SIZE), size: POOL_SIZE });
  }

  /** @param {string | URL} manifest */
  load(manifest) {
    return Module.load(this, manifest);
  }

  /** @param {number | ArrayBufferView} contents */
  async allocate(contents) {
    const bytes = typeof contents === "number" ? undefined : bytesOf(contents);
    const size = bytes?.length ?? Number(contents);
    demand(Number.isSafeInteger(size) && size >= 0, `cannot allocate ${size} bytes`);
    return this.enqueue(async (backend) => {
      const address = await backend.allocate(size);
      if (bytes) await backend.write(address, bytes);
      return new DeviceMemory(this, { address, size });
    });
  }

  /**
   * @param {api.TextureDescription} description
   * @param {ArrayBufferView} texels
   */
  createTexture(description, texels) {
    return Texture.create(this, description, texels);
  }

  async close() {
    if (this.#isClosed) return;
    const closing = this.enqueue((backend) => backend.close());
    this.#isClosed = true;
    await closing;
  }
}
