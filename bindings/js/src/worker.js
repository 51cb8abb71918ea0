/** A thread for WebAssembly. Its first message sets it up, and each of the others is a job. */
import { portToParent } from "./host.js";
import { WasmThread } from "./wasm-thread.js";

const port = await portToParent();
/** @type {WasmThread} */
let thread;
/** @type {WebAssembly.Memory} */
let heap;

port.onmessage = async (/** @type {MessageEvent} */ { data: { memory, stack, code, job } }) => {
  if (memory) {
    heap = memory;
    thread = new WasmThread(memory, stack, (text) => port.postMessage({ text }));
  } else {
    // V8 misses a growth that comes while a worker is taking the memory in. This catches up.
    heap.grow(0);
    port.postMessage({ trap: await thread.run(code, job).catch(String) });
  }
};
port.postMessage({});
