// Groth16 for circom circuits, with the call shapes of snarkjs. All work is done on other threads.

import { engine } from "#engine";

import { ONE_SHOT, Prover } from "./prover.js";
import { inputJson, toJson } from "./sources.js";
import type {
  Files,
  Groth16Proof,
  Input,
  Logger,
  MemoryFile,
  Options,
  ProofAndSignals,
  Source,
  VerificationKey,
} from "./types.js";

export { Prover } from "./prover.js";
export * from "./types.js";

type Signals = readonly (string | number | bigint)[];

function optionsOf(given: Options | Logger | undefined): Options {
  const logger = given as Logger | undefined;
  return logger?.warn ? { onWarning: (text) => logger.warn?.(text) } : { ...(given as Options) };
}

async function proveOnce(
  files: Files,
  given: Options | Logger | undefined,
  prove: (prover: Prover) => Promise<ProofAndSignals>,
): Promise<ProofAndSignals> {
  const options = { ...optionsOf(given), [ONE_SHOT]: true };
  const prover = await Prover.create(files, options);
  return prove(prover).finally(() => prover.dispose());
}

export const groth16 = {
  /** Calculates the witness of `input`, and proves it. The proof has been verified. */
  fullProve(
    input: Input,
    wasm: Source,
    zkey: Source,
    options?: Options | Logger,
  ): Promise<ProofAndSignals> {
    return proveOnce({ zkey, wasm }, options, (prover) => prover.fullProve(input));
  },

  /** Proves a wtns file. The proof has been verified. */
  prove(zkey: Source, witness: Source, options?: Options | Logger): Promise<ProofAndSignals> {
    return proveOnce({ zkey }, options, (prover) => prover.prove(witness));
  },

  /** Whether `proof` holds for exactly these signals. A key that is not sound is an error. */
  async verify(key: VerificationKey, signals: Signals, proof: Groth16Proof): Promise<boolean> {
    return engine.verify(toJson(key), toJson(signals), toJson(proof));
  },

  /** The arguments of a Solidity verifier's `verifyProof`. */
  async exportSolidityCallData(proof: Groth16Proof, signals: Signals): Promise<string> {
    return engine.calldata(toJson(proof), toJson(signals));
  },
};

export const wtns = {
  /** The wtns file for `input`. It is also put in `out`, which in Node may be a path. */
  async calculate(
    input: Input,
    wasm: Source,
    out?: MemoryFile | string,
    options: Options = {},
  ): Promise<Uint8Array> {
    const path = typeof out === "string" ? out : undefined;
    const witness = await engine.witness(wasm, inputJson(input), path, options);
    if (out && typeof out !== "string") out.data = witness;
    return witness;
  },
};

export const zKey = {
  /** The verifier's part of a proving key. */
  async exportVerificationKey(zkey: Source, options?: Options | Logger): Promise<VerificationKey> {
    return JSON.parse(await engine.verificationKey(zkey, optionsOf(options)));
  },
};

/** Ends all work and frees all memory. Provers stop working; a later call starts afresh. */
export function terminate(): void {
  engine.terminate();
}
