// From what callers pass to what the worker takes.

import { type Input, type Options, SnarkjetError, type Source } from "./types.js";

/** The content of `source` in a buffer of its own, which may be moved to the worker. */
export async function read(source: Source, what: string, options: Options): Promise<Uint8Array> {
  if (typeof source === "string" || source instanceof URL) return download(source, what, options);
  if (source instanceof Blob) return new Uint8Array(await source.arrayBuffer());
  if (source instanceof ArrayBuffer) return new Uint8Array(source).slice();
  const view = ArrayBuffer.isView(source) ? source : source?.data;
  if (!ArrayBuffer.isView(view)) {
    throw new SnarkjetError("Input", `${what} must be a URL, bytes, a Blob or in Node a path`);
  }
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice();
}

async function download(url: string | URL, what: string, options: Options): Promise<Uint8Array> {
  const start = performance.now();
  const report = (fraction: number): void =>
    options.onProgress?.({ stage: "download", fraction, milliseconds: performance.now() - start });
  try {
    report(0);
    const response = await fetch(url);
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    const length = Number(response.headers.get("Content-Length"));
    let received = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, output) {
        received += chunk.length;
        if (received < length) report(received / length);
        output.enqueue(chunk);
      },
    });
    const content = await new Response(response.body.pipeThrough(counter)).arrayBuffer();
    report(1);
    return new Uint8Array(content);
  } catch (error) {
    const cause = error instanceof Error ? error.message : error;
    throw new SnarkjetError("Io", `cannot fetch ${what} from ${url}: ${cause}`);
  }
}

/** JSON in which big integers are decimal strings, and typed arrays are lists. */
export function toJson(value: unknown): string {
  const plain = (_: string, item: unknown): unknown => {
    if (typeof item === "bigint") return item.toString();
    // Beyond 2^53, JSON would get only the digits that tell a number from its neighbours.
    if (Number.isInteger(item) && !Number.isSafeInteger(item)) return `${BigInt(item as number)}`;
    return ArrayBuffer.isView(item) ? Array.from(item as Uint8Array) : item;
  };
  return JSON.stringify(value ?? null, plain);
}

export function inputJson(input: Input): string {
  return typeof input === "string" ? input : toJson(input);
}
