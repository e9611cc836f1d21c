import { groth16, zKey } from "snarkjs";

export async function prove(folder) {
  const [wasm, zkey] = ["circuit.wasm", "circuit_final.zkey"].map(
    (it) => `${folder}/example/${it}`,
  );
  const { proof, publicSignals } = await groth16.fullProve(
    { price: 12, qty: 5, fee: [3, 4] },
    wasm,
    zkey,
  );
  const curve = await zKey.exportSolidityVerifier(zkey, { groth16: "<%= curve %>" });
  const key = await zKey.exportVerificationKey(zkey);
  return `${publicSignals} ${curve === key.curve && (await groth16.verify(key, publicSignals, proof))}`;
}
