// The demo page, built as a static site, in Chromium.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";

import * as snarkjs from "snarkjs";
import { build } from "vite";

import { throwawayKey } from "./keys.js";
import { EXAMPLE, PACKAGE, endlessCircuit, launch, serve } from "./site.js";

const example = (name) => path.join(EXAMPLE, name);
const KEY = JSON.parse(fs.readFileSync(example("verification_key.json")));
const INPUT = fs.readFileSync(example("input.json"), "utf8").trim();

const root = fs.mkdtempSync(path.join(os.tmpdir(), "snarkjet-"));
const outDir = path.join(root, "demo");
await build({ root: path.join(PACKAGE, "demo"), logLevel: "error", build: { outDir } });
const [browser, url] = [await launch(), await serve({ "/": outDir }, { isolated: true })];

after(async () => {
  await browser.close();
  await globalThis.curve_bn128?.terminate();
  fs.rmSync(root, { recursive: true });
});

/** A test on a page of its own. `prepare` is given the page before it loads. */
function testPage(name, body, prepare = () => {}) {
  test(name, async (context) => {
    const page = await browser.newPage();
    context.after(() => page.close());
    await prepare(page);
    await page.goto(url);
    await body(page);
  });
}

const file = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
const state = (page, name) => page.waitForSelector(`#status[data-state="${name}"]`);
const shown = (page, id) => page.textContent(`#${id}:not([hidden])`);

async function choose(page, files) {
  await page.setInputFiles("#chooser", files);
  await page.waitForSelector('#status:not([data-state="working"])');
}

async function prove(page) {
  await page.click("#prove");
  await state(page, "verified");
}

async function proveExample(page) {
  await page.click("#example");
  await prove(page);
}

async function download(page, name, click = () => page.click(`a[download="${name}"]`)) {
  const [saved] = await Promise.all([page.waitForEvent("download"), click()]);
  return JSON.parse(fs.readFileSync(await saved.path()));
}

/** Drops a file on the page, or with no name only text. */
async function drop(page, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      if (name) transfer.items.add(new File([text], name));
      else transfer.setData("text/plain", text);
      return transfer;
    },
    [name, text],
  );
  await page.dispatchEvent("body", "drop", { dataTransfer });
}

/** Keeps the page's first proof from its worker until `release()` is called there. */
function holdFirstProof(page) {
  return page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (...message) {
      const send = () => postMessage.apply(this, message);
      if (message[0].call === "prove" && !window.release) window.release = send;
      else send();
    };
  });
}

async function beginHeldProof(page) {
  await page.click("#example");
  await page.click("#prove");
  await page.waitForFunction(() => !!window.release);
}

async function finishHeldProof(page) {
  await page.evaluate(() => window.release());
  await state(page, "verified");
}

const requests = [];
testPage(
  "it proves the example, explains a bad file, and sends nothing",
  async (page) => {
    await proveExample(page);
    const proof = await download(page, "proof.json");
    assert.deepEqual(await download(page, "public.json"), ["72", "12"]);
    assert.ok(await snarkjs.groth16.verify(KEY, ["72", "12"], proof));
    assert.deepEqual(await download(page, "verification_key.json"), KEY);

    await choose(page, file("mine.zkey", fs.readFileSync(example("circuit.wasm"))));
    await page.click("#prove");
    assert.match(await shown(page, "error"), /^The proving key: .*zkey/);
    assert.ok(await page.isHidden("#result"));
    const ownFile = new RegExp(`^GET (blob:|data:|${url}(assets/[\\w.-]+)?$)`);
    assert.deepEqual(
      requests.filter((request) => !ownFile.test(request)),
      [],
    );
  },
  (page) => page.on("request", (request) => requests.push(`${request.method()} ${request.url()}`)),
);

testPage(
  "the input and the backend are locked during a proof, and a later change withdraws it",
  async (page) => {
    await beginHeldProof(page);
    await page.type("#input", "7");
    assert.equal((await page.inputValue("#input")).trim(), INPUT);
    for (const id of ["backend", "chooser", "example"]) assert.ok(await page.isDisabled(`#${id}`));
    await finishHeldProof(page);

    await page.selectOption("#backend", "wasm");
    assert.ok(await page.isHidden("#result"));
    await prove(page);
    await page.type("#input", " ");
    assert.ok(await page.isHidden("#result"));
    assert.equal(await page.textContent("#status"), "Ready");
  },
  holdFirstProof,
);

testPage(
  "a file dropped during a proof is named as not taken",
  async (page) => {
    await beginHeldProof(page);
    await drop(page, "<b>late.json", "{}");
    await finishHeldProof(page);
    assert.match(await shown(page, "notice"), /^Not taken.*<b>late.json/);
    assert.equal(await page.inputValue("#input"), INPUT);
  },
  holdFirstProof,
);

