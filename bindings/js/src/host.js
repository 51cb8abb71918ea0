/** What differs between a browser and Node. */
import { CrosswarpError } from "./errors.js";

const node = globalThis.process?.versions?.node ? globalThis.process : undefined;

/**
 * The name is hidden from bundlers, which would look for the module.
 * @param {string} name
 */
function importFromNode(name) {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ `node:${name}`);
}

/**
 * @param {string | URL} place
 * @returns {Promise<URL>}
 */
export async function resolve(place) {
  if (node && typeof place === "string" && !/^(https?|file):/.test(place)) {
    return (await importFromNode("url")).pathToFileURL(place);
  }
  return new URL(place, globalThis.location?.href);
}

/**
 * @param {string} name
 * @param {URL} base
 */
export function beside(name, base) {
  return new URL(encodeURIComponent(name), base);
}

/**
 * @param {URL} url
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function readFile(url) {
  try {
    if (node && url.protocol === "file:") {
      return await (await importFromNode("fs/promises")).readFile(url);
    }
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP status ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    throw new CrosswarpError("load", `cannot read ${url}`, error);
  }
}

/** @returns {(text: string) => void} */
export function defaultPrinter() {
  let line = "";
  return (text) => {
    if (node) {
      node.stdout.write(text);
      return;
    }
    const lines = (line + text).split("\n");
    line = lines.pop() ?? "";
    lines.forEach((whole) => console.log(whole));
  };
}

/** Only an isolated page may hand shared memory to a worker. */
export async function usableCores() {
  if (node) return /** @type {number} */ ((await importFromNode("os")).availableParallelism());
  return globalThis.crossOriginIsolated ? navigator.hardwareConcurrency : 1;
}

/**
 * @typedef {object} Port
 * @property {(message: unknown) => void} postMessage
 * @property {() => void} [terminate]
 * @property {() => void} [ref] In Node: keeps the process alive.
 * @property {() => void} [unref]
 */

/**
 * @param {(message: any) => void} receive
 * @param {(error: Error) => void} fail
 * @returns {Promise<Port>}
 */
export async function startWorker(receive, fail) {
  if (node) {
    const threads = await importFromNode("worker_threads");
    const worker = new threads.Worker(new URL("./worker.js", import.meta.url), { execArgv: [] });
    return worker.on("message", receive).on("error", fail);
  }
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.onmessage = (event) => receive(event.data);
  worker.onerror = (event) => fail(new Error(event.message ?? "its script did not load"));
  return worker;
}

/** @returns {Promise<Port & {onmessage: ((event: MessageEvent) => void) | null}>} */
export async function portToParent() {
  return node ? (await importFromNode("worker_threads")).parentPort : globalThis;
}
