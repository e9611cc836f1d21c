// Proving and verifying.

import { withFiles } from "../files.js";
import { inputJson, keyJson, proofJson, signalsJson } from "../json.js";
import { explainRefusal, isProduction } from "../production.js";
import { withLoaded } from "../residents.js";
import { settingsOf } from "../settings.js";
import { inspect, run } from "../steps.js";
import type {
  Groth16Proof,
  Input,
  Options,
  OptionsOrLogger,
  ProofAndSignals,
  Source,
  VerifyOptions,
} from "../types.js";

type Signals = readonly (string | number | bigint)[];
/** snarkjs's `singleThread` and `memorySize`, which there is no need for. */
type Tuning = unknown[];

export const groth16 = {
  /** Calculates the witness of `input`, and proves it. The proof has been verified. */
  async fullProve(
    input: Input,
    wasm: Source,
    zkey: Source,
    options?: OptionsOrLogger<Options>,
    ..._tuning: Tuning
  ): Promise<ProofAndSignals> {
    const [text, settings] = [inputJson(input), settingsOf(options)];
    return withLoaded({ zkey, wasm }, settings, (key) => key.fullProve(text, settings));
  },

  /** Proves a wtns file. The proof has been verified. */
  async prove(
    zkey: Source,
    witness: Source,
    options?: OptionsOrLogger<Options>,
    ..._tuning: Tuning
  ): Promise<ProofAndSignals> {
    const settings = settingsOf(options);
    return withFiles({ "the witness": witness }, ([file]) =>
      withLoaded({ zkey }, settings, (key) => key.prove(file, settings)),
    );
  },

  /**
   * Whether `proof` holds for exactly these signals. A malformed `VerificationKey` is an error, and
   * so is a forgeable one when `NODE_ENV` is `production`.
   */
  async verify(
    verificationKey: any,
    publicSignals: Signals,
    groth16Proof: Groth16Proof,
    options?: OptionsOrLogger<VerifyOptions>,
  ): Promise<boolean> {
    const [key, signals, proof] = [
      keyJson(verificationKey),
      signalsJson(publicSignals),
      proofJson(groth16Proof),
    ];
    const settings = settingsOf(options);
    settings.allowForgeableKey ||= !isProduction();
    const verifying = run({ inspection: { verify: { key, signals, proof } } }, [], settings);
    return JSON.parse((await verifying.catch(explainRefusal)).json);
  },

  /** The arguments of a Solidity verifier's `verifyProof`. */
  async exportSolidityCallData(proof: Groth16Proof, signals: Signals): Promise<string> {
    return inspect(
      { calldata: { proof: proofJson(proof), signals: signalsJson(signals) } },
      {},
      null,
    );
  },
};
