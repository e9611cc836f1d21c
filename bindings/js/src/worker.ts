// The worker that holds the WebAssembly module, and the workers that are its threads.

import * as threads from "../wasm/threads.js";
import * as webgpu from "../wasm/webgpu.js";
import type { Calls, Failure, Notice, Reply, Request, Role } from "./messages.js";
import type { Stage } from "./types.js";

/** What both builds have. */
type Library = Omit<typeof webgpu, "default" | "initSync">;
type Implementation = {
  [Name in keyof Calls]: (
    ...parameters: Parameters<Calls[Name]>
  ) => ReturnType<Calls[Name]> | Promise<ReturnType<Calls[Name]>>;
};

const keys = new Map<number, { key: webgpu.Key; circuit?: webgpu.Circuit }>();

addEventListener("message", ({ data }: MessageEvent<Role>) => void assume(data), { once: true });

async function assume(role: Role): Promise<void> {
  if ("memory" in role) {
    threads.initSync(role);
    postMessage("ready");
    try {
      return threads.joinPool();
    } catch (error) {
      // The parent is now waiting for this thread for good, so the page must be told directly.
      return new BroadcastChannel(role.alarm).postMessage(describe(error));
    }
  }
  const library = start(role.threads, role.alarm);
  let last: Promise<unknown> = library.catch(() => {});
  addEventListener("message", ({ data }: MessageEvent<Request>) => {
    last = last.then(() => serve(library, data));
  });
}

async function start(poolSize: number, alarm: string): Promise<Library> {
  if (poolSize === 0) {
    await webgpu.default();
    return webgpu;
  }
  await threads.default();
  const [module, memory] = threads.moduleAndMemory();
  // A browser starts a worker only while its parent is free, so all must be up before any is used.
  const ready = Array.from({ length: poolSize }, () => {
    const thread = new Worker(location.href, { type: "module" });
    thread.postMessage({ module, memory, alarm } satisfies Role);
    return new Promise((resolve, reject) => {
      thread.onmessage = resolve;
      thread.onerror = reject;
    });
  });
  await Promise.all(ready);
  threads.startPool(poolSize);
  return threads;
}

async function serve(library: Promise<Library>, request: Request): Promise<void> {
  const { id, call, parameters, wantsLog } = request;
  const reply = (message: Reply): void => postMessage(message);
  const notify = (notice: Notice): void => {
    if (wantsLog || !("log" in notice)) reply({ id, ...notice });
  };
  try {
    const calls = implementation(await library, id, notify);
    const result = await (calls[call] as (...parameters: unknown[]) => unknown)(...parameters);
    const transfer = result instanceof Uint8Array ? [result.buffer as ArrayBuffer] : [];
    postMessage({ id, result } satisfies Reply, { transfer });
  } catch (error) {
    reply({ id, failure: describe(error) });
  }
}

function describe(error: unknown): Failure {
  const { kind, message, isGpuFault = false } = Object(error) as Partial<Failure>;
  if (kind !== undefined && message !== undefined) {
    return { kind, message, isGpuFault, isFatal: false };
  }
  if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) {
    const cause = `WebAssembly stopped, most likely for lack of memory: ${message}`;
    return { kind: "OutOfMemory", message: cause, isGpuFault, isFatal: true };
  }
  const cause = `snarkjet's WebAssembly cannot run: ${message ?? "a thread did not start"}`;
  return { kind: "Unavailable", message: cause, isGpuFault, isFatal: true };
}

function implementation(
  library: Library,
  id: number,
  notify: (notice: Notice) => void,
): Implementation {
  /** Reports that `stage` begins, and returns what reports its end. */
  function begin(stage: Stage): () => void {
    const start = performance.now();
    notify({ progress: { stage, fraction: 0, milliseconds: 0 } });
    return () =>
      notify({ progress: { stage, fraction: 1, milliseconds: performance.now() - start } });
  }

  function calculate(circuit: webgpu.Circuit, input: string): webgpu.Witness {
    const end = begin("witness");
    const witness = circuit.witness(input, (isWarning: boolean, text: string) =>
      notify(isWarning ? { warning: text } : { log: text }),
    );
    end();
    return witness;
  }

  function warnOfKey(warning: string, key: string): void {
    notify({ warning, key });
  }

  function read(wtns: Uint8Array): webgpu.Witness {
    try {
      return new library.Witness(wtns);
    } finally {
      wtns.fill(0);
    }
  }

  return {
    async load(zkey, wasm, { onGpu, isOneShot, constantWork, verificationKey }) {
      const end = begin("load");
      const circuit = wasm && new library.Circuit(wasm);
      const loading = library.Key.load(
        zkey,
        onGpu,
        isOneShot,
        constantWork,
        verificationKey,
        warnOfKey,
      );
      const key = await loading.catch((error: unknown) => {
        circuit?.free();
        throw error;
      });
      keys.set(id, { key, circuit });
      end();
      return { handle: id, device: key.device(), weakness: key.weakness() };
    },

    async prove(handle, given) {
      const { key, circuit } = keys.get(handle)!;
      const witness = typeof given === "string" ? calculate(circuit!, given) : read(given);
      let end = begin("prove");
      try {
        const files = await key.prove(witness, () => {
          end();
          end = begin("check");
        });
        end();
        return files;
      } finally {
        witness.free();
      }
    },

    verificationKeyOf: (handle) => keys.get(handle)!.key.verificationKey(),

    unload(handle) {
      Object.values(keys.get(handle) ?? {}).forEach((part) => part?.free());
      keys.delete(handle);
    },

    witness(wasm, input) {
      const circuit = new library.Circuit(wasm);
      let witness: webgpu.Witness | undefined;
      try {
        witness = calculate(circuit, input);
        return witness.bytes();
      } finally {
        witness?.free();
        circuit.free();
      }
    },

    inputText: library.inputText,
    verify: (...parameters) => library.verify(...parameters, warnOfKey),
    verificationKey: (zkey) => library.verificationKey(zkey, warnOfKey),
    calldata: library.calldata,
  };
}
