// The browser's worker on a thread of Node's, with Dawn as its `navigator.gpu`.

import fs from "node:fs/promises";
import { parentPort, workerData } from "node:worker_threads";

import { create, globals } from "webgpu";

Object.assign(globalThis, globals, {
  // wgpu looks for this to find `navigator`.
  WorkerGlobalScope: Object,
  postMessage: (message, transfer) => parentPort.postMessage(message, transfer),
  // Node's own refuses a `file:` URL.
  fetch: (url) => fs.readFile(new URL(url)),
});
Object.defineProperty(globalThis, "navigator", { value: { gpu: create([]) } });
// Chrome has this, and Dawn's binding for Node lacks it.
globals.GPUSupportedFeatures.prototype.values ??= function () {
  return [...this.keys()].values();
};

// A prover's `device` has only the description, which names the driver.
const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
console.log(`Dawn's adapter: ${adapter?.info.device ?? "none"}`);

await import(workerData);
parentPort.on("message", (data) => globalThis.onmessage({ data }));
