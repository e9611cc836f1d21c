import { engine } from "#engine";

import type { Key } from "./engine.js";
import { inputJson } from "./sources.js";
import type {
  Backend,
  CallOptions,
  Files,
  Input,
  Options,
  ProofAndSignals,
  Source,
} from "./types.js";
import { SnarkjetError } from "./types.js";

/** An option that is not offered: the key is wanted for one proof only. */
export const ONE_SHOT = Symbol();

/** A proving key that stays loaded. Its proofs overlap in Node, and take turns in a browser. */
export class Prover {
  readonly #key: Key;
  readonly #hasCircuit: boolean;
  readonly #options: Options;
  readonly #begun = new Set<Promise<string[]>>();
  #isDisposed = false;

  /** Loads a key. The `options` serve every proof, unless it is given others. */
  static async create(files: Files, options: Options = {}): Promise<Prover> {
    const key = await engine.load(files, ONE_SHOT in options, options);
    return new Prover(key, files.wasm !== undefined, options);
  }

  private constructor(key: Key, hasCircuit: boolean, options: Options) {
    this.#key = key;
    this.#hasCircuit = hasCircuit;
    this.#options = options;
  }

  /** Where the key is now. */
  get backend(): Backend {
    return this.#key.backend;
  }

  /** The device in words. */
  get device(): string {
    return this.#key.device;
  }

  /** Calculates the witness of `input`, and proves it. The proof has been verified. */
  async fullProve(input: Input, options?: CallOptions): Promise<ProofAndSignals> {
    if (!this.#hasCircuit) {
      throw new SnarkjetError("Input", "this prover was made without the circuit's wasm");
    }
    return this.#prove(() =>
      this.#key.fullProve(inputJson(input), { ...this.#options, ...options }),
    );
  }

  /** Proves a wtns file. The proof has been verified. */
  async prove(witness: Source, options?: CallOptions): Promise<ProofAndSignals> {
    return this.#prove(() => this.#key.prove(witness, { ...this.#options, ...options }));
  }

  /** Frees the key's memory, once the proofs that have begun are made. */
  async dispose(): Promise<void> {
    this.#isDisposed = true;
    await Promise.allSettled(this.#begun);
    await this.#key.unload();
  }

  async #prove(make: () => Promise<string[]>): Promise<ProofAndSignals> {
    if (this.#isDisposed) throw new SnarkjetError("Input", "this prover has been disposed of");
    const making = make();
    this.#begun.add(making);
    const [proof, signals] = await making.finally(() => this.#begun.delete(making));
    return { proof: JSON.parse(proof), publicSignals: JSON.parse(signals) };
  }
}
