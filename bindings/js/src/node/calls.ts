// Calls to the addon as promises. Each takes a thread, so only so many run and the rest wait.

import { availableParallelism } from "node:os";

import type { Outcome } from "../engine.js";
import { asError, listener } from "../notices.js";
import type { CallSettings } from "../settings.js";
import type { SnarkjetError } from "../types.js";
import type { Listener } from "./addon.js";

/** Enough to keep every core on a witness, or a GPU busy. */
const MOST_RUNNING = Math.max(availableParallelism(), 8);

interface Call {
  start(): void;
  reject(error: unknown): void;
}

const waiting: Call[] = [];
const running = new Set<Call>();

/** Calls start in the order in which they are made. */
export function call(
  settings: CallSettings,
  begin: (listener: Listener) => void,
): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    settings.terminated?.throwIfAborted();
    const notify = listener(settings, reject);
    const hear: Listener = ({ notice, failure, json, files }) => {
      if (notice) return notify(notice);
      // Under Jest, the addon's arrays belong to another realm than the caller's `Uint8Array`.
      const own = files.map((file) => new Uint8Array(file.buffer, file.byteOffset, file.length));
      if (failure) reject(asError(JSON.parse(failure)));
      else resolve({ json: json!, files: own });
      running.delete(made);
      advance();
    };
    const made = { start: () => begin(hear), reject };
    waiting.push(made);
    advance();
  });
}

/** A call that has begun cannot be stopped, but nobody waits for it any more. */
export function rejectAll(error: SnarkjetError): void {
  for (const { reject } of [...running, ...waiting.splice(0)]) reject(error);
}

function advance(): void {
  while (running.size < MOST_RUNNING && waiting.length > 0) {
    const next = waiting.shift()!;
    try {
      next.start();
      running.add(next);
    } catch (error) {
      next.reject(error);
    }
  }
}
