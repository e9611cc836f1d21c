// This system's name, as napi-rs spells it.

import { existsSync } from "node:fs";

export function platform(): string {
  const { platform, arch } = process;
  if (platform === "win32") return `${platform}-${arch}-msvc`;
  if (platform !== "linux") return `${platform}-${arch}`;
  const isMusl = ["x86_64", "aarch64"].some((name) => existsSync(`/lib/ld-musl-${name}.so.1`));
  // Debian can have musl's loader beside its own.
  return `${platform}-${arch}-${isMusl && !existsSync("/etc/ld.so.cache") ? "musl" : "gnu"}`;
}
