// What `Prover` and the functions that prove once have in common.

import { engine } from "#engine";

import type { Key, KeyFiles } from "./engine.js";
import type { Settings } from "./settings.js";
import type { Files, ProofAndSignals, Source } from "./types.js";

type File = ReturnType<typeof engine.take>;
export type LoadedKey = Key<File>;

/** Takes the files at once, and loads them. */
export async function load(
  { zkey, wasm }: Files,
  isOneShot: boolean,
  settings: Settings,
): Promise<LoadedKey> {
  const files: KeyFiles<File> = {
    wasm: wasm === undefined ? undefined : engine.take(wasm, "the circuit"),
    zkey: engine.take(zkey, "the proving key"),
  };
  try {
    return await engine.load(files, isOneShot, settings);
  } catch (error) {
    files.zkey.discard();
    files.wasm?.discard();
    throw error;
  }
}

/** Takes `source` at once, and lends it to `use`. */
export async function withFile<T>(
  source: Source,
  what: string,
  use: (file: File) => Promise<T>,
): Promise<T> {
  const file = engine.take(source, what);
  try {
    return await use(file);
  } finally {
    file.discard();
  }
}

export function parseProof([proof, signals]: string[]): ProofAndSignals {
  return { proof: JSON.parse(proof), publicSignals: JSON.parse(signals) };
}
