// The native module, which bindings/node builds.

import { createRequire } from "node:module";

import type { Failure, Notice } from "../messages.js";
import type { CallSettings, Settings } from "../settings.js";
import { SnarkjetError } from "../types.js";

/** An absolute path, or the addon's own copy of a file's content. It serves one call. */
export interface NativeFile {
  discard(): void;
}

/** Hears any number of notices, and then how the call ended. */
export type Listener<T> = (reply: Notice | { result: T } | { failure: Failure }) => void;

/** The options that reach the library. */
export type Choices = Omit<Settings, keyof CallSettings | "backend"> & { backend: string };

/** Stops the witnesses that were given it. */
export interface Cancellation {
  cancel(): void;
}

export interface NativeKey {
  load(
    zkey: NativeFile,
    wasm: NativeFile | undefined,
    choices: Choices,
    isOneShot: boolean,
    listener: Listener<string[]>,
  ): void;
  prove(wtns: NativeFile, listener: Listener<string[]>): void;
  fullProve(input: string, cancellation: Cancellation, listener: Listener<string[]>): void;
  verificationKey(listener: Listener<string[]>): void;
  unload(listener: Listener<unknown>): void;
}

interface Addon {
  Cancellation: new () => Cancellation;
  File: new (pathOrContent: string | Uint8Array) => NativeFile;
  Key: new () => NativeKey;
  absolute(path: string): string;
  witness(
    wasm: NativeFile,
    input: string,
    path: string | undefined,
    choices: Choices,
    cancellation: Cancellation,
    listener: Listener<Uint8Array>,
  ): void;
  inputText(file: NativeFile, listener: Listener<string[]>): void;
  verify(
    key: string,
    signals: string,
    proof: string,
    refusesForgeable: boolean,
    listener: Listener<boolean>,
  ): void;
  verificationKey(zkey: NativeFile, listener: Listener<string[]>): void;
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
