/** A file: its URL, in Node its path, or its content. The last is snarkjs's file in memory. */
export type Source = string | URL | ArrayBuffer | ArrayBufferView | Blob | MemoryFile;

export interface MemoryFile {
  type: "mem";
  data?: Uint8Array;
}

export interface Files {
  zkey: Source;
  /** The circuit.wasm, which only `fullProve` needs. */
  wasm?: Source;
}

/** A `number` must be a safe integer: one of 2^53 or more may have been rounded already. */
export type SignalValue = string | number | bigint | boolean | SignalValue[] | CircuitSignals;

/** A circuit's inputs by name, as in input.json. */
export interface CircuitSignals {
  [signal: string]: SignalValue;
}

/** The inputs, or the text of an input.json. */
export type Input = CircuitSignals | string;

/** A proof.json. */
export interface Groth16Proof {
  pi_a: string[];
  pi_b: string[][];
  pi_c: string[];
  protocol: string;
  curve: string;
}

/** A circuit's outputs, then its public inputs, in decimal. */
export type PublicSignals = string[];

export interface ProofAndSignals {
  proof: Groth16Proof;
  publicSignals: PublicSignals;
}

/** A verification_key.json. */
export interface VerificationKey {
  protocol: string;
  curve: string;
  nPublic: number;
  vk_alpha_1: string[];
  vk_beta_2: string[][];
  vk_gamma_2: string[][];
  vk_delta_2: string[][];
  vk_alphabeta_12?: string[][][];
  IC: string[][];
  /** Why proofs can be forged for it, where its points do not show that. */
  forgeable?: string;
}

/** A browser has the first two. In Node, `wasm` means `cpu`. */
export type Backend = "webgpu" | "wasm" | "cpu" | "cuda" | "metal";

/** Fetching a file, loading the key, calculating the witness, proving, and the self-check. */
export type Stage = "download" | "load" | "witness" | "prove" | "check";

export interface Progress {
  stage: Stage;
  /** 0 as a stage begins and 1 as it ends. A download of known length also reports between. */
  fraction: number;
  /** How long the stage has taken so far. */
  milliseconds: number;
}

/** What is fixed once a key and its circuit are loaded. */
export interface KeyOptions {
  /**
   * `auto`, the default, takes a GPU if there is one, and turns to WebAssembly or the CPU if
   * that fails. `webgpu` accepts a software adapter too, and reports a failure instead.
   */
  backend?: Backend | "auto";
  /** Whether proving takes as long for one witness as for any other. Calculating it does not. */
  constantWork?: boolean;
  /**
   * The key that the verifier uses. A zkey that does not belong to it is refused: a stranger's
   * could declare private wires public.
   */
  verificationKey?: VerificationKey;
  /** Only in Node: the most milliseconds for a witness. By default, ten minutes. */
  witnessTimeLimit?: number;
  /** Only in Node: the most bytes of memory for the circuit's module. By default, 4 GiB. */
  witnessMemoryLimit?: number;
}

/** What each call may have of its own. */
export interface CallOptions {
  onProgress?: (progress: Progress) => void;
  /** Takes each line that the circuit prints with `log()`, which may show private values. */
  onLog?: (line: string) => void;
  /** Takes warnings about the key, the input or the GPU. By default they go to the console. */
  onWarning?: (text: string) => void;
}

export interface Options extends KeyOptions, CallOptions {}

export interface VerifyOptions extends Pick<CallOptions, "onWarning"> {
  /** Whether to accept a forgeable key even though `NODE_ENV` is `production`. */
  allowForgeableKey?: boolean;
}

/** What snarkjs takes where these functions take options. Only its `warn` is used. */
export interface Logger {
  warn?: (text: string) => void;
}

/** Later versions may add kinds. */
export type ErrorKind =
  | "Io"
  | "Format"
  | "Input"
  | "Assertion"
  | "Limit"
  | "Mismatch"
  | "SelfCheck"
  | "Forgeable"
  | "Unavailable"
  | "OutOfMemory"
  | "Device";

/** Every failure. Its message names the file or signal and the cause, and no private value. */
export class SnarkjetError extends Error {
  override readonly name = "SnarkjetError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
    /** Whether a GPU may be to blame, so that the same work could succeed without it. */
    readonly isGpuFault: boolean = false,
  ) {
    super(message);
  }
}
