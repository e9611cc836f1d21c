// scripts/offline node test/bench-circomkit.js: times test/project's circomkit run on both packages.
// It needs `scripts/tools npm project`. The run verifies its proofs.

import fs from "node:fs";

import { Project } from "./moved.js";

const [HASHES, POWER] = [16, 14];
const [theirs, ours] = [await Project.create(), await Project.create()];
await ours.moveToSnarkjet();
await ours.makePowers(POWER);
fs.cpSync(ours.path("ptau"), theirs.path("ptau"), { recursive: true });

const seconds = {};
for (const [name, project] of Object.entries({ snarkjs: theirs, snarkjet: ours })) {
  const start = performance.now();
  const steps = JSON.parse(await project.run("node", "with-circomkit.mjs", `${HASHES}`));
  seconds[name] = { ...steps, "the whole process": (performance.now() - start) / 1000 };
  project.remove();
}
for (const [step, before] of Object.entries(seconds.snarkjs)) {
  const after = seconds.snarkjet[step];
  console.log(
    `${step}: ${before.toFixed(2)} s, then ${after.toFixed(2)} s, ${(before / after).toFixed(1)} times`,
  );
}
