// The browser's WebGPU modules on Dawn, which takes the adapter that Vulkan, Metal or DirectX gives.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import * as snarkjs from "snarkjs";

import { proverOnDawn, snarkjet } from "./dawn-page.js";
import { ballots } from "./signals.js";

const INPUT = { weight: [1, 2, 3, 4], credits: [1, 4, 9, 16] };
const OPTIONS = { allowForgeableKey: true, onWarning() {} };

after(async () => {
  snarkjet.terminate();
  await globalThis.curve_bn128?.terminate();
  await globalThis.curve_bls12381?.terminate();
});

async function ballotsWithKey(curve, protocol) {
  const { curves, powersOfTau, zKey, [protocol]: api } = snarkjet;
  const [wasm, r1cs] = ballots(curve).map((list) => Uint8Array.from(list));
  const [empty, contributed, ptau, zkey] = [0, 1, 2, 3].map(() => ({ type: "mem" }));
  const power = protocol === "fflonk" ? 8 : 6;
  await powersOfTau.newAccumulator(await curves.getCurveFromName(curve), power, empty);
  await powersOfTau.contribute(empty, contributed, "Ada", "a");
  await powersOfTau.preparePhase2(contributed, ptau);
  await (protocol === "groth16" ? zKey.newZKey : api.setup)(r1cs, ptau, zkey, OPTIONS);
  return { wasm, zkey };
}

for (const [curve, protocol, constantWork] of [
  ["bn128", "groth16", false],
  ["bn128", "groth16", true],
  ["bn128", "plonk", false],
  ["bn128", "fflonk", false],
  ["bls12381", "groth16", false],
  ["bls12381", "plonk", false],
]) {
  const work = constantWork ? " of constant work" : "";
  test(`snarkjs accepts ${protocol} proofs${work} on ${curve} from Dawn`, async (context) => {
    const files = await ballotsWithKey(curve, protocol);
    const key = await snarkjs.zKey.exportVerificationKey(files.zkey);
    const witness = await snarkjet.wtns.calculate(INPUT, files.wasm);
    const prover = await proverOnDawn(files, { ...OPTIONS, constantWork });
    context.diagnostic(prover.device);
    for (const made of [await prover.fullProve(INPUT), await prover.prove(witness)]) {
      assert.ok(await snarkjs[protocol].verify(key, made.publicSignals, made.proof));
    }
    await prover.dispose();
  });
}
