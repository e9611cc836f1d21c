// The package in Node: the native library, on threads of its own.

import { fileURLToPath } from "node:url";

import type { Engine } from "../engine.js";
import { read } from "../sources.js";
import type { Backend, Options, Source } from "../types.js";
import { type Choices, type File, type NativeKey, addon } from "./addon.js";
import { call, rejectAll } from "./calls.js";

const keys = new Set<NativeKey>();

export const engine: Engine = {
  async load({ zkey, wasm }, isOneShot, options) {
    const circuit = wasm === undefined ? undefined : await file(wasm, "the circuit", options);
    const provingKey = await file(zkey, "the proving key", options);
    const key = new (addon().Key)();
    const [backend, device] = await call<string[]>(options, (listener) => {
      key.load(provingKey, circuit, choices(options), isOneShot, (reply) => {
        // `terminate` came while it was loading.
        if ("result" in reply && !keys.has(key)) key.unload(() => {});
        if ("failure" in reply) keys.delete(key);
        listener(reply);
      });
      keys.add(key);
    });
    return {
      backend: backend as Backend,
      device,
      fullProve: (input, given) => call(given, (listener) => key.fullProve(input, listener)),
      async prove(witness, given) {
        const wtns = await file(witness, "the witness", given);
        return call(given, (listener) => key.prove(wtns, listener));
      },
      unload: () => unload(key),
    };
  },

  async witness(wasm, input, path, options) {
    const circuit = await file(wasm, "the circuit", options);
    return call(options, (listener) =>
      addon().witness(circuit, input, path, choices(options), listener),
    );
  },

  verify(key, signals, proof) {
    return call({}, (listener) => addon().verify(key, signals, proof, listener));
  },

  async verificationKey(zkey, options) {
    const key = await file(zkey, "the proving key", options);
    return (await call<string[]>({}, (listener) => addon().verificationKey(key, listener)))[0];
  },

  async calldata(proof, signals) {
    return (await call<string[]>({}, (listener) => addon().calldata(proof, signals, listener)))[0];
  },

  terminate() {
    rejectAll();
    keys.forEach((key) => key.unload(() => {}));
    keys.clear();
  },
};

function choices({ backend = "auto", ...others }: Options): Choices {
  return { ...others, backend: backend === "wasm" ? "cpu" : backend };
}

async function unload(key: NativeKey): Promise<void> {
  // Only `terminate` can reject it, and that unloads every key.
  await call({}, (listener) => key.unload(listener)).catch(() => {});
  keys.delete(key);
}

/** Paths are opened and bytes copied by the addon, off the event loop. */
async function file(source: Source, what: string, options: Options): Promise<File> {
  if (typeof source === "string" || source instanceof URL) {
    if (/^file:/i.test(`${source}`)) return fileURLToPath(source);
    if (typeof source === "string" && !/^https?:/i.test(source)) return source;
  }
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  return source instanceof Uint8Array ? source : read(source, what, options);
}
