import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

/** Imports one of the packages that ./dev installs. */
export function importTool(name) {
  const path = createRequire(new URL("../../.deps/node/", import.meta.url)).resolve(name);
  return import(pathToFileURL(path));
}

export async function createDawn() {
  return (await importTool("webgpu")).create([]);
}
