/** @import * as api from "./api.js" */
/** @import { Device } from "./device.js" */
/** @import { Manifest, Range, Variable } from "./internal.js" */
import { ALIGNMENT, roundUp } from "./allocator.js";
import { packArguments, readShape } from "./arguments.js";
import { CrosswarpError, demand } from "./errors.js";
import { readFile, resolve } from "./host.js";

const FORMAT = 1;
const WORKSPACE_SIZE = 8; // for the grid's barrier
const NOTHING = { address: 0, size: 0 };

/**
 * @param {URL} url
 * @returns {Promise<Manifest>}
 */
async function readManifest(url) {
  const text = new TextDecoder().decode(await readFile(url));
  try {
    const manifest = JSON.parse(text);
    if (manifest.format > FORMAT) throw new Error("a later version of Crosswarp wrote it");
    if (
      manifest.format !== FORMAT ||
      ![manifest.kernels, manifest.variables].every(Array.isArray)
    ) {
      throw new Error("it is not a manifest of kernels");
    }
    return manifest;
  } catch (error) {
    throw new CrosswarpError("load", `cannot load ${url}`, error);
  }
}

/**
 * Puts the variables side by side, with the constant ones first.
 * @param {Variable[]} variables
 * @param {number} start
 */
function layOut(variables, start) {
  const addresses = variables.map(() => start);
  let end = start;
  const [constantsEnd] = ["constant", "global"].map((space) => {
    variables.forEach((variable, index) => {
      if (variable.space !== space) return;
      addresses[index] = roundUp(end, variable.alignment);
      end = addresses[index] + variable.size;
    });
    return end;
  });
  return { addresses, constants: { address: start, size: constantsEnd - start }, end };
}

/**
 * @param {Variable} variable
 * @param {bigint[]} pointers
 */
function initialValue({ contents, references }, pointers) {
  const bytes = new Uint8Array(
    Math.max(contents.length / 2, (references.at(-1)?.offset ?? -8) + 8),
  );
  for (let i = 0; i < contents.length; i += 2)
    bytes[i / 2] = parseInt(contents.slice(i, i + 2), 16);
  const view = new DataView(bytes.buffer);
  for (const { offset, variable } of references) {
    view.setBigUint64(offset, view.getBigUint64(offset, true) + pointers[variable], true);
  }
  return bytes;
}

/** @implements {api.Module} */
export class Module {
  #device;
  #url;
  #manifest;
  #memory;
  #layout;

  /**
   * @param {Device} device
   * @param {URL} url
   * @param {Manifest} manifest
   * @param {import("./memory.js").DeviceMemory} memory
   */
  constructor(device, url, manifest, memory) {
    this.#device = device;
    this.#url = url;
    this.#manifest = manifest;
    this.#memory = memory;
    this.#layout = layOut(manifest.variables, memory.locate(device));
    this.kernels = manifest.kernels.map((kernel) => kernel.name);
  }

  /**
   * @param {Device} device
   * @param {string | URL} place
   */
  static async load(device, place) {
    const url = await resolve(place);
    const manifest = await readManifest(url);
    const { variables } = manifest;
    const slack = variables.reduce(
      (sum, { alignment }) => sum + Math.max(alignment - ALIGNMENT, 0),
      0,
    );
    const memory = await device.allocate(layOut(variables, 0).end + slack);
    const module = new Module(device, url, manifest, memory);
    const all = variables.map((_, index) => module.#variableAt(index));
    const pointers = all.map((variable) => variable.address);
    await Promise.all(all.map((own, index) => own.write(initialValue(variables[index], pointers))));
    return module;
  }

  /** @param {number} index */
  #variableAt(index) {
    const offset = this.#layout.addresses[index] - this.#layout.constants.address;
    return this.#memory.at(offset, this.#manifest.variables[index].size);
  }

  /** @param {string} name */
  variable(name) {
    const index = this.#manifest.variables.findIndex((variable) => variable.name === name);
    demand(index >= 0, `there is no variable '${name}'`);
    return this.#variableAt(index);
  }

  /** @param {string} name */
  #findKernel(name) {
    const found = this.#manifest.kernels.filter((own) => own.name === name || own.symbol === name);
    demand(found.length, `there is no kernel '${name}'`);
    const symbols = new Set(found.map((kernel) => kernel.symbol));
    demand(symbols.size === 1, `'${name}' is overloaded; name one of ${[...symbols].join(", ")}`);
    const target = this.#device.backend === "webgpu" ? "wgsl" : "wasm";
    if (!found[0][target]) {
      const reason = found[0].refused?.[target] ?? "translate it with --to web";
      throw new CrosswarpError("refused", `kernel '${name}' has no ${target}: ${reason}`);
    }
    return found[0];
  }

  /**
   * @param {string} name
   * @param {api.LaunchShape} shape
   * @param {api.Argument[]} values
   */
  async launch(name, shape, ...values) {
    const device = this.#device;
    const kernel = this.#findKernel(name);
    const launch = {
      ...readShape(kernel, shape),
      kernel,
      base: this.#url,
      number: ++device.launchCount,
      parameters: packArguments(device, kernel, values),
      variables: this.#layout.addresses,
      constants: this.#layout.constants,
    };
    const { cooperative } = shape;
    const { ended } = await device.enqueue(async (backend) => {
      /** @type {Range} */
      const pool = kernel.allocates ? await device.pool() : NOTHING;
      const workspace = cooperative ? await backend.allocate(WORKSPACE_SIZE) : 0;
      try {
        return await backend.launch({ ...launch, pool, workspace });
      } finally {
        if (workspace) backend.free(workspace);
      }
    });
    await ended;
  }
}
