// A circomkit project's set-up and tests, for a chain of so many hashes. It prints what each step took.

import assert from "node:assert/strict";

import { Circomkit } from "circomkit";

const circuit = {
  file: "parts/chain",
  template: "Chain",
  params: [Number(process.argv[2])],
  dir: "main",
};
const kit = new Circomkit({ logLevel: "ERROR", verbose: false, inspect: false });
const input = { seed: 1, salt: 2 };

const steps = {
  compile: () => kit.compile("chain", circuit),
  setup: () => kit.setup("chain"),
  contract: () => kit.contract("chain"),
  async "prove and verify"() {
    await kit.witness("chain", "one", input);
    await kit.prove("chain", "one", input);
    assert.ok(await kit.verify("chain", "one"));
  },
  async json() {
    const { json: witness } = await kit.json("wtns", "chain", "one");
    assert.equal((await kit.json("r1cs", "chain")).json.nVars, witness.length);
    assert.equal((await kit.json("zkey", "chain")).json.nVars, witness.length);
  },
  async "witness tester"() {
    const tester = await kit.WitnessTester("chain", { ...circuit, dir: "test" });
    await tester.expectPass(input);
  },
  async "proof tester"() {
    const tester = await kit.ProofTester("chain", "groth16");
    for (let seed = 0; seed < 10; seed++) {
      const { proof, publicSignals } = await tester.prove({ ...input, seed });
      await tester.expectPass(proof, publicSignals);
      await tester.expectFail(proof, ["1"]);
    }
  },
};

const seconds = {};
for (const [name, step] of Object.entries(steps)) {
  const start = performance.now();
  await step();
  seconds[name] = (performance.now() - start) / 1000;
}
console.log(JSON.stringify(seconds));
await globalThis.curve_bn128?.terminate();
