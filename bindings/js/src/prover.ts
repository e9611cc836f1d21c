import { Client, warn } from "./client.js";
import type { Loaded } from "./messages.js";
import { inputJson, read } from "./sources.js";
import type { Backend, Input, Options, ProofAndSignals, Source } from "./types.js";
import { SnarkjetError } from "./types.js";

export interface Files {
  zkey: Source;
  /** The circuit.wasm, which only `fullProve` needs. */
  wasm?: Source;
}

/** A key in a worker. */
interface Placed extends Loaded {
  backend: Backend;
  client: Client;
}

/** Options with one more, which is not offered: the key is wanted for one proof only. */
export const ONE_SHOT = Symbol();
type Settings = Options & { [ONE_SHOT]?: boolean };

/** A proving key that stays loaded. Its proofs are made one after another. */
export class Prover {
  readonly #files: Files;
  readonly #options: Settings;
  #placed: Placed;
  /** The move from a faulty GPU to WebAssembly, once it has begun. */
  #retreat?: Promise<void>;
  #isDisposed = false;

  /** Loads a key. The `options` serve every proof, unless it is given others. */
  static async create(files: Files, options: Options = {}): Promise<Prover> {
    const { backend = "auto" } = options;
    if (!["auto", "webgpu", "wasm"].includes(backend)) {
      throw new SnarkjetError("Input", "the backends are auto, webgpu and wasm");
    }
    const first = backend !== "auto" ? backend : (await hasHardwareAdapter()) ? "webgpu" : "wasm";
    const placed = await place(files, first, options).catch((error: unknown) => {
      if (!mayRetreat(error, first, options)) throw error;
      return place(files, "wasm", options);
    });
    if (placed.weakness) warn(options, placed.weakness);
    return new Prover(files, options, placed);
  }

  private constructor(files: Files, options: Options, placed: Placed) {
    this.#files = files;
    this.#options = options;
    this.#placed = placed;
  }

  /** Where the key is now. */
  get backend(): Backend {
    return this.#placed.backend;
  }

  /** The device in words. */
  get device(): string {
    return this.#placed.device;
  }

  /** Calculates the witness of `input`, and proves it. The proof has been verified. */
  async fullProve(input: Input, options?: Omit<Options, "backend">): Promise<ProofAndSignals> {
    if (this.#files.wasm === undefined) {
      throw new SnarkjetError("Input", "this prover was made without the circuit's wasm");
    }
    const json = inputJson(input);
    return this.#prove(async () => json, { ...this.#options, ...options });
  }

  /** Proves a wtns file. The proof has been verified. */
  async prove(witness: Source, options?: Omit<Options, "backend">): Promise<ProofAndSignals> {
    const all = { ...this.#options, ...options };
    return this.#prove(() => read(witness, "the witness", all), all);
  }

  /** Frees the key's memory, once the proofs that have reached the worker are made. */
  async dispose(): Promise<void> {
    this.#isDisposed = true;
    await this.#retreat?.catch(() => {});
    await unload(this.#placed);
  }

  async #prove(
    given: () => Promise<Uint8Array | string>,
    options: Options,
  ): Promise<ProofAndSignals> {
    const witnessOrInput = await given();
    if (this.#isDisposed) throw new SnarkjetError("Input", "this prover has been disposed of");
    const placed = this.#placed;
    try {
      const [proof, signals] = await placed.client.call(
        options,
        "prove",
        placed.handle,
        witnessOrInput,
      );
      return { proof: JSON.parse(proof), publicSignals: JSON.parse(signals) };
    } catch (error) {
      if (!mayRetreat(error, placed.backend, options)) throw error;
      await (this.#retreat ??= place(this.#files, "wasm", options).then((onWasm) => {
        this.#placed = onWasm;
        return unload(placed);
      }));
      return this.#prove(given, options);
    }
  }
}

async function place({ zkey, wasm }: Files, backend: Backend, options: Settings): Promise<Placed> {
  const client = Client.get(backend === "wasm");
  const circuit = wasm === undefined ? undefined : await read(wasm, "the circuit", options);
  const key = await read(zkey, "the proving key", options);
  const oneShot = options[ONE_SHOT] ?? false;
  const loaded = await client.call(options, "load", key, circuit, backend === "webgpu", oneShot);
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
