// The script of Node's workers.

import { parentPort } from "node:worker_threads";

import type { Port } from "../wasm/protocol.js";
import { work } from "../wasm/worker.js";
import { startThread } from "./threads.js";

const parent: Port = {
  post: (message, transfer) => parentPort!.postMessage(message, transfer),
  listen: (onMessage) => parentPort!.on("message", onMessage),
};

work(parent, () => startThread(__filename));
