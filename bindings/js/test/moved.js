// A copy of test/project outside the checkout, which can be moved from snarkjs to the packed package.

import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";

import { EXAMPLE, PACKAGE, TOOLS, packed } from "./site.js";

export class Project {
  root = fs.mkdtempSync(path.join(os.tmpdir(), "snarkjet-"));
  env = {
    ...process.env,
    CI: "true",
    HOME: this.root,
    NEXT_TELEMETRY_DISABLED: "1",
    NODE_TEST_CONTEXT: undefined,
    PATH: `${this.root}/bin:${this.root}/node_modules/.bin:${process.env.PATH}`,
  };

  /** It has snarkjs installed, a lockfile, and `circom` on its PATH. */
  static async create() {
    const project = new Project();
    await project.run(
      "cp",
      "-a",
      `${TOOLS}/project/node_modules`,
      `${PACKAGE}/test/project/.`,
      ".",
    );
    fs.cpSync(EXAMPLE, project.path("public/example"), { recursive: true });
    const circom = `#!/bin/sh\nexec node "${TOOLS}/npm/node_modules/circom-2.2.3/cli.js" "$@"\n`;
    fs.mkdirSync(project.path("bin"));
    fs.writeFileSync(project.path("bin/circom"), circom, { mode: 0o755 });
    return project;
  }

  path(name) {
    return path.join(this.root, name);
  }

  /** What a command prints. It must succeed, and exit by itself. */
  async run(command, ...words) {
    const options = { cwd: this.root, env: this.env, timeout: 600_000, maxBuffer: 1 << 26 };
    const { stdout } = await promisify(execFile)(command, words, options).catch((error) => {
      throw new Error(error.message + error.stdout);
    });
    return stdout;
  }

  /** What the migration guide says. */
  async moveToSnarkjet() {
    const { main, addons } = packed(this.root);
    await this.run(
      "npm",
      "pkg",
      "set",
      `dependencies.snarkjs=file:${main}`,
      "overrides.snarkjs=$snarkjs",
    );
    const lock = JSON.parse(fs.readFileSync(this.path("package-lock.json")));
    for (const copy of Object.keys(lock.packages).filter((it) =>
      `${it}/`.includes("node_modules/snarkjs/"),
    )) {
      delete lock.packages[copy];
      fs.rmSync(this.path(copy), { recursive: true, force: true });
    }
    fs.writeFileSync(this.path("package-lock.json"), JSON.stringify(lock));
    await this.run("npm", "install", "--offline", "--no-audit", "--ignore-scripts", ...addons);
  }

  /** Makes prepared powers of tau with the project's `snarkjs` command, under the names that tools seek. */
  async makePowers(power) {
    const digits = `${power}`.padStart(2, "0");
    const ptau = `ptau/powersOfTau28_hez_final_${digits}.ptau`;
    fs.mkdirSync(this.path("ptau"));
    await this.run("snarkjs", "powersoftau", "new", "bn128", digits, "0.ptau");
    await this.run("snarkjs", "powersoftau", "contribute", "0.ptau", "1.ptau", "-e=test");
    await this.run("snarkjs", "powersoftau", "prepare", "phase2", "1.ptau", ptau);
    fs.copyFileSync(this.path(ptau), this.path(`ptau/powers-of-tau-${power}.ptau`));
  }

  remove() {
    fs.rmSync(this.root, { recursive: true, maxRetries: 5 });
  }
}
