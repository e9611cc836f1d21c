// Every function beside snarkjs's, on the same files: the same in a browser and in Node.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import * as snarkjs from "snarkjs";

import { EXAMPLE } from "./site.js";

const example = (name) => fs.readFileSync(path.join(EXAMPLE, name));
const TEMPLATE = `<%# A comment -%>
<%= protocol %> <%- curve %> <%= "<" %> <%% <%= nPublic + 1 %> <%= locals.vk_alpha_1 %>
<% for (const point of [vk_beta_2, vk_gamma_2, vk_delta_2, vk_alphabeta_12, ...IC]) { -%>
<%- JSON.stringify(point) %>
<% } %>`;

/** The files that need secrets, as snarkjs makes them. */
async function makeFiles() {
  const { curves, groth16, powersOfTau, zKey } = snarkjs;
  const made = async (write) => {
    const out = { type: "mem" };
    await write(out);
    return out.data;
  };
  const [curve, r1cs] = [await curves.getCurveFromName("bn128"), example("circuit.r1cs")];
  const empty = await made((out) => powersOfTau.newAccumulator(curve, 3, out));
  const ptau = await made((out) => powersOfTau.contribute(empty, out, "Ada", "a"));
  const challenge = await made((out) => powersOfTau.exportChallenge(ptau, out));
  const response = await made((out) => powersOfTau.challengeContribute(curve, challenge, out, "b"));
  const prepared = await made((out) => powersOfTau.preparePhase2(ptau, out));
  const first = await made((out) => zKey.newZKey(r1cs, prepared, out));
  const zkey = await made((out) => zKey.contribute(first, out, "Bo", "c"));
  const parameters = await made((out) => zKey.exportBellman(zkey, out));
  const answer = await made((out) => zKey.bellmanContribute(curve, parameters, out, "d"));
  const [wasm, sym] = [example("circuit.wasm"), Buffer.from("1,1,0,main.total\n")];
  const files = { r1cs, wasm, sym, ptau, challenge, response, prepared, first, zkey, answer };
  return {
    lists: Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, [...bytes]])),
    made: await groth16.fullProve(JSON.parse(example("input.json")), wasm, zkey),
  };
}

