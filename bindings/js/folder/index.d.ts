export * from "./crosswarp/api.js";

/** This folder's manifest, for `Device.load`. */
export const kernels: URL;
