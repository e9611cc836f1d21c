// Groth16 for circom circuits, with the call shapes of snarkjs. All work is done on other threads.
//
// Every function takes its arguments before its first `await`, so a caller may reuse them at once.

import { engine } from "#engine";

import { inputJson, keyJson, proofJson, signalsJson } from "./json.js";
import { explainRefusal, refusesForgeable } from "./production.js";
import { type LoadedKey, load, parseProof, withFile } from "./proving.js";
import { type Settings, abortCalls, settingsOf } from "./settings.js";
import type {
  CallOptions,
  Files,
  Groth16Proof,
  Input,
  Logger,
  MemoryFile,
  Options,
  ProofAndSignals,
  Source,
  VerificationKey,
  VerifyOptions,
} from "./types.js";
import { SnarkjetError } from "./types.js";

export { Prover } from "./prover.js";
export * from "./types.js";

type Signals = readonly (string | number | bigint)[];

async function proveOnce(
  files: Files,
  settings: Settings,
  prove: (key: LoadedKey) => Promise<string[]>,
): Promise<ProofAndSignals> {
  const key = await load(files, true, settings);
  return parseProof(await prove(key).finally(() => key.unload()));
}

export const groth16 = {
  /** Calculates the witness of `input`, and proves it. The proof has been verified. */
  async fullProve(
    input: Input,
    wasm: Source,
    zkey: Source,
    options?: Options | Logger,
  ): Promise<ProofAndSignals> {
    const [text, settings] = [inputJson(input), settingsOf(options)];
    if (wasm === undefined) throw new SnarkjetError("Input", "the circuit's wasm is missing");
    return proveOnce({ zkey, wasm }, settings, (key) => key.fullProve(text, settings));
  },

  /** Proves a wtns file. The proof has been verified. */
  async prove(zkey: Source, witness: Source, options?: Options | Logger): Promise<ProofAndSignals> {
    const settings = settingsOf(options);
    return withFile(witness, "the witness", (file) =>
      proveOnce({ zkey }, settings, (key) => key.prove(file, settings)),
    );
  },

  /**
   * Whether `proof` holds for exactly these signals. A malformed key is an error, and so is a
   * forgeable one when `NODE_ENV` is `production`.
   */
  async verify(
    key: VerificationKey,
    signals: Signals,
    proof: Groth16Proof,
    options?: VerifyOptions | Logger,
  ): Promise<boolean> {
    const texts = [keyJson(key), signalsJson(signals), proofJson(proof)] as const;
    return engine
      .verify(...texts, refusesForgeable(options), settingsOf(options))
      .catch(explainRefusal);
  },

  /** The arguments of a Solidity verifier's `verifyProof`. */
  async exportSolidityCallData(proof: Groth16Proof, signals: Signals): Promise<string> {
    return engine.calldata(proofJson(proof), signalsJson(signals));
  },
};

export const wtns = {
  /** The wtns file for `input`. It is also put in `out`, which in Node may be a path. */
  async calculate(
    input: Input,
    wasm: Source,
    out?: MemoryFile | string,
    options?: Options | Logger,
  ): Promise<Uint8Array> {
    const [text, settings] = [inputJson(input), settingsOf(options)];
    const path = typeof out === "string" ? out : undefined;
    const witness = await withFile(wasm, "the circuit", (file) =>
      engine.witness(file, text, path, settings),
    );
    if (out && typeof out !== "string") out.data = witness;
    return witness;
  },
};

export const zKey = {
  /** The verifier's part of a proving key. */
  async exportVerificationKey(zkey: Source, options?: Options | Logger): Promise<VerificationKey> {
    const settings = settingsOf(options);
    return JSON.parse(
      await withFile(zkey, "the proving key", (file) => engine.verificationKey(file, settings)),
    );
  },
};

/** The text of an input.json, which may be UTF-8, or UTF-16 with a byte order mark. */
export async function readInput(source: Source, options?: CallOptions): Promise<string> {
  const settings = settingsOf(options);
  return withFile(source, "the input", (file) => engine.inputText(file, settings));
}

/** Ends all work and frees all memory. Provers stop working; a later call starts afresh. */
export function terminate(): void {
  engine.terminate(abortCalls());
}
