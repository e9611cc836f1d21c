// Looking into a circuit.

import { withFiles } from "../files.js";
import { settingsOf } from "../settings.js";
import { type Given, exportJson, run } from "../steps.js";
import type { Logger, R1CSInfoType, Source } from "../types.js";
import { type Lists, readLists } from "./constraints.js";
import { CURVES, type Field, field } from "./curves.js";

export const r1cs = {
  /** The circuit's field and sizes, and its constraints. */
  async info(circuit: Source, options?: Given): Promise<R1CSInfoType> {
    const settings = settingsOf(options);
    return withFiles({ "the r1cs": circuit }, async ([file]) => {
      const later = file.local?.readLater();
      const copy = later ? undefined : (await file.read(settings)).slice();
      const {
        n8,
        prime: digits,
        ...counts
      } = JSON.parse((await run({ inspection: "circuitInfo" }, [file], settings)).json);
      const prime = BigInt(digits);
      const curve = CURVES.find(({ r }) => r === prime);
      const F = curve?.Fr ?? field<bigint>(prime, n8, BigInt, BigInt);
      const info = { n8, prime, ...(curve && { curve }), F, ...counts };

      let lists: Lists | undefined;
      for (const name of ["constraints", "customGates", "customGatesUses"] as const) {
        const load = (): Lists =>
          (lists ??= readLists(copy ?? later!(), F as Field<unknown>, info));
        const set = (value: never): void => void (load()[name] = value);
        Object.defineProperty(info, name, { enumerable: true, get: () => load()[name], set });
      }
      return info;
    });
  },

  /** Logs each constraint of what `info` gave, with its wires' names. */
  print(
    circuit: R1CSInfoType,
    symbols: { varIdx2Name: Record<number, string> },
    logger?: Logger,
  ): void {
    const term = ([wire, coefficient]: [string, unknown]): string => {
      const [name, factor] = [symbols.varIdx2Name[Number(wire)], circuit.F.toString(coefficient)];
      return `${factor === "1" ? "" : factor}${name === "one" ? "1" : name}`;
    };
    for (const sides of circuit.constraints as object[][]) {
      const [a, b, c] = sides.map((side) => Object.entries(side).map(term).join(" +"));
      logger?.info?.(`[ ${a} ] * [ ${b} ] - [ ${c} ] = 0`);
    }
  },

  exportJson: (circuit: Source, options?: Given): Promise<any> =>
    exportJson("exportCircuit", { "the r1cs": circuit }, options),
};
