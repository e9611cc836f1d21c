import { zkit } from "hardhat";

async function main() {
  const circuit = await zkit.getCircuit("Product");
  const proof = await circuit.generateProof({ a: 6, b: 7 });
  if (`${proof.publicSignals.product}` === "42" && (await circuit.verifyProof(proof)))
    console.log("verified");
}

main();
