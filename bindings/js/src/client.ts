// The page's end of a worker.

import type { Calls, Failure, Reply, Request, Role } from "./messages.js";
import { asError, notify } from "./notices.js";
import { type CallOptions, SnarkjetError } from "./types.js";

interface Waiting {
  options: CallOptions;
  resolve(result: unknown): void;
  reject(error: SnarkjetError): void;
}

/** The running workers, by the size of their pools. The one without a pool is the one with WebGPU. */
const running = new Map<number, Client>();

export class Client {
  readonly #worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  readonly #alarm = new BroadcastChannel(`snarkjet ${Math.random()}`);
  readonly #waiting = new Map<number, Waiting>();
  #requests = 0;
  #stopped?: SnarkjetError;

  /** The worker that has all cores, if `parallel` and the page may share memory between threads. */
  static get(parallel: boolean): Client {
    const cores = globalThis.navigator?.hardwareConcurrency ?? 1;
    const threads = parallel && globalThis.crossOriginIsolated && cores > 1 ? cores : 0;
    if (typeof Worker === "undefined") {
      throw new SnarkjetError("Unavailable", "this package needs a browser's workers");
    }
    return running.get(threads) ?? new Client(threads);
  }

  static stopAll(error: SnarkjetError): void {
    running.forEach((client) => client.#stop(error));
  }

  private constructor(private readonly threads: number) {
    running.set(threads, this);
    this.#worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#receive(data);
    this.#alarm.onmessage = ({ data }: MessageEvent<Failure>) => this.#stop(asError(data));
    this.#worker.onerror = ({ message = "its script cannot be loaded" }) =>
      this.#stop(new SnarkjetError("Unavailable", `snarkjet's worker stopped: ${message}`));
    this.#worker.postMessage({ threads, alarm: this.#alarm.name } satisfies Role);
  }

  /** Bytes among the `parameters` move to the worker, and are gone from here. */
  call<Name extends keyof Calls>(
    options: CallOptions,
    call: Name,
    ...parameters: Parameters<Calls[Name]>
  ): Promise<ReturnType<Calls[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.#stopped) return reject(this.#stopped);
      const id = this.#requests++;
      this.#waiting.set(id, { options, resolve, reject });
      const transfer = (parameters as unknown[]).flatMap((parameter) =>
        parameter instanceof Uint8Array ? [parameter.buffer as ArrayBuffer] : [],
      );
      const wantsLog = !!options.onLog;
      this.#worker.postMessage({ id, call, parameters, wantsLog } satisfies Request, transfer);
    });
  }

  #receive(reply: Reply): void {
    const waiting = this.#waiting.get(reply.id);
    if (!waiting) return;
    if (!("result" in reply || "failure" in reply)) return notify(waiting.options, reply);
    this.#waiting.delete(reply.id);
    if ("result" in reply) return waiting.resolve(reply.result);
    const error = asError(reply.failure);
    waiting.reject(error);
    if (reply.failure.isFatal) this.#stop(error);
  }

  #stop(error: SnarkjetError): void {
    this.#stopped = error;
    running.delete(this.threads);
    this.#worker.terminate();
    this.#alarm.close();
    this.#waiting.forEach(({ reject }) => reject(error));
    this.#waiting.clear();
  }
}
