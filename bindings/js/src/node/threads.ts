// Node's workers, as the WebAssembly engine takes them.

import { Worker } from "node:worker_threads";

import type { Thread } from "../wasm/protocol.js";

export function startThread(script: string): Thread {
  // The parent's options, such as `--input-type`, need not suit this script.
  const worker: Worker = Reflect.construct(Worker, [script, { execArgv: [] }]);
  return {
    post: (message, transfer) => worker.postMessage(message, transfer),
    listen: (onMessage) => worker.on("message", onMessage),
    onFailure: (listener) => worker.on("error", ({ message }) => listener(message)),
    hold: (isHeld) => (isHeld ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
}
