// The other end of host_web.c. WEB_MANIFEST names the translated kernels.
import { readSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import { createInterface } from "node:readline";

import { open } from "../bindings/js/src/index.js";

const DATA_DESCRIPTOR = 100;

const device = await open({ backend: "wasm" });
const module = await device.load(process.env.WEB_MANIFEST ?? "");
/** @type {import("../bindings/js/src/api.js").DeviceMemory[]} */
const buffers = [];

/** @type {Record<string, (first: string, ...rest: number[]) => Promise<unknown>>} */
const commands = {
  allocate: async (size) => buffers.push(await device.allocate(+size)),
  upload: (number) => {
    const bytes = new Uint8Array(buffers[+number].size);
    readSync(DATA_DESCRIPTOR, bytes, 0, bytes.length, 0);
    return buffers[+number].write(bytes);
  },
  download: async (number) => {
    const bytes = await buffers[+number].read(new Uint8Array(buffers[+number].size));
    writeSync(DATA_DESCRIPTOR, bytes, 0, bytes.length, 0);
  },
  launch: (name, gridX, gridY, blockX, blockY, count, ...scalars) => {
    const shape = { grid: [gridX, gridY], block: [blockX, blockY] };
    return module.launch(
      name,
      shape,
      ...buffers.slice(0, count),
      ...scalars.map((bits) => Int32Array.of(bits)),
    );
  },
};

const socket = new Socket({ fd: 0 });
for await (const line of createInterface({ input: socket })) {
  const [command, first, ...rest] = line.split(" ");
  await commands[command](first, ...rest.map(Number));
  socket.write("\n");
}
