// A caller's files in Node.

import { fileURLToPath } from "node:url";

import type { TakenFile } from "../engine.js";
import type { CallSettings } from "../settings.js";
import { classify, read } from "../sources.js";
import { SnarkjetError, type Source } from "../types.js";
import { type NativeFile, addon } from "./addon.js";

export class NodeFile implements TakenFile {
  /** A path or bytes are the addon's at once, and the others when they have been read. */
  #content: { native: NativeFile } | { remote: string | URL | Blob };
  readonly #what: string;

  constructor(source: Source, what: string) {
    const given = classify(source, what);
    const local = given instanceof Uint8Array ? given : pathOf(given, what);
    this.#content =
      local === undefined
        ? { remote: given as string | URL | Blob }
        : { native: new (addon().File)(local) };
    this.#what = what;
  }

  async open(settings: CallSettings): Promise<NativeFile> {
    if ("remote" in this.#content) {
      const bytes = await read(this.#content.remote, this.#what, settings);
      this.#content = { native: new (addon().File)(bytes) };
      bytes.fill(0);
    }
    return this.#content.native;
  }

  discard(): void {
    if ("native" in this.#content) this.#content.native.discard();
  }
}

function pathOf(source: string | URL | Blob, what: string): string | undefined {
  if (source instanceof Blob) return undefined;
  if (!/^file:/i.test(`${source}`)) {
    return typeof source === "string" && !/^https?:/i.test(source) ? source : undefined;
  }
  try {
    return fileURLToPath(source);
  } catch (error) {
    throw new SnarkjetError("Io", `cannot read ${what} at ${source}: ${(error as Error).message}`);
  }
}