testPage("a proof that would never end can be cancelled, and another made", async (page) => {
  await choose(page, example("circuit_final.zkey"));
  await choose(page, [file("endless.wasm", endlessCircuit()), file("zero.json", '{"x": 0}')]);
  await page.click("#prove");
  await page.waitForSelector("#witness.running");
  const ended = page.workers().map((worker) => new Promise((end) => worker.once("close", end)));
  await page.click("#cancel");
  await Promise.all(ended);
  assert.equal(await page.textContent("#status"), "Cancelled");
  assert.ok((await page.isHidden("#result")) && (await page.isHidden("#error")));
  await proveExample(page);
});

testPage(
  "a UTF-16 input is read by its mark, in a browser that reads every file as UTF-8",
  async (page) => {
    await choose(page, [example("circuit.wasm"), example("circuit_final.zkey")]);
    await choose(page, file("wide.json", Buffer.from(`\ufeff${INPUT}`, "utf16le")));
    assert.equal(await page.inputValue("#input"), INPUT);
    await prove(page);
  },
  (page) =>
    page.addInitScript(() => {
      // As the standard has it, and Firefox.
      Blob.prototype.text = async function () {
        return new TextDecoder().decode(await this.arrayBuffer());
      };
    }),
);

testPage("a click that slips still downloads, and dropped text leaves the proof", async (page) => {
  await proveExample(page);
  const link = page.locator('a[download="public.json"]');
  await link.scrollIntoViewIfNeeded();
  const { x, y } = await link.boundingBox();
  const slip = async () => {
    await page.mouse.move(x + 20, y + 10);
    await page.mouse.down();
    await page.mouse.move(x + 32, y + 14, { steps: 4 });
    await page.mouse.up();
    assert.ok(await page.isVisible("#result"));
  };
  assert.deepEqual(await download(page, "public.json", slip), ["72", "12"]);
  await drop(page, undefined, "72");
  assert.ok(await page.isVisible("#result"));
});

testPage(
  "two JSON files at once are refused, and one that replaces another says so",
  async (page) => {
    await choose(page, [example("input.json"), example("verification_key.json")]);
    assert.equal(await page.inputValue("#input"), "");
    assert.match(await shown(page, "error"), /^input.json, verification_key.json: only one/);

    await choose(page, example("input.json"));
    assert.ok(await page.isHidden("#notice"));
    await choose(page, file("other.json", "{}"));
    assert.equal(await shown(page, "notice"), "other.json replaced the input from input.json.");
    assert.match(await page.textContent("#json dd"), /^other.json/);
    await page.fill("#input", INPUT);
    assert.equal(await page.textContent("#json dd"), "other.json, edited");
  },
);

testPage("every proof with a forgeable key has its warning beside it", async (page) => {
  await choose(page, [example("circuit.wasm"), example("input.json")]);
  await choose(page, file("dev.zkey", throwawayKey()));
  for (const backend of ["auto", "wasm"]) {
    await page.selectOption("#backend", backend);
    await prove(page);
    assert.match(await page.locator("#warnings li").textContent(), /throwaway/);
  }
});

testPage("a missing or empty input is named", async (page) => {
  await choose(page, [example("circuit.wasm"), example("circuit_final.zkey")]);
  assert.equal(await page.textContent("#status"), "Waiting for an input");
  await choose(page, file("none.json", ""));
  assert.match(await shown(page, "error"), /^none.json: .*empty/);
  await choose(page, file("spaces.json", " \n"));
  assert.match(await shown(page, "error"), /^spaces.json: .*blank/);
  assert.ok(await page.isDisabled("#prove"));
});

testPage("a key that has changed on disk is asked for again", async (page) => {
  const [zkey, whole] = [path.join(root, "mine.zkey"), example("circuit_final.zkey")];
  fs.writeFileSync(zkey, fs.readFileSync(whole).subarray(0, 1000));
  fs.utimesSync(zkey, 1e9, 1e9);
  await choose(page, [example("circuit.wasm"), example("input.json"), zkey]);
  await page.click("#prove");
  assert.match(await shown(page, "error"), /truncated/);

  fs.copyFileSync(whole, zkey);
  await page.click("#prove");
  assert.match(await shown(page, "error"), /proving key: mine.zkey has changed.*choose it again$/);
  await choose(page, zkey);
  await prove(page);
});

testPage("an example that cannot be fetched leaves no proof under its error", async (page) => {
  await proveExample(page);
  await page.evaluate(() => void (window.fetch = async () => new Response("", { status: 503 })));
  await page.click("#example");
  assert.match(await shown(page, "error"), /fetch the example's/);
  assert.ok(await page.isHidden("#result"));
});

testPage(
  "a proof and its downloads need only one WebAssembly module",
  async (page) => {
    await page.selectOption("#backend", "wasm");
    await page.click("#example");
    await page.click("#prove");
    await page.waitForSelector('#status:is([data-state="verified"], [data-state="failed"])');
    assert.equal(await page.textContent("#error"), "");
    assert.deepEqual(await download(page, "verification_key.json"), KEY);
  },
  async (page) => {
    await page.addInitScript(() => {
      Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
      navigator.gpu.requestAdapter = async () => null;
    });
    await page.route("**/webgpu*.wasm", (route) => route.abort());
  },
);
