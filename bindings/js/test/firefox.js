// The browser's tests that need no more than a page, in Firefox over WebDriver.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";

import { testArguments } from "./arguments.js";
import { testKeys } from "./keys.js";
import { testParity } from "./parity.js";
import { testResidents } from "./residents.js";
import { EXAMPLE, FILES_BY_URL, TOOLS, bundle, project, serve } from "./site.js";

const root = await project();
const env = { ...process.env, HOME: root, PATH: `${TOOLS}/firefox/bin:${process.env.PATH}` };
const driver = spawn("geckodriver", ["--port=0", "--websocket-port=0"], {
  env,
  stdio: ["ignore", "pipe", "ignore"],
});
const [address] = /127[\d.:]+/.exec((await once(driver.stdout, "data"))[0]);
driver.stdout.resume();

async function command(route, body, method = "POST") {
  const response = await fetch(`http://${address}/session${route}`, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  const { value } = await response.json();
  assert.ok(response.ok, value?.message);
  return value;
}

const firefox = { binary: `${TOOLS}/firefox/bin/FirefoxApp/firefox`, args: ["-headless"] };
const alwaysMatch = { timeouts: { script: 120_000 }, "moz:firefoxOptions": firefox };
const session = `/${(await command("", { capabilities: { alwaysMatch } })).sessionId}`;

after(async () => {
  await command(session, undefined, "DELETE").finally(() => driver.kill());
  await globalThis.curve_bn128?.terminate();
  fs.rmSync(root, { recursive: true, maxRetries: 5 });
});

/** A function that gives what a script returns, on a new page of the site in `folder`. */
async function runner(folder, isolated) {
  const url = await serve({ "/": folder, "/example/": EXAMPLE }, { isolated });
  return async (script, more = {}) => {
    await command(`${session}/url`, { url });
    // WebDriver's own scripts run in another realm than the page's.
    const source = `(async () => JSON.stringify(await (${script})(${JSON.stringify({ ...FILES_BY_URL, ...more })})))()`;
    return JSON.parse(
      await command(`${session}/execute/sync`, {
        script: "return window.eval(arguments[0])",
        args: [source],
      }),
    );
  };
}

const plain = await runner(path.join(root, "dist"), false);
const isolated = await runner(await bundle(root, "development"), true);

test("an isolated page proves on every core", async () => {
  const [device, cores] = await isolated(async ({ zkey }) => {
    const prover = await snarkjet.Prover.create({ zkey }, { backend: "wasm" });
    return [prover.device, navigator.hardwareConcurrency];
  });
  assert.match(device, new RegExp(`^CPU, ${cores} thread`));
});

testArguments(plain);
testKeys({ development: isolated, production: plain });
testParity(isolated);
testResidents(plain);
