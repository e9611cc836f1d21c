// node test/bench.js FOLDER [BACKEND] [REPS]: times snarkjet and snarkjs in one Chromium, in turn.
// The folder has circuit.wasm, circuit.zkey and input.json. Each side verifies the other's proofs.

import fs from "node:fs";
import path from "node:path";

import { PACKAGE, launch, open, project, serve } from "./site.js";

const [folder, backend = "wasm", reps = 3] = process.argv.slice(2);
const root = await project();
const folders = {
  "/": path.join(root, "dist"),
  "/circuit/": path.resolve(folder),
  "/snarkjs/": path.join(PACKAGE, "node_modules/snarkjs/build"),
};
const browser = await launch();
const page = await open(browser, await serve(folders, { isolated: true }));
await page.addScriptTag({ url: "/snarkjs/snarkjs.min.js" });

const results = await page.evaluate(
  async ({ backend, reps }) => {
    const bytes = async (name) =>
      new Uint8Array(await (await fetch(`/circuit/${name}`)).arrayBuffer());
    const [wasm, zkey] = await Promise.all(["circuit.wasm", "circuit.zkey"].map(bytes));
    const input = await (await fetch("/circuit/input.json")).json();
    const key = await snarkjet.zKey.exportVerificationKey(zkey);
    const witness = await snarkjet.wtns.calculate(input, wasm);
    const options = { backend, onWarning() {} };
    const cases = [
      ["prove, snarkjet", snarkjs, () => snarkjet.groth16.prove(zkey, witness, options)],
      ["prove, snarkjs", snarkjet, () => snarkjs.groth16.prove(zkey, witness)],
      [
        "fullProve, snarkjet",
        snarkjs,
        () => snarkjet.groth16.fullProve(input, wasm, zkey, options),
      ],
      ["fullProve, snarkjs", snarkjet, () => snarkjs.groth16.fullProve(input, wasm, zkey)],
    ];
    const times = Object.fromEntries(cases.map(([name]) => [name, []]));
    for (let rep = 0; rep < reps; rep++) {
      for (const [name, judge, prove] of cases) {
        const start = performance.now();
        const { proof, publicSignals } = await prove();
        times[name].push(Math.round(performance.now() - start));
        if (!(await judge.groth16.verify(key, publicSignals, proof)))
          throw new Error(`${name} is wrong`);
      }
    }
    return { cores: navigator.hardwareConcurrency, times };
  },
  { backend, reps },
);

console.log(`Chromium ${browser.version()}, ${results.cores} cores, ${backend}; milliseconds`);
for (const [name, times] of Object.entries(results.times)) {
  const median = times.toSorted((a, b) => a - b)[times.length >> 1];
  console.log(`${name.padEnd(22)} median ${String(median).padStart(6)} of ${times.join(", ")}`);
}
await browser.close();
fs.rmSync(root, { recursive: true });
