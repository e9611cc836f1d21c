// The package in Node: the native library, on threads of its own.

import type { Engine } from "../engine.js";
import type { CallSettings, Settings } from "../settings.js";
import type { Backend } from "../types.js";
import { type Cancellation, type Choices, type Listener, type NativeKey, addon } from "./addon.js";
import { call, rejectAll } from "./calls.js";
import { NodeFile } from "./files.js";

const keys = new Set<NativeKey>();
/** Shared by the witnesses since the last `terminate`. */
let shared: Cancellation | undefined;

export const engine: Engine<NodeFile> = {
  take: (source, what) => new NodeFile(source, what),

  async load({ zkey, wasm }, isOneShot, settings) {
    const circuit = await wasm?.open(settings);
    const provingKey = await zkey.open(settings);
    const key = new (addon().Key)();
    const [backend, device, weakness] = await call<string[]>(settings, (listener) => {
      key.load(provingKey, circuit, choices(settings), isOneShot, (reply) => {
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
      weakness,
      fullProve: (input, given) =>
        call(given, (listener) => key.fullProve(input, cancellation(), listener)),
      async prove(witness, given) {
        const wtns = await witness.open(given);
        return call(given, (listener) => key.prove(wtns, listener));
      },
      verificationKey: (given) => text(given, (listener) => key.verificationKey(listener)),
      unload: () => unload(key),
    };
  },

  async witness(wasm, input, path, settings) {
    const out = path === undefined ? undefined : addon().absolute(path);
    const circuit = await wasm.open(settings);
    return call(settings, (listener) =>
      addon().witness(circuit, input, out, choices(settings), cancellation(), listener),
    );
  },

  async inputText(file, settings) {
    const input = await file.open(settings);
    return text(settings, (listener) => addon().inputText(input, listener));
  },

  verify(key, signals, proof, refusesForgeable, settings) {
    return call(settings, (listener) =>
      addon().verify(key, signals, proof, refusesForgeable, listener),
    );
  },

  async verificationKey(zkey, settings) {
    const key = await zkey.open(settings);
    return text(settings, (listener) => addon().verificationKey(key, listener));
  },

  calldata: (proof, signals) => text({}, (listener) => addon().calldata(proof, signals, listener)),

  terminate(error) {
    rejectAll(error);
    shared?.cancel();
    shared = undefined;
    keys.forEach((key) => key.unload(() => {}));
    keys.clear();
  },
};

function cancellation(): Cancellation {
  return (shared ??= new (addon().Cancellation)());
}

function choices({ backend = "auto", ...others }: Settings): Choices {
  return { ...others, backend: backend === "wasm" ? "cpu" : backend };
}

/** A call that gives one string. */
async function text(
  settings: CallSettings,
  begin: (listener: Listener<string[]>) => void,
): Promise<string> {
  return (await call(settings, begin))[0];
}

async function unload(key: NativeKey): Promise<void> {
  // Only `terminate` can reject it, and that unloads every key.
  await call({}, (listener) => key.unload(listener)).catch(() => {});
  keys.delete(key);
}
