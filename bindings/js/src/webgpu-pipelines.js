/** A pipeline for each shader and shape of block. */
/** @import { Binding, Launch, Shader } from "./internal.js" */
/** @import { Connection } from "./webgpu-connection.js" */
import { roundUp } from "./allocator.js";
import { checkLimit, volume } from "./arguments.js";
import { beside, readFile } from "./host.js";
import { COMPUTE_STAGE } from "./webgpu-connection.js";

/**
 * Makes constants of the overrides, which Firefox's compiler gets wrong.
 * @param {string} text
 * @param {Launch} launch
 */
function specialise(text, { block: [block_x, block_y, block_z], sharedMemory }) {
  /** @type {Record<string, number>} */
  const values = { block_x, block_y, block_z, dynamic_shared_size: sharedMemory };
  return text.replace(/^override (\w+)(.*)$/gm, (_, name, rest) =>
    name in values ? `const ${name} = ${values[name]}u;` : `const ${name}${rest}`,
  );
}

/**
 * @param {Binding} binding
 * @returns {GPUBindGroupLayoutEntry}
 */
function describeBinding({ binding, holds }) {
  const entry = { binding, visibility: COMPUTE_STAGE };
  if (holds === "sampler") return { ...entry, sampler: {} };
  if (holds.startsWith("texture")) {
    return { ...entry, texture: { viewDimension: holds === "texture_2d" ? "2d" : "3d" } };
  }
  return {
    ...entry,
    buffer: { type: ["launch", "arguments"].includes(holds) ? "uniform" : "storage" },
  };
}

/**
 * @param {GPUSupportedLimits} limits
 * @param {Shader} shader
 * @param {Launch} launch
 */
function checkLimits(limits, shader, { block, sharedMemory }) {
  const most = [
    limits.maxComputeWorkgroupSizeX,
    limits.maxComputeWorkgroupSizeY,
    limits.maxComputeWorkgroupSizeZ,
  ];
  checkLimit(
    "on this GPU, the number of threads in a block",
    volume(block),
    limits.maxComputeInvocationsPerWorkgroup,
  );
  block.forEach((size, axis) =>
    checkLimit(`on this GPU, the block's ${"xyz"[axis]}`, size, most[axis]),
  );
  const size =
    shader.workgroup_bytes +
    sharedMemory +
    roundUp(volume(block), 32) * shader.workgroup_bytes_per_thread;
  checkLimit("on this GPU, the size of shared memory", size, limits.maxComputeWorkgroupStorageSize);
}

export class Pipelines {
  #connection;
  /** @type {Map<string, {pipeline: GPUComputePipeline, layout: GPUBindGroupLayout}>} */
  #known = new Map();

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  /**
   * @param {Shader} shader
   * @param {Launch} launch
   */
  async find(shader, launch) {
    const url = beside(shader.file, launch.base);
    const key = `${url} ${launch.block} ${launch.sharedMemory}`;
    let found = this.#known.get(key);
    if (!found) {
      const { device } = this.#connection;
      checkLimits(device.limits, shader, launch);
      const code = specialise(new TextDecoder().decode(await readFile(url)), launch);
      found = await this.#connection.attempt(`compile ${shader.file}`, async () => {
        const layout = device.createBindGroupLayout({
          entries: shader.bindings.map(describeBinding),
        });
        const pipeline = await device.createComputePipelineAsync({
          layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
          compute: { module: device.createShaderModule({ code }), entryPoint: shader.entry },
        });
        return { pipeline, layout };
      });
      this.#known.set(key, found);
    }
    return found;
  }
}
