// node test/bench-node.js FOLDER [BACKEND] [REPS]: times `groth16.fullProve` beside a `Prover`, in turn.
// The folder has circuit.wasm, circuit.zkey and input.json. The package verifies every proof.

import fs from "node:fs";

import { Prover, groth16 } from "../dist/node.js";

const [folder, backend = "auto", reps = 21] = process.argv.slice(2);
const [wasm, zkey] = [`${folder}/circuit.wasm`, `${folder}/circuit.zkey`];
const [input, options] = [
  JSON.parse(fs.readFileSync(`${folder}/input.json`)),
  { backend, onWarning() {} },
];

async function time(call) {
  const start = performance.now();
  await call();
  return performance.now() - start;
}

const plain = () => groth16.fullProve(input, wasm, zkey, options);
const first = [];
while (first.length < 6) first.push(await time(plain));

const prover = await Prover.create({ zkey, wasm }, options);
const times = { plain: [], resident: [] };
for (let rep = -4; rep < reps; rep++) {
  times.resident.push(await time(() => prover.fullProve(input)));
  times.plain.push(await time(plain));
}
const [later, resident] = Object.values(times).map(
  (all) => all.slice(4).sort((a, b) => a - b)[reps >> 1],
);
console.log(`${prover.device}; milliseconds`);
console.log(`the first calls: ${first.map((it) => it.toFixed(1)).join(", ")}`);
console.log(
  `later ${later.toFixed(2)}, a Prover ${resident.toFixed(2)}, ratio ${(later / resident).toFixed(3)}`,
);
