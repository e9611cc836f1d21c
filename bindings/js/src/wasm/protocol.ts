// What the package and its workers say to each other.

import type { Outcome } from "../engine.js";
import type { Failure } from "../messages.js";

/** One end of a channel to a worker: a browser's `Worker` or its scope, or Node's equivalents. */
export interface Port {
  post(message: unknown, transfer?: ArrayBuffer[]): void;
  listen(onMessage: (message: any) => void): void;
}

/** The other thread's owner also hears if it fails, and can end it. */
export interface Thread extends Port {
  onFailure(listener: (cause: string) => void): void;
  /** Whether it keeps Node alive. */
  hold?(isHeld: boolean): void;
  terminate(): void;
}

/** The module with WebGPU has one thread, since wgpu cannot be built for shared memory. */
export type ModuleName = "webgpu" | "threads";

/** The first message to a worker: to serve calls, or to be one of another worker's threads. */
export type Role = {
  /** The broadcast channel on which a thread reports a trap. */
  alarm: string;
} & (
  | { threads: number; /** Its URL, or its bytes. */ wasm: string | Uint8Array }
  | { module: WebAssembly.Module; memory: WebAssembly.Memory }
);

/** What a worker can do. JSON crosses as text, and a handle names what a `load` has loaded. */
export interface Calls {
  load(
    zkey: Uint8Array | undefined,
    wasm: Uint8Array | undefined,
    choices: string,
  ): { handle: number; placement: string };
  prepare(handle: number): void;
  /** Takes a wtns file, or an input for the circuit that was loaded with the key. */
  prove(handle: number, witnessOrInput: Uint8Array | string): string;
  witness(handle: number, input: string): Uint8Array;
  verificationKey(handle: number): string;
  unload(handle: number): void;
  step(request: string, inputs: Uint8Array[], outputs: number): Outcome;
}

export interface Request {
  id: number;
  call: keyof Calls;
  parameters: unknown[];
  /** A circuit may log millions of lines, which would keep the page busy for nothing. */
  wantsLog: boolean;
}

export interface WorkerFailure extends Failure {
  /** Whether the module has trapped, and must not be used again. */
  isFatal?: boolean;
}

export type Reply = { id: number } & (
  { notice: string } | { result: unknown } | { failure: WorkerFailure }
);

/** The buffers among `values`, or in lists among them. */
export function buffersOf(values: unknown[]): ArrayBuffer[] {
  return values
    .flat()
    .flatMap((value) => (ArrayBuffer.isView(value) ? [value.buffer as ArrayBuffer] : []));
}
