// usage: node package.test.mjs FOLDER BACKEND, where FOLDER is the translation of programs/kernels.cu.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { createDawn } from "./tools.mjs";

const [folder, backend] = process.argv.slice(2);
const { CrosswarpError, kernels, open } = await import(pathToFileURL(`${folder}/index.js`));
const gpu = backend === "webgpu" ? await createDawn() : undefined;
let printed = "";
const device = await open({ gpu, print: (text) => (printed += text) });
const module = await device.load(kernels);
const ONE = { grid: 1, block: 1 };
after(() => device.close());

function rejects(promise, code, message) {
  return assert.rejects(promise, (error) => {
    assert.ok(error instanceof CrosswarpError, error);
    assert.match(error.message, message);
    return error.code === code;
  });
}

async function contents(memory, Type) {
  return [...(await memory.read(new Type(memory.size / Type.BYTES_PER_ELEMENT)))];
}

const count = (length, make = (i) => i) => Array.from({ length }, (_, i) => make(i));

/** A GPU whose device the test can reach, and whose limits it can lower. */
function watchedGpu(limits = {}) {
  const watched = {
    async requestAdapter() {
      const adapter = await gpu.requestAdapter();
      const requestDevice = async ({ requiredLimits }) =>
        (watched.device = await adapter.requestDevice({
          requiredLimits: { ...requiredLimits, ...limits },
        }));
      return { limits: adapter.limits, features: new Set(), requestDevice };
    },
  };
  return watched;
}

test("it takes WebGPU when there is one", async () => {
  assert.equal(device.backend, backend);
  await rejects(open({ backend: "webgpu" }), "unavailable", /no navigator.gpu/);
  await rejects(open({ backend: "cuda" }), "invalid-argument", /'cuda'/);
});

test("operations keep their order without being awaited", async () => {
  const [x, y] = await Promise.all([
    device.allocate(Float32Array.from(count(1000))),
    device.allocate(4000),
  ]);
  const shape = { grid: 8, block: 128 };
  module.launch("saxpy", shape, 1000, 2, x, y);
  x.write(new Float32Array(1000).fill(1));
  module.launch("saxpy", shape, 999, 0.5, x, y);
  assert.deepEqual(
    await contents(y, Float32Array),
    count(1000, (i) => 2 * i + (i < 999) / 2),
  );
});

test("copies start and end at any byte, and reused memory is zeroed", async () => {
  const memory = await device.allocate(Uint8Array.from(count(13)));
  await memory.at(1).write(Uint8Array.of(91, 92));
  await memory.at(6).copyFrom(memory.at(1, 3));
  await memory.at(8).copyFrom(memory.at(4, 4));
  assert.deepEqual(
    await contents(memory.at(1), Uint8Array),
    [91, 92, 3, 4, 5, 91, 92, 4, 5, 91, 92, 12],
  );
  await memory.free();
  assert.deepEqual(await contents(await device.allocate(13), Uint8Array), Array(13).fill(0));
  await rejects(memory.read(new Uint8Array(1)), "invalid-argument", /freed/);
});

test("arguments may alias", async () => {
  const memory = await device.allocate(16);
  await module.launch("store_twice", ONE, memory.at(4), memory.at(4));
  assert.deepEqual(await contents(memory, Int32Array), [0, 2, 2, 0]);
});

test("each thread runs once, in any shape and beyond the dispatch limit", async () => {
  for (const [grid, block] of [
    [[70000], [1]],
    [
      [2, 3, 2],
      [5, 3, 2],
    ],
    [
      [3, 2],
      [24, 2, 2],
    ],
    [[5], [64]],
  ]) {
    const threads = [...grid, ...block].reduce((a, b) => a * b);
    const out = await device.allocate(4 * threads + 4);
    await module.launch("number_threads", { grid, block }, out);
    assert.deepEqual(await contents(out, Uint32Array), [...count(threads), 0]);
  }
});

test("each kind of argument arrives", async () => {
  const [out, cell] = [await device.allocate(64), await device.allocate(Int32Array.of(77))];
  const pair = BigUint64Array.of(5n, cell.address);
  await module.launch("echo", ONE, -3, true, -300, -(2n ** 40n), 0.1, pair, null, out);
  assert.deepEqual(await contents(out, Float64Array), [-3, 1, -300, -(2 ** 40), 0.1, 5, 77, 1]);
});

