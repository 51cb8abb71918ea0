import { Device } from "./device.js";
import { CrosswarpError, demand } from "./errors.js";
import { defaultPrinter } from "./host.js";
import { WasmBackend } from "./wasm.js";
import { WebGpuBackend } from "./webgpu.js";

export { CrosswarpError };

/** @type {typeof import("./api.js").open} */
export async function open({ backend, gpu, threads, print = defaultPrinter() } = {}) {
  demand(
    backend === undefined || backend === "webgpu" || backend === "wasm",
    `the back end is '${backend}', but must be 'webgpu' or 'wasm'`,
  );
  demand(
    threads === undefined || (Number.isInteger(threads) && threads >= 1),
    `there cannot be ${threads} threads`,
  );
  if (backend !== "wasm") {
    try {
      return new Device(await WebGpuBackend.open(/** @type {GPU | undefined} */ (gpu), print));
    } catch (error) {
      if (backend) throw error;
    }
  }
  return new Device(await WasmBackend.open(threads ?? Infinity, print));
}
