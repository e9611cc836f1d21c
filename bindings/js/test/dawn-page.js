// The browser's build in Node, on Dawn, which is Chrome's WebGPU. It reaches a GPU where no browser
// is installed. As on a page that is not isolated, its WebAssembly has one thread.

import assert from "node:assert/strict";
import threads from "node:worker_threads";

globalThis.Worker = class extends threads.Worker {
  constructor(script) {
    super(new URL("dawn-worker.js", import.meta.url), { workerData: script.href, execArgv: [] });
    this.on("message", (data) => this.onmessage({ data }));
    this.on("error", (error) => this.onerror(error));
  }
};
// Otherwise the package falls back on the copy of its worker that only a browser can start.
process.env.NODE_ENV = "production";

export const snarkjet = await import("../dist/browser.js");

/** A prover that is on WebGPU, and that fails rather than leave it. */
export async function proverOnDawn(files, options) {
  const prover = await snarkjet.Prover.create(files, { ...options, backend: "webgpu" });
  assert.match(prover.device, / through WebGPU/);
  return prover;
}
