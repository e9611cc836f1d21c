// A caller's files in a browser.

import type { TakenFile } from "./engine.js";
import type { CallSettings } from "./settings.js";
import { classify, read } from "./sources.js";
import type { Source } from "./types.js";

export class BrowserFile implements TakenFile {
  readonly #content: string | URL | Blob | Uint8Array;
  readonly #what: string;

  constructor(source: Source, what: string) {
    const given = classify(source, what);
    if (given instanceof Uint8Array) this.#content = given.slice();
    else this.#content = typeof given === "string" ? absolute(given) : given;
    this.#what = what;
  }

  /** The content in a buffer that may be moved to a worker. If `isLast`, it is not copied again. */
  async read(settings: CallSettings, isLast: boolean = true): Promise<Uint8Array> {
    const content = this.#content;
    if (content instanceof Uint8Array) return isLast ? content : content.slice();
    return read(content, this.#what, settings);
  }

  discard(): void {
    // A buffer that has moved has no length, and cannot be filled.
    if (this.#content instanceof Uint8Array && this.#content.length > 0) this.#content.fill(0);
  }
}

/** A page's address may change before the download begins. That will report a malformed URL. */
function absolute(url: string): string {
  try {
    return new URL(url, globalThis.document?.baseURI ?? location.href).href;
  } catch {
    return url;
  }
}
