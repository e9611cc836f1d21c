// The script of a browser's workers.

import { work } from "../wasm/worker.js";
import { asThread } from "./threads.js";

work(asThread(globalThis as unknown as Worker), () =>
  asThread(new Worker(location.href, { type: "module" })),
);
