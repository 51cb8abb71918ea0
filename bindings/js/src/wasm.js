/** The WebAssembly back end. src/targets/wasm/runtime/launch.h lays out a launch. */
/** @import { Backend, Launch, Range, WasmFile } from "./internal.js" */
/** @import { Code } from "./wasm-thread.js" */
import { ALIGNMENT, Allocator, roundUp } from "./allocator.js";
import { checkLimit, volume } from "./arguments.js";
import { CrosswarpError } from "./errors.js";
import { beside, readFile, usableCores } from "./host.js";
import { REPORT_WORDS, checkReport } from "./report.js";
import { ESCAPED, REPORT_OFFSET, STACK_SIZE, WasmThread } from "./wasm-thread.js";
import { RemoteThread } from "./wasm-workers.js";

const PAGE_SIZE = 1 << 16;
const MAX_PAGES = 1 << 16;
const LAUNCH_SIZE = 128;

/** A page can have a shared memory without isolation. It cannot then give it to a worker. */
function createMemory() {
  for (let maximum = MAX_PAGES; ; maximum /= 2) {
    try {
      return new WebAssembly.Memory({ initial: 1, maximum, shared: true });
    } catch (error) {
      if (maximum > 1024) continue;
      throw new CrosswarpError("unavailable", "WebAssembly gives no shared memory", error);
    }
  }
}

/**
 * The sizes of the data and of the table, from the linker's custom section.
 * @param {WebAssembly.Module} module
 */
function readNeeds(module) {
  const bytes = new Uint8Array(WebAssembly.Module.customSections(module, "dylink.0")[0]).values();
  /** @returns {number} */
  const next = () => {
    const byte = bytes.next().value ?? 0;
    return byte < 128 ? byte : byte - 128 + 128 * next();
  };
  const [, , dataSize, , tableSize] = Array.from({ length: 5 }, next);
  return { dataSize, tableSize };
}

/**
 * @param {WasmFile} file
 * @param {number[]} block
 */
function suits({ block: fixed, row_multiple = 1, thread_multiple = 1 }, block) {
  const isSame = fixed?.every((size, axis) => size === block[axis]) ?? true;
  return isSame && block[0] % row_multiple === 0 && volume(block) % thread_multiple === 0;
}

/** @implements {Backend} */
export class WasmBackend {
  /** @readonly */
  name = "wasm";
  space = 0;
  memory = createMemory();
  #allocator = new Allocator();
  #untouched = 0; // the first address that has never been handed out
  #print;
  #home;
  /** @type {RemoteThread[]} */
  #workers = [];
  /** @type {Map<string, Code>} */
  #code = new Map();

  /**
   * @param {number} threads
   * @param {(text: string) => void} print
   */
  constructor(threads, print) {
    this.threads = threads;
    this.#print = print;
    this.#take(PAGE_SIZE); // for stores through a null pointer, which cannot be caught
    this.#home = new WasmThread(this.memory, this.#take(STACK_SIZE), print);
  }

  /**
   * @param {number} threads
   * @param {(text: string) => void} print
   */
  static async open(threads, print) {
    return new WasmBackend(Math.min(threads, await usableCores()), print);
  }

