// Where a caller wants a result.

import { system } from "#system";

import { nameOf } from "./files.js";
import { type MemoryFile, type Output, type PagedFile, SnarkjetError } from "./types.js";

const PAGE_BYTES = 1 << 22;

/** An output as it was at the call: an absolute path, or the caller's object. */
export type TakenOutput = string | MemoryFile | PagedFile;

export function takeOutput(out: Output): TakenOutput {
  const given = typeof out === "object" && out?.type === "file" ? nameOf(out) : out;
  if (typeof given === "string") return system.outputPath(given);
  if (given?.type === "mem" || given?.type === "bigMem") return given;
  throw new SnarkjetError("Input", 'an output must be { type: "mem" }, or in Node a path');
}

/** Gives the caller's object its `data`. */
export function fill(out: MemoryFile | PagedFile, file: Uint8Array): void {
  const page = (_: unknown, index: number): Uint8Array =>
    file.slice(index * PAGE_BYTES, (index + 1) * PAGE_BYTES);
  if (out.type === "mem") out.data = file;
  else out.data = Array.from({ length: Math.ceil(file.length / PAGE_BYTES) }, page);
}
