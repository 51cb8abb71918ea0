/** The WebGPU back end. src/targets/wgsl/wgsl.h lays out the launch and the report. */
/** @import { TextureDescription } from "./api.js" */
/** @import { Backend, Binding, Launch, Range, Shader } from "./internal.js" */
import { checkLimit, volume } from "./arguments.js";
import { CrosswarpError } from "./errors.js";
import { formatText } from "./printf.js";
import { checkReport } from "./report.js";
import { Connection } from "./webgpu-connection.js";
import { GpuMemory } from "./webgpu-memory.js";
import { Pipelines } from "./webgpu-pipelines.js";
import { createMirror, fillMirror } from "./webgpu-textures.js";

const WORD = 4;
const UNIFORM_SIZE = 64 << 10;
const REPORT = { printed: 7, records: 128, maxRecord: 66, words: 1 << 20 };

/**
 * @typedef {object} Bound
 * @property {Shader} shader
 * @property {GPUBindGroupEntry[]} entries
 * @property {number[]} words What follows the fixed words of the launch.
 */

/** @implements {Backend} */
export class WebGpuBackend {
  /** @readonly */
  name = "webgpu";
  threads = 1;
  space = 1;
  #connection;
  #memory;
  #fixed;
  #print;
  #pipelines;
  /** @type {Map<number, import("./webgpu-textures.js").Mirror>} by handle */
  #mirrors = new Map();

  /**
   * @param {Connection} connection
   * @param {GpuMemory} memory
   * @param {Record<string, GPUBuffer>} fixed The buffers that every launch shares.
   * @param {(text: string) => void} print
   */
  constructor(connection, memory, fixed, print) {
    this.#connection = connection;
    this.#memory = memory;
    this.#fixed = fixed;
    this.#print = print;
    this.#pipelines = new Pipelines(connection);
    this.allocate = memory.allocate.bind(memory);
    this.write = memory.write.bind(memory);
    this.read = memory.read.bind(memory);
    this.copy = memory.copy.bind(memory);
  }

  /**
   * @param {GPU | undefined} gpu
   * @param {(text: string) => void} print
   */
  static async open(gpu, print) {
    const connection = await Connection.open(gpu);
    const fixed = {
      launch: await connection.createBuffer(UNIFORM_SIZE),
      arguments: await connection.createBuffer(UNIFORM_SIZE),
      report: await connection.createBuffer(REPORT.words * WORD),
    };
    return new WebGpuBackend(connection, await GpuMemory.create(connection), fixed, print);
  }

  /** @param {number} address */
  free(address) {
    this.#mirrors.get(address)?.texture.destroy();
    this.#mirrors.delete(address);
    this.#memory.free(address);
  }

  /**
   * @param {number} handle
   * @param {TextureDescription} description
   * @param {Uint8Array} texels
   */
  mirrorTexture(handle, description, texels) {
    const { device } = this.#connection;
    const mirror = this.#mirrors.get(handle) ?? createMirror(device, description);
    if (mirror) {
      this.#mirrors.set(handle, mirror);
      fillMirror(device, mirror, texels);
    }
  }

