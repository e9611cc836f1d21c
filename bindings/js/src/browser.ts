// The package in a browser: WebGPU or WebAssembly, in workers.

import { Client } from "./client.js";
import type { Engine } from "./engine.js";
import type { Loaded } from "./messages.js";
import { warn } from "./notices.js";
import { read } from "./sources.js";
import { type Backend, type Files, type Options, SnarkjetError } from "./types.js";

/** A key in a worker. */
interface Placed extends Loaded {
  backend: Backend;
  client: Client;
}

export const engine: Engine = {
  async load(files, isOneShot, options) {
    const { backend = "auto" } = options;
    if (!["auto", "webgpu", "wasm"].includes(backend)) {
      throw new SnarkjetError("Input", "the backends are auto, webgpu and wasm");
    }
    refuseLimits(options);
    const first = backend !== "auto" ? backend : (await hasHardwareAdapter()) ? "webgpu" : "wasm";
    let placed = await place(files, first, isOneShot, options).catch((error: unknown) => {
      if (!mayRetreat(error, first, options)) throw error;
      return place(files, "wasm", isOneShot, options);
    });
    if (placed.weakness) warn(options, placed.weakness);
    /** The move from a faulty GPU to WebAssembly, once it has begun. */
    let retreat: Promise<void> | undefined;
    let isUnloaded = false;

    async function prove(
      given: () => Promise<Uint8Array | string>,
      all: Options,
    ): Promise<string[]> {
      const witnessOrInput = await given();
      if (isUnloaded) throw new SnarkjetError("Input", "this prover has been disposed of");
      const tried = placed;
      try {
        return await tried.client.call(all, "prove", tried.handle, witnessOrInput);
      } catch (error) {
        if (!mayRetreat(error, tried.backend, all)) throw error;
        await (retreat ??= place(files, "wasm", isOneShot, all).then((onWasm) => {
          placed = onWasm;
          return unload(tried);
        }));
        return prove(given, all);
      }
    }

    return {
      get backend() {
        return placed.backend;
      },
      get device() {
        return placed.device;
      },
      fullProve: (input, all) => prove(async () => input, all),
      prove: (witness, all) => prove(() => read(witness, "the witness", all), all),
      async unload() {
        isUnloaded = true;
        await retreat?.catch(() => {});
        await unload(placed);
      },
    };
  },

  async witness(wasm, input, path, options) {
    if (path !== undefined) throw new SnarkjetError("Input", "a browser cannot write to a path");
    refuseLimits(options);
    const circuit = await read(wasm, "the circuit", options);
    return Client.get(false).call(options, "witness", circuit, input);
  },

  async verificationKey(zkey, options) {
    const key = await read(zkey, "the proving key", options);
    return Client.get(false).call({}, "verificationKey", key);
  },

  verify: (key, signals, proof) => Client.get(false).call({}, "verify", key, signals, proof),
  calldata: (proof, signals) => Client.get(false).call({}, "calldata", proof, signals),
  terminate: () => Client.stopAll(),
};

/** A browser cannot stop a module that is running, and a limit must not be ignored. */
function refuseLimits({ witnessTimeLimit, witnessMemoryLimit }: Options): void {
  if (witnessTimeLimit !== undefined || witnessMemoryLimit !== undefined) {
    throw new SnarkjetError("Input", "a witness's limits can be set only in Node");
  }
}

async function place(
  { zkey, wasm }: Files,
  backend: Backend,
  isOneShot: boolean,
  options: Options,
): Promise<Placed> {
  const client = Client.get(backend === "wasm");
  const circuit = wasm === undefined ? undefined : await read(wasm, "the circuit", options);
  const key = await read(zkey, "the proving key", options);
  const choices = { onGpu: backend === "webgpu", isOneShot, constantWork: !!options.constantWork };
  const loaded = await client.call(options, "load", key, circuit, choices);
  return { ...loaded, backend, client };
}

/** A worker that has stopped holds nothing. */
async function unload({ client, handle }: Placed): Promise<void> {
  await client.call({}, "unload", handle).catch(() => {});
}

/** Whether to try WebAssembly after `error`. If so, it says so. */
function mayRetreat(error: unknown, backend: Backend, options: Options): boolean {
  const isOurs =
    error instanceof SnarkjetError && (error.isGpuFault || error.kind === "Unavailable");
  if (!isOurs || backend !== "webgpu" || options.backend === "webgpu") return false;
  warn(options, `retrying on WebAssembly, as the GPU gave no proof: ${error.message}`);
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