  get #bytes() {
    return new Uint8Array(this.memory.buffer);
  }

  /**
   * The memory may hold anything. Kernels may read a little beyond it.
   * @param {number} size
   */
  #take(size) {
    const { address } = this.#allocator.take(size);
    const lack = address + size + ALIGNMENT - this.memory.buffer.byteLength;
    try {
      if (lack > 0) this.memory.grow(Math.ceil(lack / PAGE_SIZE));
    } catch (error) {
      this.free(address);
      throw new CrosswarpError("out-of-memory", `cannot allocate ${size} bytes`, error);
    }
    this.#untouched = Math.max(this.#untouched, address + size);
    return address;
  }

  /** @param {number} size */
  async allocate(size) {
    const untouched = this.#untouched;
    const address = this.#take(size);
    this.#bytes.fill(0, address, Math.min(address + size, untouched));
    return address;
  }

  /** @param {number} address */
  free(address) {
    this.#allocator.release(address);
  }

  /**
   * @param {number} address
   * @param {Uint8Array} bytes
   */
  async write(address, bytes) {
    this.#bytes.set(bytes, address);
  }

  /**
   * @param {number} address
   * @param {Uint8Array} bytes
   */
  async read(address, bytes) {
    bytes.set(this.#bytes.subarray(address, address + bytes.length));
  }

  /**
   * @param {number} target
   * @param {Range} source
   */
  async copy(target, { address, size }) {
    this.#bytes.copyWithin(target, address, address + size);
  }

  /** @param {URL} url */
  async #loadCode(url) {
    let code = this.#code.get(url.href);
    if (!code) {
      const module = await WebAssembly.compile(await readFile(url)).catch((error) => {
        throw new CrosswarpError("load", `cannot compile ${url}`, error);
      });
      const { dataSize, tableSize } = readNeeds(module);
      code = { module, data: await this.allocate(dataSize), tableSize };
      this.#code.set(url.href, code);
    }
    return code;
  }

  /**
   * @param {Launch} launch
   * @param {number} address where it is in memory
   */
  async #findCode({ kernel, block, base }, address) {
    for (const { file } of kernel.wasm?.filter((own) => suits(own, block)) ?? []) {
      const code = await this.#loadCode(beside(file, base));
      const exports = await this.#home.instantiate(code);
      if (exports.takes_pointers?.(address) ?? true) return { code, exports };
    }
    throw new CrosswarpError("load", `no module of kernel '${kernel.name}' suits the launch`);
  }

  /**
   * With workers, the page's own thread stays free.
   * @param {number} blocks
   */
  async #findThreads(blocks) {
    if (this.threads === 1) return [this.#home];
    const count = Math.min(this.threads, blocks);
    const fresh = Array.from({ length: Math.max(count - this.#workers.length, 0) }, () =>
      RemoteThread.start(this.memory, this.#take(STACK_SIZE), this.#print),
    );
    this.#workers.push(...(await Promise.all(fresh)));
    return this.#workers.slice(0, count);
  }

  /**
   * Puts the launch in memory, followed by its parameters and the addresses of its variables.
   * @param {Launch} launch
   * @param {number} threads
   */
  async #describe({ kernel, constants, pool, parameters, ...launch }, threads) {
    const variables = launch.variables.slice(kernel.first_variable);
    const address = await this.allocate(LAUNCH_SIZE + parameters.length + 8 * variables.length);
    const table = address + LAUNCH_SIZE + parameters.length;
    new Uint32Array(this.memory.buffer, address).set([
      ...[...launch.block, launch.sharedMemory, ...launch.grid, launch.number, threads],
      ...[launch.workspace, constants.address, constants.size, pool.address, pool.size],
      ...[address + LAUNCH_SIZE, table],
    ]);
    this.#bytes.set(parameters, address + LAUNCH_SIZE);
    new BigUint64Array(this.memory.buffer, table).set(variables.map(BigInt));
    return address;
  }

  /** @param {Launch} launch */
  async launch(launch) {
    const threads = await this.#findThreads(volume(launch.grid));
    const address = await this.#describe(launch, threads.length);
    let scratch = 0;
    try {
      const { code, exports } = await this.#findCode(launch, address);
      if (launch.workspace) {
        const limit = exports.resident_limit(address) * threads.length;
        checkLimit("the number of blocks in a cooperative launch", volume(launch.grid), limit);
      }
      const share = roundUp(exports.scratch_size(address), ALIGNMENT);
      scratch = this.#take(share * threads.length);
      const traps = await Promise.all(
        threads.map((thread, worker) =>
          thread.run(code, { launch: address, scratch: scratch + worker * share, worker }),
        ),
      );
      const report = new Uint32Array(this.memory.buffer, address + REPORT_OFFSET, REPORT_WORDS);
      if (report[0] !== ESCAPED)
        await checkReport(launch, report, (at) => this.#home.readString(at));
      const trap = traps.find(Boolean);
      if (trap) throw new CrosswarpError("fault", `kernel '${launch.kernel.name}' failed: ${trap}`);
      return {};
    } finally {
      this.free(address);
      this.free(scratch);
    }
  }

  async close() {
    this.#workers.forEach((worker) => worker.stop());
  }
}
