/**
 * Runs the kernels that `crosswarp translate --to web` writes.
 *
 * A device does its operations in the order of the calls, whether or not each is awaited. Leave an
 * array alone until the promise of the call that was given it has settled.
 */

export type BackendName = "webgpu" | "wasm";

export interface OpenOptions {
  /** By default it is WebGPU if there is an adapter, and else WebAssembly. */
  backend?: BackendName;
  /** What to use in the place of `navigator.gpu`, such as Dawn's `create([])` in Node. */
  gpu?: object;
  /** For WebAssembly: the most threads to use. By default, one for each core. */
  threads?: number;
  /** Takes the text of kernels' `printf`. By default it goes to stdout or the console. */
  print?: (text: string) => void;
}

export function open(options?: OpenOptions): Promise<Device>;

export interface Device {
  readonly backend: BackendName;
  /** How many threads WebAssembly runs on. It is 1 unless the page is cross-origin isolated. */
  readonly threads: number;
  /** Takes the URL of a manifest, or in Node its path. */
  load(manifest: string | URL): Promise<Module>;
  /** That many bytes of zeros, or a copy of the array. */
  allocate(contents: number | ArrayBufferView): Promise<DeviceMemory>;
  createTexture(description: TextureDescription, texels: ArrayBufferView): Promise<Texture>;
  /** Waits for the work in hand, and then releases everything. */
  close(): Promise<void>;
}

/** An allocation, a variable, or a part of one. */
export interface DeviceMemory {
  readonly size: number;
  /** The pointer, to put in a structure or in other memory. */
  readonly address: bigint;
  /** The part from that byte on. */
  at(offset: number, size?: number): DeviceMemory;
  /** Copies the array to the start. */
  write(source: ArrayBufferView): Promise<void>;
  /** Fills the array from the start, and returns it. */
  read<T extends ArrayBufferView>(target: T): Promise<T>;
  /** Copies all of `source` to the start. */
  copyFrom(source: DeviceMemory): Promise<void>;
  free(): Promise<void>;
}

export type ChannelType =
  | "8unorm"
  | "8snorm"
  | "8uint"
  | "8sint"
  | "16uint"
  | "16sint"
  | "16float"
  | "32uint"
  | "32sint"
  | "32float";

export interface TextureDescription {
  /** One to three numbers. */
  size: readonly number[];
  format: `${"r" | "rg" | "rgba"}${ChannelType}`;
  /** "nearest" by default. */
  filter?: "nearest" | "linear";
  /** "clamp" by default. As in CUDA, "wrap" and "mirror" need normalized coordinates. */
  addressMode?: "wrap" | "clamp" | "mirror" | "border";
  normalizedCoordinates?: boolean;
}

/** An argument for a `cudaTextureObject_t`. */
export interface Texture {
  /** Replaces all the texels. Rows have no padding. */
  write(texels: ArrayBufferView): Promise<void>;
  free(): Promise<void>;
}

export interface LaunchShape {
  grid: number | readonly number[];
  block: number | readonly number[];
  /** Bytes of dynamic shared memory. */
  sharedMemory?: number;
  /** Lets the kernel synchronise the whole grid. */
  cooperative?: boolean;
}

/** A structure is passed as its bytes, and `null` is the null pointer. */
export type Argument = number | bigint | boolean | null | DeviceMemory | Texture | ArrayBufferView;

export interface Module {
  /** The kernels' names, such as "saxpy" or "image::blur<float>". */
  readonly kernels: readonly string[];
  /** Settles when the kernel has ended. Overloads go by their mangled symbols. */
  launch(kernel: string, shape: LaunchShape, ...args: Argument[]): Promise<void>;
  /** A `__device__` or `__constant__` variable. */
  variable(name: string): DeviceMemory;
}

export type ErrorCode =
  | "unavailable"
  | "load"
  | "invalid-argument"
  | "refused"
  | "limit"
  | "out-of-memory"
  | "assertion"
  | "fault"
  | "device-lost";

export class CrosswarpError extends Error {
  readonly code: ErrorCode;
}
