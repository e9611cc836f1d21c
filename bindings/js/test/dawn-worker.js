// The browser's worker on a thread of Node's, with Dawn as its `navigator.gpu`.

import { parentPort, workerData } from "node:worker_threads";

import { adapterName } from "./dawn-globals.js";

// A prover's `device` has only the description, which names the driver.
console.log(`Dawn's adapter: ${adapterName}`);

globalThis.postMessage = (message, transfer) => parentPort.postMessage(message, transfer);
await import(workerData);
parentPort.on("message", (data) => globalThis.onmessage({ data }));
