/** @import * as api from "./api.js" */
/** @import { Device } from "./device.js" */
/** @import { Range } from "./internal.js" */
import { demand } from "./errors.js";

/** @param {ArrayBufferView} view */
export function bytesOf(view) {
  demand(ArrayBuffer.isView(view), "data must be a typed array or a DataView");
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** @implements {api.DeviceMemory} */
export class DeviceMemory {
  #device;
  #start;
  /** @type {DeviceMemory} */
  #whole;
  #isFreed = false;

  /**
   * @param {Device} device
   * @param {Range} range
   * @param {DeviceMemory} [whole] The allocation that it is a part of.
   */
  constructor(device, { address, size }, whole) {
    this.#device = device;
    this.#start = address;
    this.#whole = whole ?? this;
    this.size = size;
    this.address = device.pointerTo(address);
  }

  /**
   * Checks that the device may use that many bytes, and gives the address of the first.
   * @param {Device} device
   * @param {number} size
   */
  locate(device, size = 0) {
    demand(device === this.#device, "the memory belongs to another device");
    demand(!this.#whole.#isFreed, "the memory has been freed");
    demand(size <= this.size, `${size} bytes do not fit in memory of ${this.size}`);
    return this.#start;
  }

  /** @param {number} offset */
  at(offset, size = this.size - offset) {
    demand(
      [offset, size].every((n) => Number.isInteger(n) && n >= 0) && offset + size <= this.size,
      `${size} bytes from ${offset} on are not within memory of ${this.size}`,
    );
    return new DeviceMemory(this.#device, { address: this.#start + offset, size }, this.#whole);
  }

  /** @param {ArrayBufferView} source */
  async write(source) {
    const bytes = bytesOf(source);
    const address = this.locate(this.#device, bytes.length);
    await this.#device.enqueue((backend) => backend.write(address, bytes));
  }

  /**
   * @template {ArrayBufferView} T
   * @param {T} target
   */
  async read(target) {
    const bytes = bytesOf(target);
    const address = this.locate(this.#device, bytes.length);
    await this.#device.enqueue((backend) => backend.read(address, bytes));
    return target;
  }

  /** @param {api.DeviceMemory} source */
  async copyFrom(source) {
    demand(source instanceof DeviceMemory, "the source must be device memory");
    const from = { address: source.locate(this.#device), size: source.size };
    const address = this.locate(this.#device, source.size);
    await this.#device.enqueue((backend) => backend.copy(address, from));
  }

  async free() {
    demand(this.#whole === this, "only a whole allocation can be freed");
    const address = this.locate(this.#device);
    this.#isFreed = true;
    await this.#device.enqueue((backend) => backend.free(address));
  }
}
