// Its argument is the folder of Semaphore's keys.

import assert from "node:assert/strict";

import { Group } from "@semaphore-protocol/group";
import { Identity } from "@semaphore-protocol/identity";
import { generateProof, verifyProof } from "@semaphore-protocol/proof";

const [member, depth] = [new Identity("a member"), 4];
const [wasm, zkey] = ["wasm", "zkey"].map((it) => `${process.argv[2]}/semaphore-${depth}.${it}`);
const proof = await generateProof(
  member,
  new Group([1n, member.commitment]),
  "yes",
  "a poll",
  depth,
  { wasm, zkey },
);
assert.equal(await verifyProof({ ...proof, nullifier: "1" }), false);
if (await verifyProof(proof)) console.log("verified");
