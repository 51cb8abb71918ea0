// usage: node dawn.mjs modules|pipelines FOLDER...
// Has Dawn compile each shader as it was written, with its overrides, and prints how many there were.
// Dawn must refuse a pipeline for its workgroup memory if the manifest says that it cannot fit.
import { readFileSync } from "node:fs";

import { createDawn } from "./tools.mjs";

const BLOCK = 128;
const [depth, ...folders] = process.argv.slice(2);
const gpu = await createDawn();
const adapter = await gpu.requestAdapter();
const { maxComputeWorkgroupStorageSize } = adapter.limits;
const device = await adapter.requestDevice({ requiredLimits: { maxComputeWorkgroupStorageSize } });

let count = 0;
let status = 0;
for (const folder of folders) {
  const { kernels } = JSON.parse(readFileSync(`${folder}/kernels.json`, "utf8"));
  for (const { file, entry, ...needs } of kernels.flatMap((kernel) => kernel.wgsl ?? [])) {
    const bytes = needs.workgroup_bytes + BLOCK * needs.workgroup_bytes_per_thread;
    const isTooLarge = depth === "pipelines" && bytes > maxComputeWorkgroupStorageSize;
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ code: readFileSync(`${folder}/${file}`, "utf8") });
    if (depth === "pipelines") {
      device.createComputePipeline({
        layout: "auto",
        compute: { module, entryPoint: entry, constants: { block_x: BLOCK } },
      });
    }
    const error = await device.popErrorScope();
    if (isTooLarge ? !error?.message.includes("use of workgroup storage") : error) {
      console.error(`${folder}/${file}: ${error?.message.slice(0, 1500) ?? "it was not refused"}`);
      status = 1;
    }
    count++;
  }
}
console.log(count);
process.exit(status);
