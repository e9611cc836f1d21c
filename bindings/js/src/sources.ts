// The forms in which callers pass a file, and reading those that take time.

import type { CallSettings } from "./settings.js";
import { SnarkjetError, type Source } from "./types.js";

/** Where a file is, or a view of the caller's bytes, which must be copied before any `await`. */
export function classify(source: Source, what: string): string | URL | Blob | Uint8Array {
  if (typeof source === "string" || source instanceof Blob) return source;
  if (source instanceof URL) return new URL(source);
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  const view = ArrayBuffer.isView(source) ? source : source?.data;
  if (!ArrayBuffer.isView(view)) {
    throw new SnarkjetError("Input", `${what} must be a URL, bytes, a Blob or in Node a path`);
  }
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** The content of `source`, in a buffer of its own. */
export function read(
  source: string | URL | Blob,
  what: string,
  settings: CallSettings,
): Promise<Uint8Array> {
  return source instanceof Blob ? readBlob(source, what) : download(source, what, settings);
}

async function readBlob(blob: Blob, what: string): Promise<Uint8Array> {
  try {
    return new Uint8Array(await blob.arrayBuffer());
  } catch (error) {
    // A `File` is valid only while the file on disk is untouched. Browsers blame permissions.
    const { name, message } = error as Error;
    const cause = ["NotReadableError", "NotFoundError", "AbortError"].includes(name)
      ? `${(blob as File).name ?? "its file"} has changed or moved since it was chosen, ` +
        "or is too large; choose it again"
      : message;
    throw new SnarkjetError("Io", `cannot read ${what}: ${cause}`);
  }
}

async function download(
  url: string | URL,
  what: string,
  { onProgress, terminated }: CallSettings,
): Promise<Uint8Array> {
  const start = performance.now();
  const report = (fraction: number): void =>
    onProgress?.({ stage: "download", fraction, milliseconds: performance.now() - start });
  try {
    report(0);
    const response = await fetch(url, { signal: terminated });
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
    terminated?.throwIfAborted();
    const cause = error instanceof Error ? error.message : error;
    throw new SnarkjetError("Io", `cannot fetch ${what} from ${url}: ${cause}`);
  }
}