/** For each call, its result with its types, the file that it wrote, and the hashes that it logged. */
async function callEverything({ input, lists, made, template }, api = snarkjet) {
  const { curves, groth16, powersOfTau, r1cs, wtns, zKey } = api;
  const file = Object.fromEntries(
    Object.entries(lists).map(([name, list]) => [name, Uint8Array.from(list)]),
  );
  const describe = (value, isRandom) => {
    if (value instanceof Uint8Array) return `${value.length} bytes ${isRandom ? "" : value}`;
    // Where snarkjs leaves holes in a list, ours has what JSON has.
    if (Array.isArray(value)) return Array.from(value, (item = null) => describe(item, isRandom));
    if (typeof value !== "object" || value === null)
      return `${typeof value} ${isRandom ? "" : value}`;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, describe(item, isRandom)]),
    );
  };
  const seen = {};
  const note = async (name, call, { isRandom = false, logs = /Hash|Ok!/i } = {}) => {
    const [out, lines] = [{ type: "mem" }, []];
    const log = {
      debug() {},
      warn() {},
      error() {},
      info: (line) => logs.test(line) && lines.push(line),
    };
    const result = await call(out, log);
    const titles = lines.map((line) => line.split("\n")[0]);
    seen[name] = {
      ...describe({ result, file: out.data }, isRandom),
      lines: isRandom ? titles : lines,
    };
    return out.data;
  };
  const [random, silent] = [{ isRandom: true }, { logs: /$./ }];

  const curve = await curves.getCurveFromName("BN254");
  const facts = ({ name, q, r, Fr }) => {
    const [a, b] = [Fr.e(-7), Fr.e("12345678901234567890123")];
    const elements = [
      Fr.zero,
      Fr.e("10", 16),
      Fr.one,
      ...["add", "sub", "mul", "div"].map((it) => Fr[it](a, b)),
      Fr.neg(a),
      Fr.inv(b),
    ];
    return [
      name,
      q,
      r,
      Fr.p,
      Fr.n8,
      elements,
      Fr.toString(a),
      Fr.toObject(b),
      Fr.eq(a, b),
      Fr.isZero(a),
    ];
  };
  const alone = { singleThread: true };
  await note("curve from its name", async () =>
    facts(await curves.getCurveFromName("bls12-381", alone)),
  );
  await note("curve from r", async () => facts(await curves.getCurveFromR(curve.r)));
  await note("curve from q", async () => facts(await curves.getCurveFromQ(curve.q)));

  await note("new powers", (out, log) => powersOfTau.newAccumulator(curve, 3, out, log));
  await note(
    "contribute to powers",
    (out, log) => powersOfTau.contribute(file.ptau, out, "C", "e", log),
    random,
  );
  await note("beacon on powers", (out, log) =>
    powersOfTau.beacon(file.ptau, out, "D", "0a0b", "10", log),
  );
  await note("challenge", (out, log) => powersOfTau.exportChallenge(file.ptau, out, log));
  await note(
    "response",
    (out, log) => powersOfTau.challengeContribute(curve, file.challenge, out, "f", log),
    random,
  );
  for (const points of [true, undefined]) {
    await note(`import, with points ${points}`, (out, log) =>
      powersOfTau.importResponse(file.ptau, file.response, out, "E", points, log),
    );
  }
  await note("prepare", (out, log) => powersOfTau.preparePhase2(file.ptau, out, log));
  await note("convert", (out, log) => powersOfTau.convert(file.prepared, out, log));
  await note("verify powers", (_, log) => powersOfTau.verify(file.prepared, log));
  // snarkjs turns each point into one meaningless number, so only the outline can agree.
  await note("powers as JSON", async () =>
    Object.entries(await powersOfTau.exportJson(file.prepared)).map(([name, value]) => [
      name,
      value.length ?? value,
    ]),
  );

  await note("new key", (out, log) => zKey.newZKey(file.r1cs, file.prepared, out, log));
  await note(
    "contribute to a key",
    (out, log) => zKey.contribute(file.zkey, out, undefined, "g", log),
    random,
  );
  await note("beacon on a key", (out, log) =>
    zKey.beacon(file.zkey, out, undefined, "00".repeat(32), 10, log),
  );
  await note("verify from r1cs", (_, log) =>
    zKey.verifyFromR1cs(file.r1cs, file.prepared, file.zkey, log),
  );
  await note("verify from the first key", (_, log) =>
    zKey.verifyFromInit(file.first, file.prepared, file.zkey, log),
  );
  const parameters = await note("export to Bellman", (out, log) =>
    zKey.exportBellman(file.zkey, out, log),
  );
  await note(
    "contribute in Bellman",
    (out, log) => zKey.bellmanContribute(curve, parameters, out, "h", log),
    random,
  );
  const imported = await note("import from Bellman", (out, log) =>
    zKey.importBellman(file.zkey, file.answer, out, "F", log),
  );
  await note(
    "verify from a later key",
    (_, log) => zKey.verifyFromInit(imported, file.prepared, file.zkey, log),
    silent,
  );
  await note("key as JSON", () => zKey.exportJson(file.zkey));
  await note("verification key", (_, log) => zKey.exportVerificationKey(file.zkey, log), {
    logs: /./,
  });
  await note("contract", (_, log) =>
    zKey.exportSolidityVerifier(file.zkey, { groth16: template }, log),
  );

  const info = await r1cs.info(file.r1cs);
  const names = {
    varIdx2Name: Array.from({ length: info.nVars }, (_, wire) => (wire ? `w${wire}` : "one")),
  };
  await note(
    "circuit",
    async (_, log) => {
      const given = await r1cs.info(file.r1cs, log);
      return [Object.keys(given), { ...given, curve: given.curve.name, F: given.F.p }];
    },
    { logs: /./ },
  );
  await note("constraints", (_, log) => r1cs.print(info, names, log), { logs: /./ });
  await note("circuit as JSON", () => r1cs.exportJson(file.r1cs));

  // Ours also gives the file, as its manual has always said.
  const witness = await note(
    "witness",
    async (out) => void (await wtns.calculate(input, file.wasm, out)),
  );
  await note("debugged witness", (out, log) =>
    wtns.debug(input, file.wasm, out, file.sym, {}, log),
  );
  await note("witness as JSON", () => wtns.exportJson({ type: "bigMem", data: [witness] }));
  const wrong = witness.map((byte, index) => byte ^ (index === witness.length - 32));
  await note("check", (_, log) =>
    Promise.all([witness, wrong].map((it) => wtns.check(file.r1cs, it, log))),
  );

  const key = await zKey.exportVerificationKey(file.zkey);
  await note("prove", (_, log) => groth16.prove(file.zkey, witness, log), random);
  await note(
    "full proof",
    (_, log) => groth16.fullProve(input, file.wasm, file.zkey, log, {}, {}),
    random,
  );
  for (const signals of [made.publicSignals, [72n, 12], ["73", "12"]]) {
    await note(
      `verify ${typeof signals[0]} ${signals}`,
      (_, log) => groth16.verify(key, signals, made.proof, log),
      { logs: /./ },
    );
  }
  await note("calldata", () => groth16.exportSolidityCallData(made.proof, made.publicSignals));
  return seen;
}

function differences(ours, theirs, at = "") {
  if (![ours, theirs].every((it) => it instanceof Object)) {
    return ours === theirs
      ? []
      : [
          `${at}: ${JSON.stringify(ours)?.slice(0, 200)}, not ${JSON.stringify(theirs)?.slice(0, 200)}`,
        ];
  }
  return Object.keys({ ...ours, ...theirs }).flatMap((key) =>
    differences(ours[key], theirs[key], `${at}/${key}`),
  );
}

