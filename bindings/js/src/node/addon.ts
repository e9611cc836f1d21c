// The native module, which bindings/node builds.

import { createRequire } from "node:module";

import type { Failure, Notice } from "../messages.js";
import { type KeyOptions, SnarkjetError } from "../types.js";

/** A path, or a file's content. */
export type File = string | Uint8Array;

/** Hears any number of notices, and then how the call ended. */
export type Listener<T> = (reply: Notice | { result: T } | { failure: Failure }) => void;

/** The options that reach the library. */
export type Choices = Omit<KeyOptions, "backend"> & { backend: string };

export interface NativeKey {
  load(
    zkey: File,
    wasm: File | undefined,
    choices: Choices,
    isOneShot: boolean,
    listener: Listener<string[]>,
  ): void;
  prove(wtns: File, listener: Listener<string[]>): void;
  fullProve(input: string, listener: Listener<string[]>): void;
  unload(listener: Listener<unknown>): void;
}

interface Addon {
  Key: new () => NativeKey;
  witness(
    wasm: File,
    input: string,
    path: string | undefined,
    choices: Choices,
    listener: Listener<Uint8Array>,
  ): void;
  verify(key: string, signals: string, proof: string, listener: Listener<boolean>): void;
  verificationKey(zkey: File, listener: Listener<string[]>): void;
  calldata(proof: string, signals: string, listener: Listener<string[]>): void;
}

let loaded: Addon | undefined;

/** It is loaded when first needed, so that a page rendered on a server can import the package. */
export function addon(): Addon {
  const system = `${process.platform}-${process.arch}`;
  try {
    return (loaded ??= createRequire(import.meta.url)(`../../native/${system}.node`) as Addon);
  } catch (error) {
    const [cause] = (error as Error).message.split("\n");
    throw new SnarkjetError(
      "Unavailable",
      `snarkjet's addon for ${system} cannot be loaded: ${cause}`,
    );
  }
}
