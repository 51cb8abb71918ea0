export * from "./crosswarp/index.js";

export const kernels = new URL("kernels.json", import.meta.url);
