// Keys and circuits that stay loaded between calls: an LRU cache, keyed by their files' identities.

import { system } from "#system";

import type { KeyFiles, Loaded } from "./engine.js";
import { type Identity, TakenFile } from "./files.js";
import type { Settings } from "./settings.js";
import { type Files, SnarkjetError } from "./types.js";

const MOST_RESIDENTS = 8;
/** A key is loaded for one proof at first. It is prepared for many when this call comes. */
const PREPARING_CALL = 3;

interface Resident {
  /** Its options and its files' outlines. */
  outline: string;
  digest: Promise<string>;
  bytes: number;
  /** It has ended once the key is loaded, and prepared if that has begun. */
  ready: Promise<Loaded>;
  calls: number;
  /** The calls that have not ended. */
  users: number;
}

/** The most recently used comes last. */
const residents = new Set<Resident>();

/** Takes the files at once. */
export function takeFiles(sources: Partial<Files>): KeyFiles {
  const take = (name: keyof Files, what: string): TakenFile | undefined =>
    name in sources ? new TakenFile(sources[name]!, what) : undefined;
  return { wasm: take("wasm", "the circuit"), zkey: take("zkey", "the proving key") };
}

/** Takes the files at once, and lends `use` what they hold, loading it unless it is resident. */
export async function withLoaded<T>(
  sources: Partial<Files>,
  settings: Settings,
  use: (loaded: Loaded, files: KeyFiles) => Promise<T>,
): Promise<T> {
  const files = takeFiles(sources);
  const resident = await enter(files, settings);
  try {
    if (++resident.calls === PREPARING_CALL && files.zkey) {
      // A key that cannot be prepared still proves.
      const prepare = (loaded: Loaded): Promise<Loaded> =>
        loaded.prepare(settings).then(
          () => loaded,
          () => loaded,
        );
      resident.ready = resident.ready.then(prepare);
    }
    const loaded = await resident.ready.catch((error: unknown) => {
      residents.delete(resident);
      throw error;
    });
    return await use(loaded, files).catch((error: unknown) => {
      if (!isCallersFault(error)) residents.delete(resident);
      throw error;
    });
  } finally {
    resident.users--;
    await unloadIfDone(resident);
  }
}

export function forgetAll(): void {
  residents.clear();
}

/** The resident for `files`, which counts the caller among its users. */
async function enter(files: KeyFiles, settings: Settings): Promise<Resident> {
  const identities: (Identity | null | undefined)[] = [];
  for (const file of [files.wasm, files.zkey])
    identities.push(await (file?.identity(settings) ?? null));
  const { backend, constantWork, verificationKey, witnessTimeLimit, witnessMemoryLimit } = settings;
  const options = [backend, constantWork, verificationKey, witnessTimeLimit, witnessMemoryLimit];
  const outline = JSON.stringify([options, identities.map((it) => it?.outline)]);
  const digest = Promise.all(identities.map((it) => it?.digest)).then(String);
  const bytes = identities.reduce((sum, it) => sum + (it?.size ?? 0), 0);
  const mayStay = !identities.includes(undefined) && bytes <= system.residentBytes;

  // A first call finds nothing with its outline, and so does not wait for its digest.
  for (const known of [...residents].filter((it) => mayStay && it.outline === outline)) {
    if ((await known.digest) !== (await digest)) continue;
    const isIntact = await known.ready.then(
      (loaded) => loaded.isIntact,
      () => false,
    );
    if (!residents.delete(known)) continue;
    if (!isIntact) {
      await unloadIfDone(known);
      continue;
    }
    settings.terminated?.throwIfAborted();
    files.zkey?.discard();
    files.wasm?.discard();
    known.users++;
    residents.add(known);
    return known;
  }

  settings.terminated?.throwIfAborted();
  const load = async (): Promise<Loaded> => {
    const loaded = await system.engine().load(files, true, settings);
    // A path is opened some time after it is stamped, and may have led to another file by then.
    const hasChanged = (file: TakenFile | undefined, index: number): boolean =>
      !!file?.local && file.local.stamp()?.stamp !== identities[index]?.outline;
    if ([files.wasm, files.zkey].some(hasChanged)) residents.delete(resident);
    return loaded;
  };
  const ready = (mayStay ? makeRoom(bytes) : Promise.resolve()).then(load);
  const resident: Resident = { outline, digest, bytes, ready, calls: 0, users: 1 };
  if (mayStay) residents.add(resident);
  return resident;
}

function makeRoom(bytes: number): Promise<unknown> {
  const held = (): number => [...residents].reduce((sum, it) => sum + it.bytes, bytes);
  const leaving = [];
  for (const oldest of residents) {
    if (residents.size < MOST_RESIDENTS && held() <= system.residentBytes) break;
    residents.delete(oldest);
    leaving.push(unloadIfDone(oldest));
  }
  return Promise.all(leaving);
}

async function unloadIfDone(resident: Resident): Promise<void> {
  if (resident.users > 0 || residents.has(resident)) return;
  await resident.ready.then(
    (loaded) => loaded.unload(),
    () => {},
  );
}

/** Whether a failure says nothing against the key or its device. */
function isCallersFault(error: unknown): boolean {
  const kinds = ["Input", "Assertion", "Limit", "Mismatch", "Format"];
  return error instanceof SnarkjetError && kinds.includes(error.kind);
}
