// Compiles a verifier with solc, deploys it in an EVM, and calls it with each line of calldata.
// Usage: node evm.cjs NODE_MODULES CONTRACT.sol CALLS.txt [optimize]
// Prints, for each call, "true" or "false" and the gas used.
const fs = require("node:fs");
const path = require("node:path");

const [modules, contractFile, callsFile, optimize] = process.argv.slice(2);
const load = require("node:module").createRequire(path.join(modules, "index.js"));

function compile() {
  const input = {
    language: "Solidity",
    sources: { "verifier.sol": { content: fs.readFileSync(contractFile, "utf8") } },
    settings: {
      optimizer: { enabled: optimize !== undefined },
      outputSelection: { "*": { "*": ["evm.bytecode.object", "evm.methodIdentifiers"] } },
    },
  };
  const output = JSON.parse(load("solc").compile(JSON.stringify(input)));
  for (const error of output.errors ?? []) console.error(error.formattedMessage);
  return output.contracts["verifier.sol"].Groth16Verifier.evm;
}

function encode(signature, selector, calldata) {
  const words = JSON.parse(`[${calldata}]`).flat(Infinity).map(BigInt);
  // An empty dynamic array is its offset, and then its length.
  if (signature.endsWith("[])")) words.push(BigInt(32 * (words.length + 1)), 0n);
  const digits = words.map((word) => word.toString(16).padStart(64, "0"));
  return Buffer.from(selector + digits.join(""), "hex");
}

async function main() {
  const { bytecode, methodIdentifiers } = compile();
  const [[signature, selector]] = Object.entries(methodIdentifiers);
  console.log(signature);
  const evm = await load("@ethereumjs/evm").createEVM();
  const gasLimit = 10_000_000n;
  const deployed = await evm.runCall({ data: Buffer.from(bytecode.object, "hex"), gasLimit });
  for (const calldata of fs.readFileSync(callsFile, "utf8").trim().split("\n")) {
    const data = encode(signature, selector, calldata);
    const { execResult } = await evm.runCall({ to: deployed.createdAddress, data, gasLimit });
    if (execResult.exceptionError) throw new Error(execResult.exceptionError.error);
    console.log(`${execResult.returnValue[31] === 1} ${execResult.executionGasUsed}`);
  }
}

main();
