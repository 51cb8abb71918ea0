/** A texture is its descriptor, as src/devlib/images.h lays it out, and then its texels. */
/** @import * as api from "./api.js" */
/** @import { Device } from "./device.js" */
import { demand } from "./errors.js";
import { bytesOf } from "./memory.js";

const TEXELS_OFFSET = 2048;
const ADDRESS_MODES = ["wrap", "clamp", "mirror", "border"];
const FORMAT = /^(r|rg|rgba)(8[us]norm|(?:8|16|32)[us]int|(?:16|32)float)$/;

/** @param {api.TextureDescription} description */
function parseFormat({ format }) {
  const [, channels, type] = FORMAT.exec(format) ?? [];
  demand(channels, `there is no texture format '${format}'`);
  return { channels: channels.length, bits: parseInt(type), kind: type.replace(/^\d+/, "") };
}

/**
 * @param {api.TextureDescription} description
 * @param {bigint} texels
 */
function encodeDescriptor(description, texels) {
  const { channels, bits, kind } = parseFormat(description);
  const { size, filter, addressMode = "clamp", normalizedCoordinates = false } = description;
  const [width, height = 1, depth = 1] = size;
  const reading = bits === 32 ? 0 : ["uint", "sint", "float", "unorm", "snorm"].indexOf(kind);
  const mode = ADDRESS_MODES.indexOf(addressMode);
  const rowPitch = (width * channels * bits) / 8;
  const words = new Uint32Array(30);
  words.set([0, +!kind.endsWith("int"), +kind.startsWith("s"), reading, bits, channels]);
  words.set([mode, mode, mode, +normalizedCoordinates, +(filter === "linear")], 8);
  new BigUint64Array(words.buffer).set([texels, BigInt(rowPitch * height)], 11);
  words.set([rowPitch, width, height, depth], 26);
  return bytesOf(words);
}

/**
 * Returns the bytes that the texels take.
 * @param {api.TextureDescription} description
 */
function measure(description) {
  const { channels, bits, kind } = parseFormat(description);
  const { size, filter = "nearest", addressMode = "clamp", normalizedCoordinates } = description;
  demand(
    size?.length >= 1 && size.length <= 3 && size.every((n) => Number.isInteger(n) && n > 0),
    "a texture's size must be one to three whole numbers above zero",
  );
  demand(
    filter === "nearest" || (filter === "linear" && !kind.endsWith("int")),
    `a texture of ${description.format} cannot have the filter '${filter}'`,
  );
  demand(
    ADDRESS_MODES.includes(addressMode) &&
      (normalizedCoordinates || !/wrap|mirror/.test(addressMode)),
    `these coordinates cannot have the address mode '${addressMode}'`,
  );
  return size.reduce((bytes, n) => bytes * n, (channels * bits) / 8);
}

/** @implements {api.Texture} */
export class Texture {
  #device;
  #description;

  /**
   * @param {Device} device
   * @param {api.TextureDescription} description
   * @param {import("./memory.js").DeviceMemory} memory
   */
  constructor(device, description, memory) {
    this.#device = device;
    this.#description = description;
    this.memory = memory;
  }

  /**
   * @param {Device} device
   * @param {api.TextureDescription} description
   * @param {ArrayBufferView} texels
   */
  static async create(device, description, texels) {
    const own = structuredClone(description);
    const size = measure(own);
    demand(bytesOf(texels).length === size, `the texture takes ${size} bytes`);
    const memory = await device.allocate(TEXELS_OFFSET + size);
    const texture = new Texture(device, own, memory);
    await memory.write(encodeDescriptor(own, memory.at(TEXELS_OFFSET).address));
    await texture.write(texels);
    return texture;
  }

  /** @param {ArrayBufferView} texels */
  async write(texels) {
    const bytes = bytesOf(texels);
    const handle = this.memory.locate(this.#device);
    const size = this.memory.size - TEXELS_OFFSET;
    demand(bytes.length === size, `the texture takes ${size} bytes`);
    await this.#device.enqueue(async (backend) => {
      await backend.write(handle + TEXELS_OFFSET, bytes);
      backend.mirrorTexture?.(handle, this.#description, bytes);
    });
  }

  free() {
    return this.memory.free();
  }
}
