// A caller's files, as they were at the call.

import { system } from "#system";

import { read } from "./downloads.js";
import type { LocalFile } from "./engine.js";
import type { CallSettings } from "./settings.js";
import { type FileObject, SnarkjetError, type Source } from "./types.js";

/** Two files with the same outline and the same digest have the same content. */
export interface Identity {
  size: number;
  outline: string;
  digest: Promise<string>;
}

export class TakenFile {
  /** Where it is, unless it came as bytes. */
  readonly #origin?: LocalFile | string | Blob;
  /** Our own copy of its content, once there is one. */
  #bytes?: Uint8Array;

  /** `what` names the file in errors. */
  constructor(
    source: Source,
    readonly what: string,
  ) {
    const given = (source as FileObject)?.type === "file" ? nameOf(source) : source;
    if (typeof given === "string" || isA<URL>(given, "URL")) {
      this.#origin = system.locate(given, what);
    } else if (isA<Blob>(given, "Blob") || isA<Blob>(given, "File")) this.#origin = given;
    else this.#bytes = copy(given, what);
  }

  get local(): LocalFile | undefined {
    return typeof this.#origin === "object" && "stamp" in this.#origin ? this.#origin : undefined;
  }

  /** Its content, which stays this file's. */
  async read(settings: CallSettings): Promise<Uint8Array> {
    const origin = this.#origin as string | Blob;
    return (this.#bytes ??= await (this.local?.read() ?? read(origin, this.what, settings)));
  }

  /** Its content in a buffer that may move to a worker. If `isLast`, none is kept for another try. */
  async handOver(settings: CallSettings, isLast: boolean = true): Promise<Uint8Array> {
    const bytes = await this.read(settings);
    if (!isLast && !this.#origin) return bytes.slice();
    this.#bytes = undefined;
    return bytes;
  }

  /** What tells it from any other content, if that can be had. A URL is fetched for it. */
  async identity(settings: CallSettings): Promise<Identity | undefined> {
    if (this.local) {
      const known = this.local.stamp();
      return known && { size: known.size, outline: known.stamp, digest: Promise.resolve("") };
    }
    const bytes = (await this.read(settings)) as Uint8Array<ArrayBuffer>;
    // A page that is not a secure context has no `subtle`. It copies the bytes before it returns.
    if (!globalThis.crypto?.subtle) return undefined;
    const digest = crypto.subtle.digest("SHA-256", bytes).then(
      (hash) => new Uint8Array(hash).join(),
      () => `unlike any other: ${Math.random()}`,
    );
    return { size: bytes.length, outline: `${bytes.length} bytes`, digest };
  }

  /** Wipes and frees our copy. */
  discard(): void {
    this.#bytes?.fill(0);
    this.#bytes = undefined;
  }
}

/** Takes each of `sources` at once under its name, and lends them to `use`. */
export async function withFiles<T>(
  sources: Record<string, Source>,
  use: (files: TakenFile[]) => Promise<T>,
): Promise<T> {
  const files: TakenFile[] = [];
  try {
    for (const [what, source] of Object.entries(sources)) files.push(new TakenFile(source, what));
    return await use(files);
  } finally {
    files.forEach((file) => file.discard());
  }
}

/** The path in one of snarkjs's objects. */
export function nameOf(file: unknown): string | undefined {
  const { fileName } = file as { fileName?: unknown };
  return typeof fileName === "string" ? fileName : undefined;
}

/** `instanceof` fails across the realms in which Jest runs tests. */
function isA<T>(value: unknown, name: string): value is T {
  return Object.prototype.toString.call(value) === `[object ${name}]`;
}

function copy(source: unknown, what: string): Uint8Array {
  const isBytes = ArrayBuffer.isView(source) || isA(source, "ArrayBuffer");
  const parts = [isBytes ? source : (source as FileObject & { data?: unknown })?.data].flat();
  const pages = parts.map((part) => {
    if (isA<ArrayBuffer>(part, "ArrayBuffer")) return new Uint8Array(part);
    if (ArrayBuffer.isView(part))
      return new Uint8Array(part.buffer, part.byteOffset, part.byteLength);
    throw new SnarkjetError("Input", `${what} must be a URL, bytes, a Blob or in Node a path`);
  });
  const bytes = new Uint8Array(pages.reduce((length, page) => length + page.length, 0));
  pages.reduce((start, page) => (bytes.set(page, start), start + page.length), 0);
  return bytes;
}
