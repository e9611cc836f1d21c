import { readFileSync } from "fs";
import { type CircuitSignals, type Groth16Proof, groth16, wtns, zKey } from "snarkjs";

const example = (name: string) => `public/example/${name}`;

test("proves from paths and from bytes", async () => {
  const input: CircuitSignals = { price: 12, qty: 5n, fee: ["3", "4"] };
  const key = await zKey.exportVerificationKey(example("circuit_final.zkey"));
  const witness: { type: "mem"; data?: Uint8Array } = { type: "mem" };
  await wtns.calculate(input, readFileSync(example("circuit.wasm")), witness);
  expect(witness.data).toBeInstanceOf(Uint8Array);
  const made = await groth16.fullProve(
    input,
    example("circuit.wasm"),
    example("circuit_final.zkey"),
  );
  const proof: Groth16Proof = made.proof;
  expect(made.publicSignals).toStrictEqual(["72", "12"]);
  expect(await groth16.verify(key, made.publicSignals, proof)).toBe(true);
  const groth = readFileSync("node_modules/snarkjs/templates/verifier_groth16.sol.ejs", "utf8");
  expect(
    await zKey.exportSolidityVerifier(example("circuit_final.zkey"), { groth16: groth }),
  ).toContain("contract");
});
