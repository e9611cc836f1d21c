// A browser's workers, as the WebAssembly engine takes them.

import type { Thread } from "../wasm/protocol.js";

export function asThread(worker: Worker): Thread {
  return {
    post: (message, transfer = []) => worker.postMessage(message, transfer),
    listen: (onMessage) => (worker.onmessage = ({ data }) => onMessage(data)),
    onFailure: (listener) =>
      (worker.onerror = ({ message }) => listener(message || "its script cannot be loaded")),
    terminate: () => worker.terminate(),
  };
}
