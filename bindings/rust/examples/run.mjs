// Runs a program that was built for wasm32-unknown-unknown: node run.mjs PROGRAM.wasm
// That target prints nothing. A failed assertion is a trap, and so a failure here.
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
