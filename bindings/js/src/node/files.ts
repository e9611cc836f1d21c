// Files on this machine.

import { randomUUID } from "node:crypto";
import fs from "node:fs";

import type { LocalFile } from "../engine.js";
import type { TakenFile } from "../files.js";
import { SnarkjetError } from "../types.js";

/** Up to this many bytes are read at once, so that the file may then be deleted. */
const SMALL_FILE = 1 << 24;

export function localFile(path: string): LocalFile {
  const fail = (error: unknown): never => failAt(path, "read", error);
  const status = (): fs.BigIntStats | undefined => {
    try {
      return fs.statSync(path, { bigint: true });
    } catch {
      return undefined;
    }
  };
  return {
    path,
    // A small Buffer is part of a pool, which must not move to a worker.
    read: () => fs.promises.readFile(path).then((content) => new Uint8Array(content), fail),

    stamp() {
      const stats = status();
      if (!stats?.isFile()) return undefined;
      // A second change within one tick of the file system's clock would leave the stamp as it is.
      const tick = stats.ctimeNs % 10_000_000n === 0n ? 2000 : 20;
      const isSettled = Date.now() - Number(stats.ctimeMs) > tick;
      return isSettled
        ? { size: Number(stats.size), stamp: `${path} ${stampOf(stats)}` }
        : undefined;
    },

    readLater() {
      const stats = status();
      if (stats?.isFile() && stats.size <= SMALL_FILE) {
        const content = fs.readFileSync(path);
        return () => content;
      }
      const before = stampOf(stats);
      return () => {
        if (stampOf(status()) === before) return fs.readFileSync(path);
        throw new SnarkjetError("Io", `${path}: it has changed since the call`);
      };
    },
  };
}

function stampOf(stats?: fs.BigIntStats): string {
  return [stats?.dev, stats?.ino, stats?.size, stats?.mtimeNs, stats?.ctimeNs].join();
}

/** What the library does for itself when it is native: each file appears whole or not at all. */
export async function save(
  path: string,
  content: Uint8Array,
  mode: number,
  kept: TakenFile[],
): Promise<void> {
  const real = (name: string): Promise<string> => fs.promises.realpath(name).catch(() => name);
  const target = await real(path);
  for (const { local } of kept) {
    if (local && (await real(local.path)) === target) {
      throw new SnarkjetError("Input", `${path}: it is named both as an input and as an output`);
    }
  }
  const [draft, old] = [
    `${target}.${randomUUID()}.tmp`,
    await fs.promises.stat(target).catch(() => undefined),
  ];
  try {
    if (old && !old.isFile()) return await fs.promises.writeFile(target, content);
    await fs.promises.writeFile(draft, content, {
      mode: old?.mode ?? mode,
      flag: "wx",
      flush: true,
    });
    await fs.promises.rename(draft, target);
  } catch (error) {
    await fs.promises.rm(draft, { force: true });
    failAt(path, "write", error);
  }
}

function failAt(path: string, doing: string, error: unknown): never {
  const { code, message } = error as NodeJS.ErrnoException;
  throw new SnarkjetError("Io", `${path}: cannot ${doing} it: ${message}`, false, code);
}
