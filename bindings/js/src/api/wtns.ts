// Witnesses.

import { system } from "#system";

import { type TakenFile, withFiles } from "../files.js";
import { inputJson } from "../json.js";
import { type TakenOutput, fill, takeOutput } from "../outputs.js";
import { withLoaded } from "../residents.js";
import { settingsOf } from "../settings.js";
import { type Given, exportJson, inspect, run } from "../steps.js";
import type { Input, Options, OptionsOrLogger, Output, Source } from "../types.js";

type WitnessOptions = OptionsOrLogger<Options & { memorySize?: number }>;

/** With an output, the result is typed loosely, since code for snarkjs takes it for `void`. */
function calculate(
  input: Input,
  wasm: Source,
  out?: null,
  options?: WitnessOptions,
): Promise<Uint8Array>;
function calculate(
  input: Input,
  wasm: Source,
  out: Output | undefined,
  options?: WitnessOptions,
): Promise<any>;
async function calculate(
  input: Input,
  wasm: Source,
  out?: Output | null,
  options?: WitnessOptions,
): Promise<Uint8Array> {
  const [text, settings, output] = [
    inputJson(input),
    settingsOf(options),
    out ? takeOutput(out) : undefined,
  ];
  return withLoaded({ wasm }, settings, async (circuit, files) => {
    const witness = await circuit.witness(text, settings);
    if (output) await save(output, witness, [files.wasm!]);
    return witness;
  });
}

async function save(output: TakenOutput, witness: Uint8Array, inputs: TakenFile[]): Promise<void> {
  if (typeof output === "string") await system.engine().saveWitness(output, witness, inputs);
  else fill(output, witness);
}

export const wtns = {
  /** The wtns file for `input`. It is also put in `out`. */
  calculate,

  /** Calculates on the unchanged module, and by default prints the circuit's `log()` lines. */
  async debug(
    input: Input,
    wasm: Source,
    out: Output,
    sym: Source,
    _options?: unknown,
    options?: Given,
  ): Promise<void> {
    const [inspection, output] = [{ debugWitness: { input: inputJson(input) } }, takeOutput(out)];
    const settings = settingsOf(options);
    settings.onLog ??= (line) => console.log(line);
    await withFiles({ "the circuit": wasm, "the sym file": sym }, async (inputs) => {
      const { files } = await run({ inspection }, inputs, settings);
      await save(output, files[0], inputs);
    });
  },

  /** Every wire's value, from wire 0. */
  async exportJson(witness: Source): Promise<bigint[]> {
    const values: string[] = await exportJson("exportWitness", { "the witness": witness });
    return values.map(BigInt);
  },

  /** Whether the witness satisfies every constraint. */
  check: (r1cs: Source, witness: Source, options?: Given): Promise<boolean> =>
    inspect("checkWitness", { "the r1cs": r1cs, "the witness": witness }, options),
};
