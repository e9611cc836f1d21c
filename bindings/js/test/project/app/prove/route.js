import { Prover } from "snarkjs";

import { prove } from "../../prove.mjs";

export async function GET() {
  const { backend } = await Prover.create({ zkey: "public/example/circuit_final.zkey" });
  return new Response(`${await prove("public")} on ${backend}`);
}
