const assert = require("node:assert/strict");
const fs = require("node:fs");

const { CircuitZKit, Groth16Implementer } = require("@solarity/zkit");

const names = {
  "circuit.wasm": "Invoice_js/Invoice.wasm",
  "circuit_final.zkey": "Invoice.groth16.zkey",
  "verification_key.json": "Invoice.groth16.vkey.json",
};
for (const [from, to] of Object.entries(names))
  fs.cpSync(`public/example/${from}`, `invoice/${to}`);

async function main() {
  const config = {
    circuitName: "Invoice",
    circuitArtifactsPath: "invoice",
    verifierDirPath: "invoice",
  };
  const circuit = new CircuitZKit(config, new Groth16Implementer());
  const input = require("./public/example/input.json");
  assert.deepEqual((await circuit.calculateWitness(input)).slice(0, 3), [1n, 72n, 12n]);
  const proof = await circuit.generateProof(input);
  assert.deepEqual((await circuit.generateCalldata(proof)).publicSignals.map(BigInt), [72n, 12n]);
  assert.equal(await circuit.verifyProof({ ...proof, publicSignals: ["73", "12"] }), false);
  await circuit.createVerifier("sol");
  if (await circuit.verifyProof(proof)) console.log("verified");
}

main();
