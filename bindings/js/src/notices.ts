// Passing on what a worker or the addon says.

import type { Failure, Notice } from "./messages.js";
import { type CallOptions, SnarkjetError } from "./types.js";

/** The keys that have been warned of. Each worker knows only its own, and may be replaced. */
const warned = new Set<string>();

export function notify(options: CallOptions, notice: Notice): void {
  if ("progress" in notice) options.onProgress?.(notice.progress);
  else if ("log" in notice) options.onLog?.(notice.log);
  else if (notice.key === undefined) warn(options, notice.warning);
  else if (!warned.has(notice.key)) {
    warned.add(notice.key);
    warn(options, notice.warning);
  }
}

export function warn(options: CallOptions, text: string): void {
  if (options.onWarning) options.onWarning(text);
  else console.warn(`snarkjet: ${text}`);
}

export function asError({ kind, message, isGpuFault }: Failure): SnarkjetError {
  return new SnarkjetError(kind, message, isGpuFault);
}
