// usage: node wgsl.mjs MANIFEST ROUNDS
// Prints JSON: for each kernel, the least seconds of the generated shader and of kernels.wgsl's.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

import { open } from "../bindings/js/src/index.js";

const STREAM = 8 << 20;
const ORDER = 480;
const LAUNCHES_PER_ROUND = 3;
const USAGE = 4 | 8 | 64 | 128; // copied from and to, uniform and storage

// The sizes are in words, and the last buffer is the result.
const BENCHMARKS = [
  {
    name: "saxpy",
    grid: [STREAM / 256],
    block: [256],
    sizes: [STREAM, STREAM],
    scalars: [STREAM, 2],
  },
  {
    name: "matmul_tiled",
    grid: [ORDER / 16, ORDER / 16],
    block: [16, 16],
    sizes: Array(3).fill(ORDER * ORDER),
    scalars: [ORDER],
  },
  {
    name: "reduction",
    grid: [STREAM / 512],
    block: [256],
    sizes: [STREAM, STREAM / 512],
    scalars: [STREAM],
  },
];
/** @typedef {typeof BENCHMARKS[0]} Benchmark */

const [manifest, rounds] = process.argv.slice(2);
const dawn = createRequire(new URL("../.deps/node/", import.meta.url)).resolve("webgpu");
/** @type {GPU} */
const gpu = (await import(pathToFileURL(dawn).href)).create([]);

/**
 * Small whole numbers, so that both shaders must give just the same.
 * @param {number} count
 */
function makeInput(count) {
  return new Float32Array(count).map((_, i) => Math.imul(i, 0x9e3779b1) >> 29);
}

/** @param {Benchmark} benchmark */
async function prepareGenerated({ name, grid, block, sizes, scalars }) {
  const device = await open({ backend: "webgpu", gpu });
  const module = await device.load(manifest);
  const buffers = await Promise.all(sizes.map((size) => device.allocate(makeInput(size))));
  return {
    run: () => module.launch(name, { grid, block }, ...buffers, ...scalars),
    read: () => buffers[sizes.length - 1].read(new Float32Array(sizes.at(-1))),
  };
}

/** @param {Benchmark} benchmark */
async function prepareHandWritten({ name, grid, sizes, scalars: [n, a = 0] }) {
  const device = await /** @type {GPUAdapter} */ (await gpu.requestAdapter()).requestDevice();
  const module = device.createShaderModule({
    code: readFileSync(new URL("kernels.wgsl", import.meta.url), "utf8"),
  });
  const pipeline = device.createComputePipeline({
    layout: "auto",
    compute: { module, entryPoint: name },
  });
  const words = Float32Array.of(0, a);
  new Uint32Array(words.buffer)[0] = n;
  const entries = [words, ...sizes.map(makeInput)].map((contents, i) => {
    const buffer = device.createBuffer({ size: contents.byteLength, usage: USAGE });
    device.queue.writeBuffer(buffer, 0, contents);
    return { binding: i === sizes.length ? 3 : i, resource: { buffer } };
  });
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const run = () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(grid[0], grid[1]);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return device.queue.onSubmittedWorkDone();
  };
  const read = async () => {
    const result = entries[sizes.length].resource.buffer;
    const staging = device.createBuffer({ size: result.size, usage: 1 | 8 });
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(result, 0, staging, 0, result.size);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(1);
    return new Float32Array(staging.getMappedRange()).slice();
  };
  return { run, read };
}

/** @param {Benchmark} benchmark */
async function compare(benchmark) {
  const rivals = [await prepareGenerated(benchmark), await prepareHandWritten(benchmark)];
  const least = [Infinity, Infinity];
  for (let launch = 0; launch <= LAUNCHES_PER_ROUND * +rounds; launch++) {
    for (const [index, { run }] of rivals.entries()) {
      const start = performance.now();
      await run();
      least[index] = Math.min(least[index], (performance.now() - start) / 1000);
    }
  }
  const [generated, written] = await Promise.all(rivals.map(({ read }) => read()));
  if (!written.some(Boolean) || written.some((value, i) => value !== generated[i])) {
    throw new Error(`${benchmark.name}: the two shaders give different answers`);
  }
  return least;
}

/** @type {Record<string, number[]>} */
const times = {};
for (const benchmark of BENCHMARKS) times[benchmark.name] = await compare(benchmark);
console.log(JSON.stringify(times));
process.exit();