test("one warp shuffles after others have returned", async () => {
  for (const [name, Type] of [
    ["float", Float32Array],
    ["double", Float64Array],
  ]) {
    const [input, sum] = [
      await device.allocate(Type.from(count(64))),
      await device.allocate(new Type(1)),
    ];
    await module.launch(
      `sums::loop<${name}>`,
      { grid: 3, block: 96, sharedMemory: 256 },
      input,
      sum,
      64,
    );
    assert.deepEqual(await contents(sum, Type), [3 * 32 * 2016]);
  }
});

test("overloads go by their symbols", async () => {
  const out = await device.allocate(4);
  await rejects(module.launch("overloaded", ONE, out), "invalid-argument", /_Z10overloadedPf/);
  await module.launch("_Z10overloadedPf", ONE, out);
  assert.deepEqual(await contents(out, Float32Array), [2]);
});

test("variables start with their values, and can be set", async () => {
  await module.variable("weights").at(12).write(Int32Array.of(40));
  await module.launch("weigh", { grid: 1, block: 4 });
  assert.deepEqual(await contents(module.variable("total"), Int32Array), [146]);
});

test("printf", async () => {
  const name = await device.allocate(new TextEncoder().encode("wörld\0"));
  await module.launch("greet", { grid: 1, block: 2 }, name, 0.125);
  assert.deepEqual(printed.split("\n").sort(), ["", "wörld, 0.12 é 0", "wörld, 0.12 é 1"]);
});

test("a fault rejects, and the device goes on", async () => {
  const shape = { grid: 1, block: 8 };
  await rejects(
    module.launch("insist", shape, 7),
    "assertion",
    /kernels.cu:\d+: assertion `threadIdx.x < limit` failed in thread \(7,0,0\)/,
  );
  await rejects(module.launch("insist", shape, 99), "fault", /kernel 'insist' executed a trap/);
  await module.launch("insist", shape, 8);
});

if (backend === "wasm") {
  test("a misaligned pointer is a fault only if it is used", async () => {
    const x = await device.allocate(256);
    const shape = { grid: 1, block: 32 };
    await module.launch("saxpy", shape, 0, 2, x.at(2), x);
    await rejects(module.launch("saxpy", shape, 32, 2, x.at(2), x), "fault", /misaligned/);
  });
}

test("malloc", async () => {
  const out = await device.allocate(4);
  await module.launch("use_malloc", { grid: 4, block: 32 }, out);
  assert.deepEqual(await contents(out, Int32Array), [8128]);
});

test("a grid synchronises on WebAssembly, and is refused on WebGPU", async () => {
  const cells = await device.allocate(80);
  const launch = module.launch("pass_on", { grid: 10, block: 32, cooperative: true }, cells);
  if (gpu) return rejects(launch, "limit", /cooperative launch is 10, and the limit is 1/);
  await launch;
  assert.deepEqual(
    (await contents(cells, Int32Array)).slice(10),
    count(10, (i) => ((i + 1) % 10) + 1),
  );
});

test("textures give the same from WebGPU's samplers and from memory", async () => {
  const texels = Uint8Array.from([0, 51, 102, 255].flatMap((red) => [red, 0, 0, 255]));
  for (const [options, places, reds] of [
    [{}, [1, 0, 0.9, 1, 7, 7], [0.2, 0.4, 1]],
    [{ filter: "linear" }, [1, 0.5, 1, 1, -4, 1.5], [0.1, 0.4, 0.4]],
    [{ addressMode: "wrap", normalizedCoordinates: true }, [1.6, 0, 0, -0.1, 2, 3], [0.2, 0.4, 0]],
    [{ addressMode: "border" }, [1, 1, 2, 1, 1, -1], [1, 0, 0]],
  ]) {
    const image = await device.createTexture(
      { size: [2, 2], format: "rgba8unorm", ...options },
      texels,
    );
    const out = await device.allocate(48);
    await module.launch(
      "sample",
      { grid: 1, block: 3 },
      image,
      await device.allocate(Float32Array.from(places)),
      out,
    );
    const found = await contents(out, Float32Array);
    reds.forEach((red, i) =>
      assert.ok(Math.abs(found[4 * i] - red) < 0.005, `${JSON.stringify(options)}: ${found}`),
    );
    await image.free();
  }
  const volume = await device.createTexture(
    { size: [2, 2, 2], format: "r32float" },
    new Float32Array(8),
  );
  const out = await device.allocate(32);
  await volume.write(Float32Array.from(count(8)));
  await module.launch("sample_volume", { grid: 1, block: 8 }, volume, out);
  assert.deepEqual(await contents(out, Float32Array), count(8));
});

