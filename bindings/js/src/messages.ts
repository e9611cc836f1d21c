// What the page and a worker say to each other.

import type { ErrorKind, Progress } from "./types.js";

/** The first message to a worker: to serve calls, or to be one of another worker's threads. */
export type Role = {
  /** The broadcast channel on which a thread reports a trap. */
  alarm: string;
} & ({ threads: number } | { module: WebAssembly.Module; memory: WebAssembly.Memory });

/** How a key is loaded. */
export interface Choices {
  onGpu: boolean;
  isOneShot: boolean;
  constantWork: boolean;
  verificationKey?: string;
}

export interface Loaded {
  /** Names the key in later calls. */
  handle: number;
  device: string;
  weakness?: string;
}

/** What a worker can do. JSON crosses as text. */
export interface Calls {
  load(zkey: Uint8Array, wasm: Uint8Array | undefined, choices: Choices): Loaded;
  /** Takes a wtns file, or an input for the circuit that was loaded with the key. */
  prove(handle: number, witnessOrInput: Uint8Array | string): string[];
  verificationKeyOf(handle: number): string;
  unload(handle: number): void;
  witness(wasm: Uint8Array, input: string): Uint8Array;
  inputText(file: Uint8Array): string;
  verify(key: string, signals: string, proof: string, refusesForgeable: boolean): boolean;
  verificationKey(zkey: Uint8Array): string;
  calldata(proof: string, signals: string): string;
}

export interface Request {
  id: number;
  call: keyof Calls;
  parameters: unknown[];
  /** A circuit may log millions of lines, which would keep the page busy for nothing. */
  wantsLog: boolean;
}

export interface Failure {
  kind: ErrorKind;
  message: string;
  isGpuFault: boolean;
  /** Whether the module has trapped, and must not be used again. */
  isFatal: boolean;
}

export interface Warning {
  warning: string;
  /** The JSON of the forgeable verification key that it is about, if it comes from a worker. */
  key?: string;
}

export type Notice = { progress: Progress } | { log: string } | Warning;

export type Reply = { id: number } & (Notice | { result: unknown } | { failure: Failure });
