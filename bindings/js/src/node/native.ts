// The library as a native addon, on threads of its own.

import type { Engine, Loaded } from "../engine.js";
import type { TakenFile } from "../files.js";
import { type CallSettings, choices } from "../settings.js";
import type { SnarkjetError } from "../types.js";
import type { Addon, Cancellation, File, Listener, Slot } from "./addon.js";
import { call, rejectAll } from "./calls.js";

const slots = new Set<Slot>();
/** Shared by the calls since the last `terminate`. */
let shared: Cancellation | undefined;

export function nativeEngine(addon: Addon): Engine {
  const cancellation = (): Cancellation => (shared ??= new addon.Cancellation());

  return {
    async load(files, isOneShot, settings) {
      const wasm = files.wasm && (await open(files.wasm, settings));
      const zkey = files.zkey && (await open(files.zkey, settings));
      const slot = new addon.Slot();
      const chosen = choices(
        settings,
        settings.backend === "wasm" ? "cpu" : settings.backend,
        isOneShot,
      );
      const load = (listener: Listener): void => {
        slot.load(zkey, wasm, chosen, (reply) => {
          // `terminate` came while it was loading.
          if (reply.json && !slots.has(slot)) slot.unload(() => {});
          if (reply.failure) slots.delete(slot);
          listener(reply);
        });
        slots.add(slot);
      };
      const loaded = {
        placement: await parsed(settings, load),
        isIntact: true,
        async prepare(given) {
          loaded.placement = await parsed(given, (listener) => slot.prepare(listener));
        },
        fullProve: (input, given) =>
          parsed(given, (listener) => slot.fullProve(input, cancellation(), listener)),
        async prove(witness, given) {
          const wtns = await open(witness, given);
          return parsed(given, (listener) => slot.prove(wtns, listener));
        },
        witness: async (input, given) =>
          (await call(given, (listener) => slot.witness(input, cancellation(), listener))).files[0],
        verificationKey: (given) => parsed(given, (listener) => slot.verificationKey(listener)),
        unload: () => unload(slot),
      } satisfies Loaded;
      files.zkey?.discard();
      files.wasm?.discard();
      return loaded;
    },

    async step({ request, inputs, paths }, settings) {
      const files: File[] = [];
      for (const input of inputs) files.push(await open(input, settings));
      return call(settings, (listener) =>
        addon.step(request, files, paths, cancellation(), listener),
      );
    },

    async saveWitness(path, wtns, inputs) {
      const paths = inputs.flatMap((input) => input.local?.path ?? []);
      await call({}, (listener) => addon.save(path, wtns, paths, listener));
    },
  };
}

export function terminateNative(error: SnarkjetError): void {
  rejectAll(error);
  shared?.cancel();
  shared = undefined;
  slots.forEach((slot) => slot.unload(() => {}));
  slots.clear();
}

async function open(file: TakenFile, settings: CallSettings): Promise<File> {
  return file.local?.path ?? file.read(settings);
}

async function parsed(settings: CallSettings, begin: (listener: Listener) => void): Promise<any> {
  return JSON.parse((await call(settings, begin)).json);
}

async function unload(slot: Slot): Promise<void> {
  // Only `terminate` can reject it, and that unloads every key.
  await call({}, (listener) => slot.unload(listener)).catch(() => {});
  slots.delete(slot);
}
