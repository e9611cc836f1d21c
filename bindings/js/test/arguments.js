// How the package takes its arguments, which is the same in a browser and in Node.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { EXAMPLE, endlessCircuit } from "./site.js";

const content = (name) => fs.readFileSync(path.join(EXAMPLE, name));
const GIVEN = {
  key: JSON.parse(content("verification_key.json")),
  bytes: { wasm: [...content("circuit.wasm")], zkey: [...content("circuit_final.zkey")] },
};

/** `run(script, more)` calls `script` with the example's files and `more`, beside the package. */
export function testArguments(run) {
  test("calls that reuse one input object each prove what it held", async () => {
    const totals = await run(async ({ input, wasm, zkey }) => {
      const { groth16, wtns, Prover } = snarkjet;
      const prover = await Prover.create({ zkey, wasm });
      const ways = [
        () => groth16.fullProve(input, wasm, zkey),
        () => prover.fullProve(input),
        async () => prover.prove(await wtns.calculate(input, wasm)),
      ];
      const proofs = ways.flatMap((way) => [1, 2, 3].map((qty) => ((input.qty = qty), way())));
      return (await Promise.all(proofs)).map(({ publicSignals }) => publicSignals[0]);
    });
    assert.deepEqual(totals, ["24", "36", "48", "24", "36", "48", "24", "36", "48"]);
  });

  test("bytes may be overwritten as soon as a call has returned", async () => {
    const results = await run(async ({ input, wasm, bytes }) => {
      const { groth16, wtns, zKey, Prover } = snarkjet;
      const all = { ...bytes, witness: [...(await wtns.calculate(input, wasm))] };
      const prover = await Prover.create({ zkey: Uint8Array.from(all.zkey) });
      const total = ({ publicSignals }) => publicSignals[0];
      const calls = [
        ({ wasm, zkey }) => groth16.fullProve(input, wasm, zkey).then(total),
        ({ zkey, witness }) => groth16.prove(zkey, witness).then(total),
        ({ witness }) => prover.prove(witness).then(total),
        (files) => Prover.create(files).then((made) => made.fullProve(input).then(total)),
        ({ wasm }) => wtns.calculate(input, wasm).then((made) => prover.prove(made).then(total)),
        ({ zkey }) => zKey.exportVerificationKey(zkey).then(({ curve }) => curve),
      ];
      const forms = [
        (data) => data,
        (data) => data.buffer,
        (data) => new DataView(data.buffer),
        (data) => ({ type: "mem", data }),
      ];
      const overwriting = (call, form) => {
        const arrays = Object.entries(all).map(([name, list]) => [name, Uint8Array.from(list)]);
        const result = call(Object.fromEntries(arrays.map(([name, data]) => [name, form(data)])));
        for (const [, data] of arrays) data.fill(0);
        return result.catch((error) => error.message);
      };
      return Promise.all(forms.flatMap((form) => calls.map((call) => overwriting(call, form))));
    }, GIVEN);
    assert.deepEqual(results, Array(4).fill(["72", "72", "72", "72", "72", "bn128"]).flat());
  });

  test("options, files and URLs may be changed as soon as a call has returned", async () => {
    const { heard, total } = await run(async ({ input, wasm, zkey }) => {
      const { wtns, Prover } = snarkjet;
      const heard = new Set();
      const url = new URL(zkey, globalThis.location?.href ?? `file://${process.cwd()}/`);
      const [files, options] = [{ zkey: url, wasm }, { onProgress: () => heard.add("given") }];
      const calls = [Prover.create(files, options), wtns.calculate(input, wasm, null, options)];
      url.pathname = "/absent.zkey";
      delete files.wasm;
      Object.assign(options, { backend: "abacus", onProgress: () => heard.add("changed") });
      const [prover] = await Promise.all(calls);
      const { publicSignals } = await prover.fullProve(input);
      return { heard: [...heard], total: publicSignals[0] };
    });
    assert.deepEqual([heard, total], [["given"], "72"]);
  });

  test("a number that is not a safe integer is refused by its name", async () => {
    const { errors, signals } = await run(async ({ input, wasm, zkey, key }) => {
      const { groth16, wtns, Prover } = snarkjet;
      const prover = await Prover.create({ zkey, wasm });
      const { proof, publicSignals } = await prover.fullProve({ ...input, price: 2n ** 53n });
      const attempts = [
        groth16.fullProve({ ...input, price: 2 ** 53 }, wasm, zkey),
        prover.fullProve({ ...input, fee: [3, -(2 ** 64)] }),
        prover.fullProve({ ...input, fee: Float64Array.of(1e21, 4) }),
        wtns.calculate({ ...input, box: [{ x: 1 }, { x: Object(2 ** 60) }] }, wasm),
        prover.fullProve({ ...input, qty: NaN }),
        groth16.verify(key, [publicSignals[0], 2 ** 53], proof),
        groth16.verify(key, publicSignals, { ...proof, pi_a: proof.pi_a.map(Number) }),
        groth16.exportSolidityCallData(proof, [2 ** 53, 1]),
        groth16.verify(key, publicSignals, { ...proof, seconds: 0.5 }),
      ];
      const describe = (error) => `${error.kind}: ${error.message}`;
      const errors = await Promise.all(attempts.map((each) => each.then(String, describe)));
      const largest = await prover.fullProve({ ...input, price: Number.MAX_SAFE_INTEGER });
      return { errors, signals: [publicSignals[1], largest.publicSignals[1]] };
    }, GIVEN);
    const expected = [
      /^Input: the input: `price` is a number of 2\^53 or more.*BigInt or a string$/,
      /^Input: the input: `fee\[1\]` is a number of 2\^53/,
      /^Input: the input: `fee\[0\]` is a number of 2\^53/,
      /^Input: the input: `box\[1\].x` is a number of 2\^53/,
      /^Input: the input: `qty` is a number that is not an integer/,
      /^Input: the public signals: `\[1\]` is a number of 2\^53/,
      /^Input: the proof: `pi_a\[0\]` is a number of 2\^53/,
      /^Input: the public signals: `\[0\]` is a number of 2\^53/,
      /^true$/,
    ];
    expected.forEach((pattern, index) => assert.match(errors[index], pattern));
    assert.deepEqual(signals, ["9007199254740992", "9007199254740991"]);
  });

  test("a BigInt stays exact in a program whose toJSON rounds it", async () => {
    const { publicSignals } = await run(({ input, wasm, zkey }) => {
      Object.defineProperty(BigInt.prototype, "toJSON", {
        value: function () {
          return Number(this);
        },
      });
      return snarkjet.groth16.fullProve({ ...input, price: 2n ** 53n + 1n }, wasm, zkey);
    });
    assert.equal(publicSignals[1], "9007199254740993");
  });

  test("a warning about the input reaches onWarning, a logger or the console", async () => {
    const heard = await run(async ({ input, wasm, zkey }) => {
      const { groth16, wtns, Prover } = snarkjet;
      input.price = 2n ** 255n;
      const calls = [
        (options) => groth16.fullProve(input, wasm, zkey, options),
        (options) => wtns.calculate(input, wasm, undefined, options),
        async (options) => (await Prover.create({ zkey, wasm }, options)).fullProve(input),
        async (options) => (await Prover.create({ zkey, wasm })).fullProve(input, options),
      ];
      const heard = [];
      const hear = (listener) => (text) => heard.push(`${listener}: ${text}`);
      console.warn = hear("console");
      for (const options of [{ onWarning: hear("option") }, { warn: hear("logger") }, undefined]) {
        for (const call of calls) await call(options);
      }
      return heard;
    });
    const listeners = ["option", "logger", "console"].flatMap((name) => Array(4).fill(name));
    assert.deepEqual(
      heard.map((line) => line.match(/^(\w+): .*`price` is not below/)?.[1]),
      listeners,
    );
  });

  test("an input's text is read in each encoding that editors write", async () => {
    const text = '{"é": "1"}';
    const wide = Buffer.from(`\ufeff${text}`, "utf16le");
    const files = [Buffer.from(text), wide, Buffer.from(wide).swap16(), wide.subarray(2)];
    const texts = await run(
      ({ files }) => {
        const read = (list) => snarkjet.readInput(Uint8Array.from(list));
        return Promise.all(files.map((list) => read(list).catch((error) => error.message)));
      },
      { files: files.map((file) => [...file]) },
    );
    assert.match(texts.pop(), /^the input: .*without a byte order mark/);
    assert.deepEqual(texts, [text, text, text]);
  });

  test("terminate stops a witness that would never end", async () => {
    const outcome = await run(
      async ({ endless }) => {
        const lines = [];
        const onLog = (line) => lines.push(line) === 1 && snarkjet.terminate();
        const witness = snarkjet.wtns.calculate({ x: 0 }, Uint8Array.from(endless), null, {
          onLog,
        });
        return [await witness.catch((error) => error.message), lines[0]];
      },
      { endless: [...endlessCircuit()] },
    );
    assert.deepEqual(outcome, ["it was terminated", "at 0"]);
  });

  test("terminate ends a call that has only just been made", async () => {
    const outcomes = await run(async ({ input, wasm, zkey }) => {
      const { groth16, wtns, terminate } = snarkjet;
      const calls = [groth16.fullProve(input, wasm, zkey), wtns.calculate(input, wasm)];
      terminate();
      calls.push(groth16.fullProve(input, wasm, zkey));
      const settled = await Promise.allSettled(calls);
      return settled.map(({ reason }) => reason?.message ?? "done");
    });
    assert.deepEqual(outcomes, ["it was terminated", "it was terminated", "done"]);
  });
}
