// node test/bench-dawn.js FOLDER [REPS] [KEY]: times a `Prover` of the browser's build on Dawn.
// The folder has circuit.wasm, input.json, witness.wtns if that is not to be calculated, and the
// key, which is circuit.zkey by default and chooses the protocol. snarkjs verifies every proof.

import fs from "node:fs";
import path from "node:path";

import * as snarkjs from "snarkjs";

import { proverOnDawn, snarkjet } from "./dawn-page.js";

const [folder, reps = 5, keyName = "circuit.zkey"] = process.argv.slice(2);
const read = (name) => fs.readFileSync(path.join(folder, name));
const [wasm, zkey, input] = [read("circuit.wasm"), read(keyName), JSON.parse(read("input.json"))];
const witness = fs.existsSync(path.join(folder, "witness.wtns"))
  ? read("witness.wtns")
  : await snarkjet.wtns.calculate(input, wasm);
const key = await snarkjs.zKey.exportVerificationKey(zkey);

const loading = performance.now();
const prover = await proverOnDawn({ zkey, wasm }, { onWarning() {} });
console.log(`Dawn in Node ${process.versions.node}, ${prover.device}; milliseconds`);
console.log(`load       ${Math.round(performance.now() - loading)}`);

async function time(prove) {
  const start = performance.now();
  const { proof, publicSignals } = await prove();
  const elapsed = Math.round(performance.now() - start);
  if (!(await snarkjs[key.protocol].verify(key, publicSignals, proof))) {
    throw new Error("a proof is wrong");
  }
  return elapsed;
}

for (const [name, prove] of [
  ["prove", () => prover.prove(witness)],
  ["fullProve", () => prover.fullProve(input)],
]) {
  const [first, times] = [await time(prove), []];
  while (times.length < reps) times.push(await time(prove));
  const median = times.toSorted((a, b) => a - b)[times.length >> 1];
  console.log(`${name.padEnd(10)} first ${first}, then median ${median} of ${times.join(", ")}`);
}

await prover.dispose();
snarkjet.terminate();
await globalThis[`curve_${key.curve}`]?.terminate();
