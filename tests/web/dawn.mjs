// usage: node dawn.mjs modules|pipelines FOLDER...
// Has Dawn compile each shader as it was written, with its overrides, and prints how many there were.
import { readFileSync } from "node:fs";

import { createDawn } from "./tools.mjs";

const [depth, ...folders] = process.argv.slice(2);
const gpu = await createDawn();
const adapter = await gpu.requestAdapter();
const { maxComputeWorkgroupStorageSize } = adapter.limits;
const device = await adapter.requestDevice({ requiredLimits: { maxComputeWorkgroupStorageSize } });

let count = 0;
let status = 0;
for (const folder of folders) {
  const { kernels } = JSON.parse(readFileSync(`${folder}/kernels.json`, "utf8"));
  for (const { file, entry } of kernels.flatMap((kernel) => kernel.wgsl ?? [])) {
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ code: readFileSync(`${folder}/${file}`, "utf8") });
    if (depth === "pipelines") {
      device.createComputePipeline({
        layout: "auto",
        compute: { module, entryPoint: entry, constants: { block_x: 128 } },
      });
    }
    const error = await device.popErrorScope();
    if (error) console.error(`${folder}/${file}: ${error.message.slice(0, 1500)}`);
    status ||= Number(Boolean(error));
    count++;
  }
}
console.log(count);
process.exit(status);
