// Keeping forgeable keys out of production.

import { SnarkjetError } from "./types.js";

/** Throws `error`. To the library's refusal of a key it adds why that applies here. */
export function explainRefusal(error: unknown): never {
  if (!(error instanceof SnarkjetError) || error.kind !== "Forgeable") throw error;
  const why = "It is refused as NODE_ENV is production, and `allowForgeableKey` is not set";
  throw new SnarkjetError(error.kind, `${error.message}. ${why}`);
}

export function isProduction(): boolean {
  try {
    // Bundlers replace exactly this expression. A page without one has no `process`.
    return process.env.NODE_ENV === "production";
  } catch {
    return false;
  }
}
