// Calls to the addon as promises. Each takes a thread, so only so many run and the rest wait.

import { availableParallelism } from "node:os";

import { asError, notify } from "../notices.js";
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
export function call<T>(
  settings: CallSettings,
  begin: (listener: Listener<T>) => void,
): Promise<T> {
  return new Promise((resolve, reject) => {
    settings.terminated?.throwIfAborted();
    const listener: Listener<T> = (reply) => {
      if ("result" in reply) resolve(reply.result);
      else if ("failure" in reply) reject(asError(reply.failure));
      else return notify(settings, reply);
      running.delete(made);
      advance();
    };
    const made = { start: () => begin(listener), reject };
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
