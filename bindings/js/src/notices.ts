// Passing on what a worker or the addon says.

import type { Failure, Notice } from "./messages.js";
import type { CallSettings } from "./settings.js";
import { SnarkjetError } from "./types.js";

/** The keys that have been warned of. Each worker knows only its own, and may be replaced. */
const warned = new Set<string>();

/** Gives the function that takes the JSON of each notice of one call. What a callback throws fails the call. */
export function listener(
  settings: CallSettings,
  reject: (error: unknown) => void,
): (json: string) => void {
  const { onProgress, onLog, logger } = settings;
  let taskStart = 0;
  const pass = (notice: Notice): void => {
    if ("progress" in notice) onProgress?.(notice.progress);
    else if ("task" in notice) {
      if (notice.fraction === 0) taskStart = performance.now();
      onProgress?.({ stage: "task", ...notice, milliseconds: performance.now() - taskStart });
    } else if ("log" in notice) onLog?.(notice.log);
    else if ("level" in notice) logger?.[notice.level]?.(notice.line);
    // Callers of snarkjs often overlook a `false`, so its reason is never dropped.
    else if ("refusal" in notice) (logger?.error ?? warn.bind(null, settings))(notice.refusal);
    else if (notice.key === undefined || !warned.has(notice.key)) {
      if (notice.key !== undefined) warned.add(notice.key);
      warn(settings, notice.warning);
    }
  };
  return (json) => {
    try {
      pass(JSON.parse(json));
    } catch (error) {
      reject(error);
    }
  };
}

export function warn(settings: CallSettings, text: string): void {
  if (settings.onWarning) settings.onWarning(text);
  else console.warn(`snarkjet: ${text}`);
}

export function asError({ kind, message, isGpuFault, code }: Failure): SnarkjetError {
  return new SnarkjetError(kind, message, isGpuFault, code);
}
