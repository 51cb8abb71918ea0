// usage: node validate.mjs FILE.wasm...
import { readFileSync } from "node:fs";

for (const path of process.argv.slice(2)) await WebAssembly.compile(readFileSync(path));
