// Packs the built package as a registry holds it: itself, and one optional package for each addon.
// Usage: node pack.js FOLDER

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const [here, destination] = [import.meta.dirname, path.resolve(process.argv[2])];
const {
  devDependencies: _,
  scripts: __,
  ...main
} = JSON.parse(fs.readFileSync(path.join(here, "package.json")));
const licences = fs.readdirSync(here).filter((name) => name.startsWith("LICENSE-"));

/** `files` maps each name in the package to its source. */
function pack(manifest, files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "snarkjet-"));
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest, null, 2));
  for (const [name, source] of [...files, ...licences.map((name) => [name, name])]) {
    fs.cpSync(path.join(here, source), path.join(folder, name), { recursive: true });
  }
  execFileSync("npm", ["pack", "--silent", "--pack-destination", destination], { cwd: folder });
  fs.rmSync(folder, { recursive: true });
}

const { name, version, license, engines } = main;
const built = fs.readdirSync(path.join(here, "native")).map((file) => file.split(".")[1]);
for (const system of built) {
  const [[os, cpu, abi], addon] = [system.split("-"), `${name}.${system}.node`];
  const libc = { gnu: ["glibc"], musl: ["musl"] }[abi];
  const description = `snarkjet's addon for ${system}.`;
  const manifest = { name: `${name}-${system}`, version, description, license, engines };
  pack({ ...manifest, main: addon, os: [os], cpu: [cpu], libc }, [[addon, `native/${addon}`]]);
}
const optionalDependencies = Object.fromEntries(built.map((it) => [`${name}-${it}`, version]));
pack(
  { ...main, optionalDependencies },
  ["README.md", "build", "dist", "templates"].map((it) => [it, it]),
);
