/** Checks a launch's shape and packs its arguments. */
/** @import { Argument, LaunchShape } from "./api.js" */
/** @import { Device } from "./device.js" */
/** @import { Kernel, Parameter } from "./internal.js" */
import { roundUp } from "./allocator.js";
import { CrosswarpError, demand } from "./errors.js";
import { DeviceMemory, bytesOf } from "./memory.js";
import { Texture } from "./texture.js";

const MAX_GRID = [2 ** 31 - 1, 65535, 65535];
const MAX_BLOCK = [1024, 1024, 64];
const MAX_SHARED_SIZE = 163 << 10;

/** @param {readonly number[]} sizes */
export function volume(sizes) {
  return sizes[0] * sizes[1] * sizes[2];
}

/**
 * @param {string} what
 * @param {number} value
 * @param {number} limit
 */
export function checkLimit(what, value, limit) {
  if (value > limit) {
    throw new CrosswarpError("limit", `${what} is ${value}, and the limit is ${limit}`);
  }
}

/**
 * @param {string} name
 * @param {number | readonly number[]} given
 * @param {number[]} limits
 */
function readSizes(name, given, limits) {
  const sizes = [given].flat();
  demand(
    sizes.length >= 1 && sizes.length <= 3 && sizes.every((n) => Number.isInteger(n) && n > 0),
    `the ${name} is ${given}, but must be one to three whole numbers above zero`,
  );
  sizes.forEach((size, axis) => checkLimit(`the ${name}'s ${"xyz"[axis]}`, size, limits[axis]));
  return limits.map((_, axis) => sizes[axis] ?? 1);
}

/**
 * @param {Kernel} kernel
 * @param {LaunchShape} shape
 */
export function readShape(kernel, shape) {
  const grid = readSizes("grid", shape?.grid, MAX_GRID);
  const block = readSizes("block", shape.block, MAX_BLOCK);
  const { sharedMemory = 0 } = shape;
  demand(
    Number.isInteger(sharedMemory) && sharedMemory >= 0,
    `there cannot be ${sharedMemory} bytes of shared memory`,
  );
  checkLimit("the number of threads in a block", volume(block), kernel.max_threads);
  checkLimit("the size of shared memory", kernel.shared_size + sharedMemory, MAX_SHARED_SIZE);
  return { grid, block, sharedMemory };
}

/**
 * Gives undefined if the value does not suit the parameter.
 * @param {Device} device
 * @param {Parameter} parameter
 * @param {Argument} argument
 * @returns {ArrayBufferView | undefined}
 */
function encode(device, { type, size }, argument) {
  const value = argument instanceof Texture ? argument.memory : argument;
  if (ArrayBuffer.isView(value)) return value.byteLength === size ? value : undefined;
  if (value === null || value instanceof DeviceMemory) {
    value?.locate(device);
    return type === "i64" ? BigUint64Array.of(value?.address ?? 0n) : undefined;
  }
  if (type === "f32" || type === "f64") {
    if (typeof value !== "number") return undefined;
    return type === "f32" ? Float32Array.of(value) : Float64Array.of(value);
  }
  if (type === "bytes" || typeof value === "object") return undefined;
  if (typeof value !== "bigint" && typeof value !== "boolean" && !Number.isInteger(value))
    return undefined;
  // PTX does not say whether it has a sign.
  const whole = BigInt(value);
  const fits = [BigInt.asIntN(8 * size, whole), BigInt.asUintN(8 * size, whole)].includes(whole);
  return fits ? new Uint8Array(BigInt64Array.of(whole).buffer, 0, size) : undefined;
}

/**
 * @param {Device} device
 * @param {Kernel} kernel
 * @param {Argument[]} values
 */
export function packArguments(device, { name, parameters, parameter_size }, values) {
  demand(
    values.length === parameters.length,
    `kernel '${name}' takes ${parameters.length} arguments, and was given ${values.length}`,
  );
  const packed = new Uint8Array(roundUp(parameter_size + 1, 16));
  parameters.forEach((parameter, index) => {
    const encoded = encode(device, parameter, values[index]);
    const type =
      parameter.type === "bytes" ? `a typed array of ${parameter.size} bytes` : parameter.type;
    demand(encoded, `argument ${parameter.name || index} of kernel '${name}' must be ${type}`);
    packed.set(bytesOf(encoded), parameter.offset);
  });
  return packed;
}