/** `run` is as in `testArguments`. */
export function testParity(run, where = "") {
  let making;
  const given = async () => ({ ...(await (making ??= makeFiles())), template: TEMPLATE });

  test(`every function gives snarkjs's values and types, files and logged hashes${where}`, async () => {
    const input = JSON.parse(example("input.json"));
    const theirs = await callEverything({ input, ...(await given()) }, snarkjs);
    const ours = await run(callEverything, await given());
    assert.deepEqual(differences(ours, JSON.parse(JSON.stringify(theirs))), []);
  });

  test(`it has every name that snarkjs has${where}`, async () => {
    const ours = await run(() =>
      Object.entries(snarkjet).flatMap(([space, all]) =>
        Object.keys(all).map((name) => `${space}.${name}`),
      ),
    );
    const theirs = Object.entries(snarkjs).flatMap(([space, all]) =>
      Object.keys(all).map((name) => `${space}.${name}`),
    );
    assert.equal(theirs.length, 47);
    assert.deepEqual(
      theirs.filter((name) => !ours.includes(name)),
      [],
    );
  });

  test(`a refusal throws or gives false, without a logger too, and leaves the output alone${where}`, async () => {
    const outcomes = await run(
      async ({ input, lists, made }) => {
        const { curves, groth16, powersOfTau, wtns, zKey } = snarkjet;
        const file = (name) => Uint8Array.from(lists[name]);
        const [out, quiet] = [{ type: "mem" }, { onWarning() {} }];
        const [key, witness] = [
          await zKey.exportVerificationKey(file("zkey")),
          await wtns.calculate(input, file("wasm")),
        ];
        witness[witness.length - 32] ^= 1;
        const attempts = {
          unprepared: () => zKey.newZKey(file("r1cs"), file("ptau"), out),
          unpreparedToVerify: () =>
            zKey.verifyFromR1cs(file("r1cs"), file("ptau"), file("zkey"), quiet),
          forgeable: () =>
            zKey.verifyFromR1cs(file("r1cs"), file("prepared"), file("first"), quiet),
          hex: () => zKey.beacon(file("zkey"), out, "", "0x0a", 10),
          exponent: () => powersOfTau.beacon(file("ptau"), out, "", "0a", 266),
          power: async () =>
            powersOfTau.newAccumulator(await curves.getCurveFromName("bn128"), 29, out),
          curve: () => curves.getCurveFromName("p256"),
          input: () => wtns.calculate({}, file("wasm"), out),
          swapped: () => groth16.prove(witness, file("zkey")),
          prefix: () => powersOfTau.truncate(file("prepared"), out),
          template: () => zKey.exportSolidityVerifier(file("zkey"), {}),
          library: () =>
            zKey.exportSolidityVerifier(
              file("first"),
              { groth16: "library V { function verify() public {} } contract C {}" },
              quiet,
            ),
          logger: () =>
            groth16.verify(key, made.publicSignals, made.proof, { info: () => JSON.parse("{") }),
          check: () => wtns.check(file("r1cs"), witness, quiet),
          short: () => groth16.verify(key, ["72"], made.proof),
          long: () => groth16.verify(key, [...made.publicSignals, "0"], made.proof),
        };
        const outcomes = {};
        for (const [name, attempt] of Object.entries(attempts)) {
          outcomes[name] = await attempt().then(
            String,
            (error) => `${error.kind}: ${error.message}`,
          );
        }
        return {
          ...outcomes,
          output: Object.keys(out).join(),
          global: `${globalThis.curve_bn128}`,
        };
      },
      await given(),
    );
    const expected = {
      unprepared: /^\w+: .*prepare/,
      unpreparedToVerify: /^false$/,
      forgeable: /^false$/,
      hex: /^Input: .*hex/,
      exponent: /^Input: /,
      power: /^Input: .*28/,
      curve: /^Input: Curve not supported: p256/,
      input: /^Input: the input/,
      swapped: /^Format: the proving key.{0,200}$/,
      prefix: /^Input: the prefix/,
      template: /^Input: `templates.groth16`/,
      library: /^Forgeable: /,
      logger: /^undefined: .*JSON/,
      check: /^false$/,
      short: /^false$/,
      long: /^false$/,
      output: /^type$/,
      global: /^undefined$/,
    };
    const unexpected = Object.entries(expected).filter(
      ([name, pattern]) => !pattern.test(outcomes[name]),
    );
    assert.deepEqual(
      unexpected.map(([name]) => `${name} gave ${outcomes[name]}`),
      [],
    );
  });

  test(`one object may be a step's input and its output${where}`, async () => {
    const results = await run(
      async ({ lists }) => {
        const [r1cs, prepared, zkey] = ["r1cs", "prepared", "zkey"].map((it) =>
          Uint8Array.from(lists[it]),
        );
        const both = { type: "mem", name: "kept", data: zkey };
        await snarkjet.zKey.contribute(both, both, "G", "i");
        return [
          both.name,
          both.data.length > zkey.length,
          await snarkjet.zKey.verifyFromR1cs(r1cs, prepared, both),
        ];
      },
      await given(),
    );
    assert.deepEqual(results, ["kept", true, true]);
  });
}
