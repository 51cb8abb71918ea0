/** A GPUDevice whose failures become rejections. */
import { CrosswarpError } from "./errors.js";

// Node has no globals for these.
export const USAGE = { mapRead: 1, copySource: 4, copyTarget: 8, uniform: 64, storage: 128 };
export const COMPUTE_STAGE = 4;
const MAP_READ = 1;

/** A device gets the standard's least unless it asks for more. */
const LIMITS = /** @type {const} */ ([
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupSizeY",
  "maxComputeWorkgroupSizeZ",
]);

/** @typedef {{buffer: GPUBuffer, offset: number}} Place */

export class Connection {
  /** @type {Promise<never>} */
  #loss;

  /**
   * @param {GPU} gpu Dawn in Node frees everything once this is collected.
   * @param {GPUDevice} device
   */
  constructor(gpu, device) {
    this.gpu = gpu;
    this.device = device;
    /** @type {CrosswarpError | undefined} */
    this.lossError = undefined;
    this.#loss = device.lost.then(({ reason, message }) => {
      throw (this.lossError = new CrosswarpError(
        "device-lost",
        `the GPU is lost (${reason}): ${message}`,
      ));
    });
    this.#loss.catch(() => {});
  }

  /** @param {GPU | undefined} gpu */
  static async open(gpu = globalThis.navigator?.gpu) {
    try {
      const adapter = await gpu?.requestAdapter({ powerPreference: "high-performance" });
      if (!gpu || !adapter)
        throw new Error(gpu ? "there is no adapter" : "there is no navigator.gpu");
      const device = await adapter.requestDevice({
        requiredLimits: Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]])),
        requiredFeatures: adapter.features.has("float32-filterable") ? ["float32-filterable"] : [],
      });
      return new Connection(gpu, device);
    } catch (error) {
      throw new CrosswarpError("unavailable", "WebGPU is not available", error);
    }
  }

  /**
   * Makes the calls at once, and rejects if WebGPU finds fault with them.
   * @template T
   * @param {string} action
   * @param {() => T} calls
   * @returns {Promise<Awaited<T>>}
   */
  async attempt(action, calls) {
    if (this.lossError) throw this.lossError;
    this.device.pushErrorScope("validation");
    this.device.pushErrorScope("out-of-memory");
    const [[result], shortage, misuse] = await Promise.all([
      Promise.allSettled([(async () => calls())()]),
      this.device.popErrorScope().catch(() => null),
      this.device.popErrorScope().catch(() => null),
    ]);
    if (result.status === "rejected") {
      // The news of a loss can come after the failures that it causes.
      await Promise.race([this.#loss, new Promise((resolve) => setTimeout(resolve, 50))]);
    }
    if (this.lossError) throw this.lossError;
    const problem = shortage ?? misuse ?? (result.status === "rejected" ? result.reason : null);
    if (result.status === "fulfilled" && !problem) return result.value;
    throw new CrosswarpError(
      shortage ? "out-of-memory" : "limit",
      `WebGPU could not ${action}: ${problem?.message}`,
    );
  }

  /** @param {number} size */
  createBuffer(size) {
    const usage = USAGE.storage | USAGE.uniform | USAGE.copySource | USAGE.copyTarget;
    return this.attempt("allocate memory", () => this.device.createBuffer({ size, usage }));
  }

  /** @param {(encoder: GPUCommandEncoder) => void} record */
  submit(record) {
    const encoder = this.device.createCommandEncoder();
    record(encoder);
    this.device.queue.submit([encoder.finish()]);
  }

  /**
   * Offsets and sizes are multiples of four, here and below.
   * @param {Place} target
   * @param {Place} source
   * @param {number} size
   */
  copy(target, source, size) {
    this.submit((encoder) =>
      encoder.copyBufferToBuffer(source.buffer, source.offset, target.buffer, target.offset, size),
    );
  }

  /**
   * @param {Place} source
   * @param {number} size
   */
  read(source, size) {
    return this.attempt("read memory", async () => {
      const buffer = this.device.createBuffer({ size, usage: USAGE.mapRead | USAGE.copyTarget });
      try {
        this.copy({ buffer, offset: 0 }, source, size);
        await buffer.mapAsync(MAP_READ);
        return new Uint8Array(buffer.getMappedRange()).slice();
      } finally {
        buffer.destroy();
      }
    });
  }
}
