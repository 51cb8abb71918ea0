import { kernels, open } from "./web/index.js";

const SPHERES = 8;
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const status = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const choice = /** @type {RadioNodeList} */ (document.forms[0].elements.namedItem("backend"));
// With ?time=SECONDS in the address, the spheres stand still.
const fixedTime = new URLSearchParams(location.search).get("time");

/**
 * Draws frames until another back end is chosen.
 * @param {import("./web/index.js").Device} device
 */
async function draw(device) {
  const { width, height } = canvas;
  const image = new ImageData(width, height);
  const module = await device.load(kernels);
  const pixels = await device.allocate(image.data.byteLength);
  const tiles = { grid: [Math.ceil(width / 16), Math.ceil(height / 16)], block: [16, 16] };
  const where = device.backend === "webgpu" ? "WebGPU" : `WebAssembly, ${device.threads} thread(s)`;
  while (choice.value === device.backend) {
    const start = performance.now();
    await Promise.all([
      module.launch("animate", { grid: 1, block: SPHERES }, Number(fixedTime ?? start / 1000)),
      module.launch("render", tiles, pixels, width, height),
      pixels.read(image.data),
    ]);
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    status.value = `${where}: ${(performance.now() - start).toFixed(1)} ms a frame`;
    await new Promise(requestAnimationFrame);
  }
}

for (;;) {
  let device;
  try {
    device = await open({ backend: /** @type {"webgpu" | "wasm"} */ (choice.value) || undefined });
    choice.value ||= device.backend;
    await draw(device);
  } catch (error) {
    status.value = error instanceof Error ? error.message : String(error);
    await new Promise((resolve) => addEventListener("change", resolve, { once: true }));
  }
  await device?.close();
}
