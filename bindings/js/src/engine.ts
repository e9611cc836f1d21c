// What the package needs of a browser or of Node. package.json says which one `#engine` is.

import type { CallSettings, Settings } from "./settings.js";
import type { Backend, SnarkjetError, Source } from "./types.js";

/** A file as it was at the call: a copy of its bytes, or its absolute path or URL. */
export interface TakenFile {
  /** Wipes and frees the copy, unless it has been handed to the library. */
  discard(): void;
}

export interface KeyFiles<File> {
  zkey: File;
  wasm?: File;
}

/** A proving key on a device. Proving gives the texts of a proof.json and a public.json. */
export interface Key<File> {
  readonly backend: Backend;
  readonly device: string;
  readonly weakness?: string;
  fullProve(input: string, settings: CallSettings): Promise<string[]>;
  prove(witness: File, settings: CallSettings): Promise<string[]>;
  verificationKey(settings: CallSettings): Promise<string>;
  unload(): Promise<void>;
}

/** No argument that an engine keeps is the caller's to change. JSON crosses as text. */
export interface Engine<File extends TakenFile> {
  /** `what` names the file in errors. */
  take(source: Source, what: string): File;
  load(files: KeyFiles<File>, isOneShot: boolean, settings: Settings): Promise<Key<File>>;
  /** The wtns file, which is also saved at `path` if there is one. */
  witness(
    wasm: File,
    input: string,
    path: string | undefined,
    settings: Settings,
  ): Promise<Uint8Array>;
  inputText(file: File, settings: CallSettings): Promise<string>;
  verify(
    key: string,
    signals: string,
    proof: string,
    refusesForgeable: boolean,
    settings: CallSettings,
  ): Promise<boolean>;
  verificationKey(zkey: File, settings: CallSettings): Promise<string>;
  calldata(proof: string, signals: string): Promise<string>;
  /** Fails the calls in progress with `error`. */
  terminate(error: SnarkjetError): void;
}
