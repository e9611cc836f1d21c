// The package in Node.

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

import type { Engine, System } from "../engine.js";
import { SnarkjetError } from "../types.js";
import { Client } from "../wasm/client.js";
import { loadAddon } from "./addon.js";
import { fallbackEngine } from "./fallback.js";
import { localFile } from "./files.js";
import { nativeEngine, terminateNative } from "./native.js";

let engine: Engine | undefined;

/** It is chosen when first needed, so that a page rendered on a server can import the package. */
function choose(): Engine {
  const addon = loadAddon();
  if (typeof addon !== "string") return nativeEngine(addon);
  process.emitWarning(`${addon}. It runs on WebAssembly, which is slower`, {
    code: "SNARKJET_NO_ADDON",
  });
  return fallbackEngine();
}

/** `resolve` drops `link/..`, which on POSIX leads to the folder above the link's target. */
function absolute(path: string): string {
  if (process.platform === "win32") return resolve(path);
  return path.startsWith("/") ? path : `${process.cwd()}/${path}`;
}

export const system: System = {
  engine: () => (engine ??= choose()),

  locate(name, what) {
    if (!/^file:/i.test(`${name}`)) {
      return typeof name === "string" && !/^https?:/i.test(name)
        ? localFile(absolute(name))
        : `${name}`;
    }
    try {
      return localFile(fileURLToPath(`${name}`));
    } catch (error) {
      throw new SnarkjetError("Io", `cannot read ${what} at ${name}: ${(error as Error).message}`);
    }
  },

  outputPath: absolute,
  residentBytes: 2 ** 31,

  terminate(error) {
    terminateNative(error);
    Client.stopAll(error);
  },
};