  /**
   * Gives nothing if the launch has nothing fit for the binding.
   * @param {Binding} binding
   * @param {Launch} launch
   * @returns {{resource: GPUBindingResource, base?: number, mode?: number} | undefined}
   */
  #resolve({ holds, offset = 0 }, { parameters, constants }) {
    if (holds in this.#fixed) return { resource: { buffer: this.#fixed[holds] } };
    if (holds === "heap") return { resource: { buffer: this.#memory.heap }, base: 0 };
    const address =
      holds === "variables"
        ? constants.address
        : new DataView(parameters.buffer).getUint32(offset, true);
    if (holds === "variables" || holds === "pointer") {
      const range = this.#memory.allocator.find(address);
      return (
        range && {
          resource: { ...this.#memory.placeOf(range.address), size: range.size },
          base: range.address,
        }
      );
    }
    const mirror = this.#mirrors.get(address);
    if (holds === "sampler") return mirror && { resource: mirror.sampler };
    if (holds !== `texture_${mirror?.texture.dimension}`) return undefined;
    return mirror && { resource: mirror.texture.createView(), mode: mirror.mode };
  }

  /**
   * A shader is unfit if two of its buffers would be one, or if it cannot reach all that it might.
   * @param {Shader} shader
   * @param {Launch} launch
   * @returns {Bound | undefined}
   */
  #bind(shader, launch) {
    const resolved = shader.bindings.flatMap((binding) => this.#resolve(binding, launch) ?? []);
    const bases = resolved.flatMap(({ base }) => base ?? []);
    const isComplete = resolved.length === shader.bindings.length;
    if (
      !isComplete ||
      new Set(bases).size < bases.length ||
      (bases[0] === 0 && this.#memory.outsiders.size)
    ) {
      return undefined;
    }
    return {
      shader,
      entries: resolved.map(({ resource }, index) => ({
        binding: shader.bindings[index].binding,
        resource,
      })),
      words: [
        ...bases,
        ...shader.variables.map((index) => launch.variables[index]),
        ...resolved.flatMap(({ mode }) => mode ?? []),
      ],
    };
  }

  /** @param {Launch} launch */
  #chooseShader(launch) {
    for (const shader of launch.kernel.wgsl ?? []) {
      const bound = this.#bind(shader, launch);
      if (bound) return bound;
    }
    throw new CrosswarpError(
      "limit",
      `the pointers of kernel '${launch.kernel.name}' may overlap, so all memory must be in one ` +
        `buffer, and this GPU's buffers hold ${this.#memory.heapLimit} bytes`,
    );
  }

  /**
   * Every adapter takes as many blocks in y and z as CUDA does.
   * @param {Launch} launch
   * @param {Bound} bound
   * @param {{pipeline: GPUComputePipeline, layout: GPUBindGroupLayout}} compiled
   */
  #dispatch({ grid, constants, pool, ...launch }, { entries, words: rest }, { pipeline, layout }) {
    const { device } = this.#connection;
    const step = device.limits.maxComputeWorkgroupsPerDimension;
    const group = device.createBindGroup({ layout, entries });
    const words = Uint32Array.from([
      ...[0, 0, 0, 0, ...grid, launch.number, this.space, launch.workspace],
      ...[constants.address, constants.size, pool.address, pool.size, ...rest],
    ]);
    device.queue.writeBuffer(this.#fixed.arguments, 0, launch.parameters);
    for (let first = 0; first < grid[0]; first += step) {
      words[0] = first;
      device.queue.writeBuffer(this.#fixed.launch, 0, words);
      this.#connection.submit((encoder) => {
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(Math.min(grid[0] - first, step), grid[1], grid[2]);
        pass.end();
      });
    }
    return device.queue.onSubmittedWorkDone();
  }

  /** @param {number} count */
  async #readReport(count) {
    const bytes = await this.#connection.read(
      { buffer: this.#fixed.report, offset: 0 },
      count * WORD,
    );
    return new Uint32Array(bytes.buffer);
  }

  /** @param {number} printed Words of records, including those that found no room. */
  async #printRecords(printed) {
    const words = await this.#readReport(Math.min(REPORT.records + printed, REPORT.words));
    const end = Math.min(words.length, REPORT.words - REPORT.maxRecord);
    /** @type {Map<number, string>} */
    const strings = new Map();
    for (let at = REPORT.records; at < end && words[at] >= 2; at += words[at]) {
      const formatter = formatText(
        words[at + 1],
        new Uint8Array(words.slice(at + 2, at + words[at]).buffer),
      );
      let step = formatter.next();
      while (!step.done) {
        const text = strings.get(step.value) ?? (await this.#memory.readString(step.value));
        strings.set(step.value, text);
        step = formatter.next(text);
      }
      this.#print(step.value.text);
    }
  }

  /** @param {Launch} launch */
  async launch(launch) {
    if (launch.workspace) {
      checkLimit("on WebGPU, the number of blocks in a cooperative launch", volume(launch.grid), 1);
    }
    const connection = this.#connection;
    const bound = this.#chooseShader(launch);
    const compiled = await this.#pipelines.find(bound.shader, launch);
    const hasReport = bound.shader.bindings.some(({ holds }) => holds === "report");
    const ended = connection.attempt(`run kernel '${launch.kernel.name}'`, () => {
      if (hasReport)
        connection.device.queue.writeBuffer(this.#fixed.report, 0, new Uint32Array(REPORT.records));
      return this.#dispatch(launch, bound, compiled);
    });
    if (!hasReport) return { ended };
    await ended;
    const report = await this.#readReport(REPORT.records);
    if (report[REPORT.printed]) await this.#printRecords(report[REPORT.printed]);
    await checkReport(launch, report, (address) => this.#memory.readString(address));
    return {};
  }

  async close() {
    const { device } = this.#connection;
    await device.queue.onSubmittedWorkDone().catch(() => {});
    device.destroy();
  }
}
