// The other end of wasm.c. Each line is a launch, and the answer is an empty line or an error.
import { readSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import { createInterface } from "node:readline";

import { WasmBackend } from "../../../bindings/js/src/wasm.js";

const END_ADDRESS = 0x7f000000;
const MEMORY_DESCRIPTOR = 3;
const THREADS = 2;

const backend = new WasmBackend(THREADS, (text) => writeSync(1, text));
await backend.allocate(END_ADDRESS);
let pool;

// The back end fetches a kernel's file by its name, which is its number here.
const modules = new Map();
globalThis.fetch = async (url) => new Response(modules.get(url.pathname.slice(1)));

function move(how, allocations) {
  for (const [begin, end] of allocations) {
    how(
      MEMORY_DESCRIPTOR,
      new Uint8Array(backend.memory.buffer, begin, end - begin),
      0,
      end - begin,
      begin,
    );
  }
}

async function run({ code, module, parameters, variables, allocations, poolSize, ...launch }) {
  if (module) modules.set(String(code), Buffer.from(module, "hex"));
  if (poolSize) pool ??= { address: await backend.allocate(poolSize), size: poolSize };
  const table = [];
  for (const [place, address] of variables.slice(0, -1)) table[place] = address;
  move(readSync, allocations);
  try {
    await backend.launch({
      ...launch,
      kernel: { name: "kernel", first_variable: 0, wasm: [{ file: String(code) }] },
      base: new URL("test:/"),
      parameters: Buffer.from(
        parameters.padEnd(32 * Math.ceil(parameters.length / 32), "0"),
        "hex",
      ),
      variables: Array.from(table, (address) => address ?? 0),
      pool: pool ?? { address: 0, size: 0 },
    });
  } finally {
    move(writeSync, allocations);
  }
}

const socket = new Socket({ fd: 0 });
for await (const line of createInterface({ input: socket })) {
  const problem = await run(JSON.parse(line)).catch((error) => error.message);
  socket.write(`${problem?.replaceAll("\n", " ") ?? ""}\n`);
}
process.exit();
