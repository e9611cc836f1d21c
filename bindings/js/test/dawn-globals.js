// Gives this thread what the browser's WebGPU modules expect, with Dawn as `navigator.gpu`.

import fs from "node:fs/promises";

import { create, globals } from "webgpu";

Object.assign(globalThis, globals, {
  // wgpu looks for this to find `navigator`.
  WorkerGlobalScope: Object,
  // Node's own refuses a `file:` URL.
  fetch: (url) => fs.readFile(new URL(url)),
});
Object.defineProperty(globalThis, "navigator", { value: { gpu: create([]) } });
// Chrome has this, and Dawn's binding for Node lacks it.
globals.GPUSupportedFeatures.prototype.values ??= function () {
  return [...this.keys()].values();
};

const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
export const adapterName = adapter?.info.device ?? "none";
