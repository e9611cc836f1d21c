// The conformance suite on Dawn, from the module that `make --conformance` builds.
// Usage: node test/dawn-conformance.js [--all | --only REGEX] [--thorough] [--shard I/N] [--quiet]
// `--shard` takes every Nth of the chosen checks, from the Ith on, and counts from 0.

import { parseArgs } from "node:util";

import init, { conform } from "../wasm/conformance.js";
import { adapterName } from "./dawn-globals.js";

/** Each kind of operation, in the time that CI has for a software adapter. */
const SAMPLE = /^BN254 (?!G2 (scaling|group FFT|sparse))|^(bn254|goldilocks|3 cosets of 16 bits): /;

const flag = { type: "boolean", default: false };
const { all, only, thorough, shard, quiet } = parseArgs({
  options: {
    all: flag,
    only: { type: "string" },
    thorough: flag,
    shard: { type: "string", default: "0/1" },
    quiet: flag,
  },
}).values;
const chosen = new RegExp(only ?? (all ? "" : SAMPLE));
const [part, parts] = shard.split("/").map(Number);

let [seen, passed, failed, start] = [0, 0, 0, 0];

function wants(name) {
  start = performance.now();
  return chosen.test(name) && seen++ % parts === part;
}

function report(name, failure) {
  if (failure === undefined) {
    passed++;
    if (!quiet) console.log(`ok ${name} (${Math.round(performance.now() - start)} ms)`);
  } else {
    failed++;
    console.log(`FAILED ${name}: ${failure}`);
  }
}

await init({ module_or_path: new URL("../wasm/conformance_bg.wasm", import.meta.url) });
await conform(thorough, wants, report);
console.log(`${passed} checks passed and ${failed} failed on ${adapterName}`);
// An open device keeps Node running.
process.exit(failed === 0 && passed > 0 ? 0 : 1);
