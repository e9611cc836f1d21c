// The package's end of a worker.

import { asError, listener } from "../notices.js";
import type { CallSettings } from "../settings.js";
import { SnarkjetError } from "../types.js";
import {
  type Calls,
  type ModuleName,
  type Reply,
  type Request,
  type Role,
  type Thread,
  buffersOf,
} from "./protocol.js";

/** How a browser or Node starts workers. */
export interface Host {
  /** How many threads may share memory. */
  cores(): number;
  /** A worker that is listening, and the module for it. */
  start(module: ModuleName): Promise<{ thread: Thread; wasm: string | Uint8Array }>;
}

interface Waiting {
  notify(notice: string): void;
  resolve(result: unknown): void;
  reject(error: SnarkjetError): void;
}

/** The running workers, by the size of their pools. The one without a pool is the one with WebGPU. */
const running = new Map<number, Client>();

export class Client {
  readonly #thread: Promise<Thread | undefined>;
  readonly #alarm = new BroadcastChannel(`snarkjet ${Math.random()}`);
  readonly #waiting = new Map<number, Waiting>();
  #requests = 0;
  #stopped?: SnarkjetError;

  /** The worker that has all cores, if `parallel` and memory may be shared between threads. */
  static get(host: Host, parallel: boolean): Client {
    const threads = parallel && host.cores() > 1 ? host.cores() : 0;
    return running.get(threads) ?? new Client(host, threads);
  }

  static stopAll(error: SnarkjetError): void {
    running.forEach((client) => client.#stop(error));
  }

  private constructor(
    host: Host,
    private readonly threads: number,
  ) {
    running.set(threads, this);
    this.#alarm.onmessage = ({ data }) => this.#stop(asError(data));
    (this.#alarm as { unref?(): void }).unref?.();
    const fail = (cause: string): undefined =>
      void this.#stop(new SnarkjetError("Unavailable", `snarkjet's worker stopped: ${cause}`));
    this.#thread = host.start(threads ? "threads" : "webgpu").then(
      ({ thread, wasm }) => {
        thread.listen((reply: Reply) => this.#receive(reply));
        thread.onFailure(fail);
        thread.post({ threads, wasm, alarm: this.#alarm.name } satisfies Role);
        return thread;
      },
      (error: Error) => fail(error.message),
    );
  }

  get isRunning(): boolean {
    return !this.#stopped;
  }

  /** Bytes among the `parameters` move to the worker, and are gone from here. */
  call<Name extends keyof Calls>(
    settings: CallSettings,
    call: Name,
    ...parameters: Parameters<Calls[Name]>
  ): Promise<ReturnType<Calls[Name]>> {
    return new Promise((resolve, reject) => {
      settings.terminated?.throwIfAborted();
      if (this.#stopped) return reject(this.#stopped);
      const request: Request = {
        id: this.#requests++,
        call,
        parameters,
        wantsLog: !!settings.onLog,
      };
      this.#waiting.set(request.id, { notify: listener(settings, reject), resolve, reject });
      const post = (thread?: Thread): void => {
        thread?.hold?.(true);
        thread?.post(request, buffersOf(parameters));
      };
      this.#thread.then(post).catch(reject);
    });
  }

  #receive(reply: Reply): void {
    const waiting = this.#waiting.get(reply.id);
    if (!waiting) return;
    if ("notice" in reply) return waiting.notify(reply.notice);
    this.#waiting.delete(reply.id);
    void this.#thread.then((thread) => thread?.hold?.(this.#waiting.size > 0));
    if ("result" in reply) return waiting.resolve(reply.result);
    const error = asError(reply.failure);
    waiting.reject(error);
    if (reply.failure.isFatal) this.#stop(error);
  }

  #stop(error: SnarkjetError): void {
    if (this.#stopped) return;
    this.#stopped = error;
    running.delete(this.threads);
    void this.#thread.then((thread) => thread?.terminate());
    this.#alarm.close();
    this.#waiting.forEach(({ reject }) => reject(error));
    this.#waiting.clear();
  }
}
