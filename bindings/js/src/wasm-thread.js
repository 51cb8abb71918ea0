/** One thread's instances of the kernels. All threads share one memory. */
import { formatText, stringIn } from "./printf.js";

export const STACK_SIZE = 1 << 20;
/** Where a launch has its report, and the cause there for a trap that the engine raised. */
export const REPORT_OFFSET = 72;
export const ESCAPED = 255;
const MAX_PACKED_SIZE = 256;

/**
 * @typedef {object} Code A kernel's module, and where its data lies.
 * @property {WebAssembly.Module} module
 * @property {number} data
 * @property {number} tableSize
 *
 * @typedef {object} Exports
 * @property {(launch: number) => number} [takes_pointers] older translations lack it
 * @property {(launch: number) => number} scratch_size
 * @property {(launch: number) => number} resident_limit
 * @property {(launch: number, scratch: number, worker: number) => void} run
 * @property {() => void} [__wasm_apply_data_relocs]
 */

export class WasmThread {
  #memory;
  #print;
  #stackTop;
  #stackPointer;
  /** @type {Map<number, Exports>} by the address of the data */
  #instances = new Map();

  /**
   * @param {WebAssembly.Memory} memory
   * @param {number} stack
   * @param {(text: string) => void} print
   */
  constructor(memory, stack, print) {
    this.#memory = memory;
    this.#print = print;
    this.#stackTop = stack + STACK_SIZE;
    this.#stackPointer = new WebAssembly.Global({ value: "i32", mutable: true }, this.#stackTop);
  }

  /** @param {number} address */
  readString(address) {
    return stringIn(new Uint8Array(this.#memory.buffer).subarray(address));
  }

  /**
   * @param {number} format
   * @param {number} packed
   */
  #servePrintf(format, packed) {
    if (!format) return -1;
    const bytes = new Uint8Array(this.#memory.buffer).slice(
      packed,
      packed && packed + MAX_PACKED_SIZE,
    );
    const formatter = formatText(format, bytes);
    let step = formatter.next();
    while (!step.done) step = formatter.next(this.readString(step.value));
    this.#print(step.value.text);
    return step.value.count;
  }

  /** @param {Code} code */
  async instantiate({ module, data, tableSize }) {
    const known = this.#instances.get(data);
    if (known) return known;
    const env = {
      memory: this.#memory,
      // A function at place 0 would pass for a null pointer.
      __indirect_function_table: new WebAssembly.Table({
        element: "anyfunc",
        initial: tableSize + 1,
      }),
      __table_base: 1,
      __memory_base: data | 0,
      __stack_pointer: this.#stackPointer,
      print: (/** @type {number} */ format, /** @type {number} */ packed) =>
        this.#servePrintf(format >>> 0, packed >>> 0),
      now: () => performance.timeOrigin + performance.now(),
    };
    const exports = /** @type {Exports} */ (
      (await WebAssembly.instantiate(module, { env })).exports
    );
    exports.__wasm_apply_data_relocs?.();
    this.#instances.set(data, exports);
    return exports;
  }

  /**
   * Gives the message of a trap, if there is one.
   * @param {Code} code
   * @param {{launch: number, scratch: number, worker: number}} job
   */
  async run(code, { launch, scratch, worker }) {
    const exports = await this.instantiate(code);
    try {
      exports.run(launch, scratch, worker);
      return undefined;
    } catch (error) {
      this.#stackPointer.value = this.#stackTop;
      // The other threads may be waiting for this one.
      Atomics.compareExchange(
        new Int32Array(this.#memory.buffer, launch + REPORT_OFFSET, 1),
        0,
        0,
        ESCAPED,
      );
      return error instanceof Error ? error.message : String(error);
    }
  }
}
