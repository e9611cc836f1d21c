// What the package needs of a browser or of Node. package.json says which one `#engine` is.

import type { Backend, Files, Options, Source } from "./types.js";

/** A proving key on a device. Proving gives the texts of a proof.json and a public.json. */
export interface Key {
  readonly backend: Backend;
  readonly device: string;
  fullProve(input: string, options: Options): Promise<string[]>;
  prove(witness: Source, options: Options): Promise<string[]>;
  unload(): Promise<void>;
}

/** JSON crosses as text. */
export interface Engine {
  load(files: Files, isOneShot: boolean, options: Options): Promise<Key>;
  /** The wtns file, which is also saved at `path` if there is one. */
  witness(
    wasm: Source,
    input: string,
    path: string | undefined,
    options: Options,
  ): Promise<Uint8Array>;
  verify(key: string, signals: string, proof: string): Promise<boolean>;
  verificationKey(zkey: Source, options: Options): Promise<string>;
  calldata(proof: string, signals: string): Promise<string>;
  terminate(): void;
}
