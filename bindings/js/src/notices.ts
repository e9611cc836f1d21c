// Passing on what a worker or the addon says.

import type { Failure, Notice } from "./messages.js";
import { type CallOptions, SnarkjetError } from "./types.js";

export function notify(options: CallOptions, notice: Notice): void {
  if ("progress" in notice) options.onProgress?.(notice.progress);
  else if ("log" in notice) options.onLog?.(notice.log);
  else warn(options, notice.warning);
}

export function warn(options: CallOptions, text: string): void {
  if (options.onWarning) options.onWarning(text);
  else console.warn(`snarkjet: ${text}`);
}

export function asError({ kind, message, isGpuFault }: Failure): SnarkjetError {
  return new SnarkjetError(kind, message, isGpuFault);
}
