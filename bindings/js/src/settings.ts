// A call's options as they were when it was made.

import { keyJson } from "./json.js";
import {
  type CallOptions,
  type KeyOptions,
  type Logger,
  type Options,
  SnarkjetError,
} from "./types.js";

export interface CallSettings extends CallOptions {
  /** Aborted by the next `terminate`, with the error that the call then fails with. */
  terminated?: AbortSignal;
}

export interface Settings extends CallSettings, Omit<KeyOptions, "verificationKey"> {
  /** As JSON text. */
  verificationKey?: string;
}

let lifetime = new AbortController();

/** Reads each option once. snarkjs's logger stands for `onWarning`. */
export function settingsOf(given: Options | Logger | undefined): Settings {
  const options: Options & Logger = given ?? {};
  const { backend, constantWork, witnessTimeLimit, witnessMemoryLimit, verificationKey } = options;
  const { onProgress, onLog, onWarning = options.warn?.bind(options) } = options;
  return {
    backend,
    constantWork,
    witnessTimeLimit,
    witnessMemoryLimit,
    verificationKey: verificationKey === undefined ? undefined : keyJson(verificationKey),
    onProgress,
    onLog,
    onWarning,
    terminated: lifetime.signal,
  };
}

/** Keeps the calls made so far from going on, and gives the error that they fail with. */
export function abortCalls(): SnarkjetError {
  const error = new SnarkjetError("Unavailable", "it was terminated");
  lifetime.abort(error);
  lifetime = new AbortController();
  return error;
}