test("misuse rejects with the cause", async () => {
  const x = await device.allocate(4);
  const invalid = (promise, message) => rejects(promise, "invalid-argument", message);
  await invalid(module.launch("saxby", ONE), /no kernel 'saxby'/);
  await invalid(module.launch("saxpy", ONE, 1), /takes 4 arguments, and was given 1/);
  await invalid(
    module.launch("saxpy", ONE, 1.5, 1, x, x),
    /argument n of kernel 'saxpy' must be i32/,
  );
  await invalid(module.launch("saxpy", ONE, 2 ** 32, 1, x, x), /argument n/);
  await invalid(module.launch("saxpy", ONE, 1, x, x, x), /argument a/);
  await invalid(module.launch("saxpy", { grid: 0, block: 1 }, 1, 1, x, x), /the grid is 0/);
  await invalid(x.write(new Uint8Array(5)), /5 bytes do not fit/);
  await invalid(device.allocate(-1), /-1 bytes/);
  await invalid(device.createTexture({ size: [2], format: "r7" }, new Uint8Array(2)), /'r7'/);
  await rejects(
    module.launch("saxpy", { grid: 1, block: [64, 32] }, 1, 1, x, x),
    "limit",
    /is 2048, and the limit is 1024/,
  );
  await rejects(device.allocate(2 ** 33), gpu ? "limit" : "out-of-memory", /8589934592/);
  await rejects(device.load(`${folder}/absent.json`), "load", /absent.json/);
  writeFileSync(`${folder}/later-${backend}.json`, '{"format": 2}');
  await rejects(device.load(`${folder}/later-${backend}.json`), "load", /a later version/);
});

test("one thread is enough, and a closed device rejects", async () => {
  const other = await open({ backend: "wasm", threads: 1 });
  const out = await other.allocate(4);
  await (await other.load(kernels)).launch("use_malloc", { grid: 4, block: 32 }, out);
  assert.deepEqual([other.threads, ...(await contents(out, Int32Array))], [1, 8128]);
  await rejects(module.launch("use_malloc", ONE, out), "invalid-argument", /another device/);
  await other.close();
  await rejects(other.allocate(4), "device-lost", /closed/);
});

if (gpu) {
  test("a GPU's limits and its loss reject with the cause", async () => {
    const watched = watchedGpu({ maxComputeInvocationsPerWorkgroup: 256 });
    const other = await open({ backend, gpu: watched });
    const own = await other.load(kernels);
    const x = await other.allocate(4);
    await rejects(
      own.launch("saxpy", { grid: 1, block: 512 }, 1, 1, x, x),
      "limit",
      /on this GPU.* is 512, and the limit is 256/,
    );
    await rejects(
      own.launch("sums::loop<float>", { ...ONE, sharedMemory: 1e5 }, x, x, 1),
      "limit",
      /shared memory/,
    );
    watched.device.destroy();
    await rejects(x.read(new Int32Array(1)), "device-lost", /destroyed/);
    await rejects(own.launch("saxpy", ONE, 1, 1, x, x), "device-lost", /destroyed/);
  });

  test("memory beyond one binding serves pointers that are apart", async () => {
    const other = await open({
      backend,
      gpu: watchedGpu({ maxStorageBufferBindingSize: 128 << 20 }),
    });
    const own = await other.load(kernels);
    const [x, y] = [await other.allocate(100 << 20), await other.allocate(100 << 20)];
    await x.at(400).write(Float32Array.of(3));
    await own.launch("saxpy", ONE, 1, 2, x.at(400), y.at(90 << 20));
    assert.deepEqual(await contents(y.at(90 << 20, 4), Float32Array), [6]);
    await rejects(own.launch("saxpy", ONE, 1, 2, y, y), "limit", /must be in one buffer/);
    await other.close();
  });
}
