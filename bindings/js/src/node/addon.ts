// The native module, which bindings/node builds.

import { createRequire } from "node:module";
import { join } from "node:path";

import { platform } from "./platform.js";

/** An absolute path, or bytes, which it copies before it returns. */
export type File = string | Uint8Array;

/** Hears any number of notices, and then how the call ended. Each text is JSON. */
export type Listener = (reply: {
  notice?: string;
  failure?: string;
  json?: string;
  files: Uint8Array[];
}) => void;

/** Stops the witnesses and the steps that were given it. */
export interface Cancellation {
  cancel(): void;
}

export interface Slot {
  load(zkey: File | undefined, wasm: File | undefined, choices: string, listener: Listener): void;
  prepare(listener: Listener): void;
  prove(wtns: File, listener: Listener): void;
  fullProve(input: string, cancellation: Cancellation, listener: Listener): void;
  witness(input: string, cancellation: Cancellation, listener: Listener): void;
  verificationKey(listener: Listener): void;
  unload(listener: Listener): void;
}

export interface Addon {
  Cancellation: new () => Cancellation;
  Slot: new () => Slot;
  step(
    request: string,
    inputs: File[],
    paths: (string | null)[],
    cancellation: Cancellation,
    listener: Listener,
  ): void;
  save(path: string, wtns: Uint8Array, inputs: string[], listener: Listener): void;
  commandLine(words: string[]): number;
}

/**
 * Where to look for files and packages from. A bundler for servers moves this script, and the
 * project's own folder then still leads to them.
 */
export function origins(): string[] {
  return [__filename, join(process.cwd(), "index.js")];
}

/** The addon in this package, or else in the optional one for this system, or why there is none. */
export function loadAddon(): Addon | string {
  const system = platform();
  const names = [
    `../native/snarkjet.${system}.node`,
    `snarkjet-${system}`,
    ...["snarkjet", "snarkjs"].map(
      (name) => `./node_modules/${name}/native/snarkjet.${system}.node`,
    ),
  ];
  let cause = `the package snarkjet-${system} is not installed`;
  for (const origin of origins()) {
    for (const name of names) {
      try {
        // Called like this, it is no concern of bundlers.
        return Reflect.apply(Reflect.apply(createRequire, undefined, [origin]), undefined, [name]);
      } catch (error) {
        const { code, message } = error as NodeJS.ErrnoException;
        if (code !== "MODULE_NOT_FOUND") cause = message.split("\n")[0];
      }
    }
  }
  return `snarkjet's addon for ${system} cannot be loaded: ${cause}`;
}
