// The package in a browser: WebGPU or WebAssembly, in workers.

import { Client } from "./client.js";
import type { Engine, Key, KeyFiles } from "./engine.js";
import { BrowserFile } from "./files.js";
import type { Loaded } from "./messages.js";
import { warn } from "./notices.js";
import type { CallSettings, Settings } from "./settings.js";
import { type Backend, SnarkjetError } from "./types.js";

/** A key in a worker. */
interface Placed extends Loaded {
  backend: Backend;
  client: Client;
  /** What to load on WebAssembly if the GPU fails. There is none if that is not wanted. */
  fallback?: KeyFiles<BrowserFile>;
}

export const engine: Engine<BrowserFile> = {
  take: (source, what) => new BrowserFile(source, what),

  async load(files, isOneShot, settings) {
    const { backend = "auto" } = settings;
    if (!["auto", "webgpu", "wasm"].includes(backend)) {
      throw new SnarkjetError("Input", "the backends are auto, webgpu and wasm");
    }
    refuseLimits(settings);
    const first = backend !== "auto" ? backend : (await hasHardwareAdapter()) ? "webgpu" : "wasm";
    const placed = await place(files, first, isOneShot, settings).catch((error: unknown) => {
      if (!hasFallback(first, settings) || !shouldRetreat(error, settings)) throw error;
      return place(files, "wasm", isOneShot, settings);
    });
    return keyAt(placed, isOneShot, settings);
  },

  async witness(wasm, input, path, settings) {
    if (path !== undefined) throw new SnarkjetError("Input", "a browser cannot write to a path");
    refuseLimits(settings);
    return Client.get(false).call(settings, "witness", await wasm.read(settings), input);
  },

  async inputText(file, settings) {
    // On the worker that will most likely prove it, so that only one module is downloaded.
    const parallel = !(await hasHardwareAdapter());
    settings.terminated?.throwIfAborted();
    return Client.get(parallel).call(settings, "inputText", await file.read(settings));
  },

  async verificationKey(zkey, settings) {
    return Client.get(false).call(settings, "verificationKey", await zkey.read(settings));
  },

  verify: (key, signals, proof, refusesForgeable, settings) =>
    Client.get(false).call(settings, "verify", key, signals, proof, refusesForgeable),
  calldata: (proof, signals) => Client.get(false).call({}, "calldata", proof, signals),
  terminate: (error) => Client.stopAll(error),
};

/** A loaded key, which moves to WebAssembly if its GPU fails and it has a fallback. */
function keyAt(placed: Placed, isOneShot: boolean, loading: Settings): Key<BrowserFile> {
  /** The move, once it has begun. */
  let retreat: Promise<void> | undefined;

  async function run<T>(settings: CallSettings, work: (at: Placed) => Promise<T>): Promise<T> {
    await retreat;
    const tried = placed;
    try {
      return await work(tried);
    } catch (error) {
      if (!tried.fallback || !shouldRetreat(error, settings)) throw error;
      const all = { ...loading, ...settings };
      retreat ??= place(tried.fallback, "wasm", isOneShot, all).then((onWasm) => {
        placed = onWasm;
        return unload(tried);
      });
      return run(settings, work);
    }
  }

  return {
    get backend() {
      return placed.backend;
    },
    get device() {
      return placed.device;
    },
    weakness: placed.weakness,
    fullProve: (input, settings) =>
      run(settings, ({ client, handle }) => client.call(settings, "prove", handle, input)),
    prove: (witness, settings) =>
      run(settings, async ({ client, handle, fallback }) =>
        client.call(settings, "prove", handle, await witness.read(settings, !fallback)),
      ),
    verificationKey: (settings) =>
      run(settings, ({ client, handle }) => client.call(settings, "verificationKeyOf", handle)),
    async unload() {
      await retreat?.catch(() => {});
      await unload(placed);
    },
  };
}

/** A browser cannot stop a module that is running, and a limit must not be ignored. */
function refuseLimits({ witnessTimeLimit, witnessMemoryLimit }: Settings): void {
  if (witnessTimeLimit !== undefined || witnessMemoryLimit !== undefined) {
    throw new SnarkjetError("Input", "a witness's limits can be set only in Node");
  }
}

async function place(
  files: KeyFiles<BrowserFile>,
  backend: Backend,
  isOneShot: boolean,
  settings: Settings,
): Promise<Placed> {
  settings.terminated?.throwIfAborted();
  const client = Client.get(backend === "wasm");
  const fallback = hasFallback(backend, settings) ? files : undefined;
  const circuit = await files.wasm?.read(settings, !fallback);
  const key = await files.zkey.read(settings, !fallback);
  const { constantWork, verificationKey } = settings;
  const onGpu = backend === "webgpu";
  const choices = { onGpu, isOneShot, constantWork: !!constantWork, verificationKey };
  const loaded = await client.call(settings, "load", key, circuit, choices);
  return { ...loaded, backend, client, fallback };
}

/** A worker that has stopped holds nothing. */
async function unload({ client, handle, fallback }: Placed): Promise<void> {
  fallback?.zkey.discard();
  fallback?.wasm?.discard();
  await client.call({}, "unload", handle).catch(() => {});
}

function hasFallback(backend: Backend, settings: Settings): boolean {
  return backend === "webgpu" && settings.backend !== "webgpu";
}

/** Whether WebAssembly may succeed where the GPU gave `error`. If so, it says so. */
function shouldRetreat(error: unknown, settings: CallSettings): boolean {
  // Only a second try can tell a wrong witness from a bit that has flipped on the GPU.
  const isOurs =
    error instanceof SnarkjetError &&
    (error.isGpuFault || error.kind === "Unavailable" || error.kind === "SelfCheck");
  if (!isOurs || settings.terminated?.aborted) return false;
  warn(settings, `retrying on WebAssembly, as the GPU gave no proof: ${error.message}`);
  return true;
}

async function hasHardwareAdapter(): Promise<boolean> {
  const adapter = await globalThis.navigator?.gpu
    ?.requestAdapter({ powerPreference: "high-performance" })
    .catch(() => null);
  // Older browsers say it on the adapter itself.
  const older = adapter as { isFallbackAdapter?: boolean } | null;
  return !!adapter && !(adapter.info?.isFallbackAdapter ?? older?.isFallbackAdapter);
}
