// Reading the files that take time: URLs and Blobs.

import type { CallSettings } from "./settings.js";
import { SnarkjetError } from "./types.js";

/** The content of `source`, in a buffer of its own. */
export function read(
  source: string | Blob,
  what: string,
  settings: CallSettings,
): Promise<Uint8Array> {
  return typeof source === "string" ? download(source, what, settings) : readBlob(source, what);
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
  url: string,
  what: string,
  { onProgress, terminated }: CallSettings,
): Promise<Uint8Array> {
  const start = performance.now();
  const report = (fraction: number): void =>
    onProgress?.({ stage: "download", fraction, milliseconds: performance.now() - start });
  try {
    report(0);
    // The browser's copy serves only if the server says that it is still good.
    const response = await fetch(url, { signal: terminated, cache: "no-cache" });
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
