// The commands `snarkjs` and `snarkjet`: the command line, inside the addon.

import { loadAddon } from "./addon.js";

const addon = loadAddon();
if (typeof addon === "string") {
  console.error(`error: ${addon}. The command line cannot run without it`);
  process.exit(1);
}
// Node's own handlers would end the process before the command has removed its temporary files.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
process.exit(addon.commandLine(["snarkjet", ...process.argv.slice(2)]));
