/** @import { Code } from "./wasm-thread.js" */
import { CrosswarpError } from "./errors.js";
import { startWorker } from "./host.js";

/** A WasmThread in a worker. */
export class RemoteThread {
  /** @type {import("./host.js").Port | undefined} */
  #port;
  /** @type {{resolve: (trap?: string) => void, reject: (error: Error) => void} | undefined} */
  #waiter;
  /** @type {Error | undefined} */
  #failure;

  /**
   * @param {WebAssembly.Memory} memory
   * @param {number} stack
   * @param {(text: string) => void} print
   */
  static async start(memory, stack, print) {
    const thread = new RemoteThread();
    const greeting = thread.#nextAnswer();
    thread.#port = await startWorker(
      ({ text, trap }) => (text === undefined ? thread.#waiter?.resolve(trap) : print(text)),
      (error) => {
        thread.#failure = new CrosswarpError("device-lost", "a worker failed", error);
        thread.#waiter?.reject(thread.#failure);
      },
    );
    await greeting;
    thread.#port.postMessage({ memory, stack });
    thread.#port.unref?.();
    return thread;
  }

  /** @returns {Promise<string | undefined>} */
  #nextAnswer() {
    return new Promise((resolve, reject) => (this.#waiter = { resolve, reject }));
  }

  /**
   * @param {Code} code
   * @param {{launch: number, scratch: number, worker: number}} job
   */
  async run(code, job) {
    if (this.#failure) throw this.#failure;
    this.#port?.ref?.();
    this.#port?.postMessage({ code, job });
    const trap = await this.#nextAnswer();
    this.#port?.unref?.();
    return trap;
  }

  stop() {
    this.#port?.terminate?.();
  }
}
