// What a user has: the packed package in a project of their own, bundled by Vite, in Chromium.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";

import { chromium } from "playwright-core";
import { build } from "vite";

export const PACKAGE = path.resolve(import.meta.dirname, "..");
export const EXAMPLE = path.resolve(PACKAGE, "../../examples/invoice");
export const TOOLS = path.resolve(PACKAGE, "../../.tools");
/** What a script in a page is given. */
export const FILES_BY_URL = {
  input: JSON.parse(fs.readFileSync(path.join(EXAMPLE, "input.json"))),
  wasm: "/example/circuit.wasm",
  zkey: "/example/circuit_final.zkey",
};

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};
const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** The module of a circuit that logs for ever when its input `x` is 0. */
export function endlessCircuit() {
  const [cwd, checkout] = [fs.mkdtempSync(path.join(os.tmpdir(), "snarkjet-")), `${PACKAGE}/../..`];
  fs.copyFileSync(`${checkout}/tests/cases/circuits/collatz.circom`, path.join(cwd, "c.circom"));
  const circom = `${checkout}/.tools/npm/node_modules/circom-2.2.3/cli.js`;
  execFileSync(process.execPath, [circom, "c.circom", "--wasm"], { cwd });
  const module = fs.readFileSync(path.join(cwd, "c_js/c.wasm"));
  fs.rmSync(cwd, { recursive: true });
  return module;
}

/** Packs the package and its addons into `folder`, and gives the files' paths. */
export function packed(folder) {
  execFileSync(process.execPath, [path.join(PACKAGE, "pack.js"), folder]);
  const files = fs
    .readdirSync(folder)
    .filter((name) => name.endsWith(".tgz"))
    .sort();
  const [main, ...addons] = files.map((name) => path.join(folder, name));
  return { main, addons };
}

/** An empty project outside the checkout, which has installed the packed package. */
export function installed({ withAddon = false } = {}) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "snarkjet-"));
  const { main, addons } = packed(root);
  fs.writeFileSync(path.join(root, "package.json"), '{ "type": "module" }');
  const packages = [main, path.join(PACKAGE, "node_modules/ejs"), ...(withAddon ? addons : [])];
  execFileSync(
    "npm",
    ["install", "--offline", "--no-audit", "--install-links", "--ignore-scripts", ...packages],
    { cwd: root },
  );
  return root;
}

/** A project with no configuration, whose page has the package as `window.snarkjet`. */
export async function project() {
  const root = installed();
  const script = 'import * as snarkjet from "snarkjet"; window.snarkjet = snarkjet;';
  fs.writeFileSync(path.join(root, "index.html"), `<script type="module">${script}</script>`);
  await build({ root, logLevel: "error" });
  return root;
}

/** Builds a project once more, with this `NODE_ENV`, and gives the folder of the site. */
export async function bundle(root, environment) {
  const outDir = path.join(root, environment);
  const define = { "process.env.NODE_ENV": JSON.stringify(environment) };
  await build({ root, logLevel: "error", define, build: { outDir } });
  return outDir;
}

/** Serves folders on loopback, each under its prefix. */
export async function serve(folders, { isolated }) {
  const server = http.createServer((request, response) => {
    const url = new URL(request.url, "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
    const [prefix, folder] = Object.entries(folders).findLast(([prefix]) => url.startsWith(prefix));
    fs.readFile(path.join(folder, url.slice(prefix.length)), (error, content) => {
      const type = TYPES[path.extname(url)] ?? "application/octet-stream";
      const headers = { "Content-Type": type, "Content-Length": content?.length ?? 0 };
      response
        .writeHead(error ? 404 : 200, { ...headers, ...(isolated && ISOLATION) })
        .end(content);
    });
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  server.unref();
  return `http://127.0.0.1:${server.address().port}/`;
}

/** Chromium with its software adapter for WebGPU, and with no way out of this machine. */
export function launch() {
  const folders = process.env.PATH.split(path.delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const executablePath = candidates.find((file) => fs.existsSync(file));
  if (!executablePath) throw new Error("this needs chromium on the PATH");
  const args = [
    "--enable-unsafe-webgpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  return chromium.launch({ executablePath, args });
}

/** A page on which the package has loaded. */
export async function open(browser, url) {
  const page = await browser.newPage();
  await page.goto(url);
  await page.waitForFunction(() => window.snarkjet);
  return page;
}
