/** The manifest, which docs/web.md describes, and what the two back ends have in common. */
import type { BackendName, TextureDescription } from "./api.js";

export interface Parameter {
  name: string;
  type: "i8" | "i16" | "i32" | "i64" | "f32" | "f64" | "bytes";
  offset: number;
  size: number;
}

export interface Binding {
  binding: number;
  holds: string;
  offset?: number;
}

export interface Shader {
  file: string;
  entry: string;
  bindings: Binding[];
  variables: number[];
  workgroup_bytes: number;
  workgroup_bytes_per_thread: number;
}

export interface WasmFile {
  file: string;
  block?: number[];
  row_multiple?: number;
  thread_multiple?: number;
}

export interface Kernel {
  name: string;
  symbol: string;
  parameters: Parameter[];
  parameter_size: number;
  max_threads: number;
  first_variable: number;
  shared_size: number;
  allocates: boolean;
  wgsl?: Shader[];
  wasm?: WasmFile[];
  refused?: Record<string, string>;
}

export interface Variable {
  name: string;
  space: "global" | "constant";
  size: number;
  alignment: number;
  contents: string;
  references: { offset: number; variable: number }[];
}

export interface Manifest {
  format: number;
  kernels: Kernel[];
  variables: Variable[];
}

/** Addresses are the low words of pointers. */
export interface Range {
  address: number;
  size: number;
}

export interface Launch {
  kernel: Kernel;
  /** What the kernel's files are relative to. */
  base: URL;
  grid: number[];
  block: number[];
  sharedMemory: number;
  number: number;
  parameters: Uint8Array<ArrayBuffer>;
  /** The addresses of all the manifest's variables. */
  variables: number[];
  constants: Range;
  pool: Range;
  workspace: number;
}

/** A device makes one call at a time. */
export interface Backend {
  readonly name: BackendName;
  readonly threads: number;
  /** The high word of every pointer. */
  readonly space: number;
  /** The memory holds zeros. */
  allocate(size: number): Promise<number>;
  free(address: number): void;
  write(address: number, bytes: Uint8Array): Promise<void>;
  read(address: number, bytes: Uint8Array): Promise<void>;
  copy(target: number, source: Range): Promise<void>;
  /** Offers a texture's new texels to hardware that can sample them. `free` takes it back. */
  mirrorTexture?(handle: number, description: TextureDescription, texels: Uint8Array): void;
  /** The next call may come before the kernel has `ended`. */
  launch(launch: Launch): Promise<{ ended?: Promise<void> }>;
  close(): Promise<void>;
}
