import type { UserConfig } from "vite";

export default {
  base: "./",
  server: {
    host: "127.0.0.1",
    fs: { allow: ["..", "../../../examples"] },
    // These isolate the page, which lets WebAssembly use every core. The package works without.
    headers: {
      "Cross-Origin-Opener-Policy": "same-origin",
      "Cross-Origin-Embedder-Policy": "require-corp",
    },
  },
} satisfies UserConfig;
