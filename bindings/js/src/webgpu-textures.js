/** Copies of the textures that WebGPU can sample as CUDA would. */
/** @import { TextureDescription } from "./api.js" */

const USAGE = 2 | 4; // copied to, and bound
const MODES = /** @type {const} */ ({
  wrap: "repeat",
  clamp: "clamp-to-edge",
  mirror: "mirror-repeat",
});

/**
 * @typedef {object} Mirror
 * @property {GPUTexture} texture
 * @property {GPUSampler} sampler
 * @property {number} mode The word of the launch.
 */

/**
 * @param {GPUDevice} device
 * @param {TextureDescription} description
 * @returns {Mirror | undefined}
 */
export function createMirror(
  device,
  { size, format, filter = "nearest", addressMode = "clamp", normalizedCoordinates },
) {
  const dimension = size.length === 2 ? "2d" : "3d";
  const limit =
    size.length === 2 ? device.limits.maxTextureDimension2D : device.limits.maxTextureDimension3D;
  const isFilterable = format.endsWith("32float")
    ? device.features.has("float32-filterable")
    : !format.endsWith("int");
  if (size.length === 1 || Math.max(...size) > limit || !isFilterable || addressMode === "border")
    return undefined;
  const mode = MODES[addressMode];
  return {
    texture: device.createTexture({ size: [...size], dimension, format, usage: USAGE }),
    sampler: device.createSampler({
      ...{ addressModeU: mode, addressModeV: mode, addressModeW: mode },
      ...{ magFilter: filter, minFilter: filter },
    }),
    mode: (normalizedCoordinates ? 1 : 0) | (filter === "linear" ? 2 : 0),
  };
}

/**
 * @param {GPUDevice} device
 * @param {Mirror} mirror
 * @param {Uint8Array} texels
 */
export function fillMirror(device, { texture }, texels) {
  const { width, height, depthOrArrayLayers: depth } = texture;
  const layout = {
    offset: texels.byteOffset,
    bytesPerRow: texels.length / height / depth,
    rowsPerImage: height,
  };
  device.queue.writeTexture({ texture }, texels.buffer, layout, [width, height, depth]);
}
