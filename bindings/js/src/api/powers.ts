// Phase 1 of a ceremony. A function that gives a hash gives its 64 bytes.

import { type Given, IN_PLACE, beacon, byte, exportJson, perform, secret, text } from "../steps.js";
import { type Output, SnarkjetError, type Source } from "../types.js";
import { type Curve, nameOf } from "./curves.js";

const PTAU = "the powers of tau";
const LARGEST_POWER = 28;

export const powersOfTau = {
  /** Starts a ceremony for circuits of up to `2 ** power` rows, and gives the first challenge's hash. */
  newAccumulator: async (
    curve: Curve,
    power: number,
    out: Output,
    options?: Given,
  ): Promise<Uint8Array> =>
    perform({ newPowers: { curve: nameOf(curve), power: byte(power) } }, {}, [out], options),

  /** Adds a contribution, and gives its hash. `entropy` is mixed into the system's randomness. */
  contribute: async (
    ptau: Source,
    out: Output,
    name?: string,
    entropy?: unknown,
    options?: Given,
  ): Promise<Uint8Array> =>
    perform(
      { contributeToPowers: secret(name, entropy) },
      { [PTAU]: ptau },
      [out],
      options,
      IN_PLACE,
    ),

  /** Adds a contribution from a public value in `hex`, hashed `2 ** exponent` times. */
  beacon: async (
    ptau: Source,
    out: Output,
    name: string | undefined,
    hex: string,
    exponent: number | string,
    options?: Given,
  ): Promise<Uint8Array> =>
    perform(
      { contributeToPowers: beacon(name, hex, exponent) },
      { [PTAU]: ptau },
      [out],
      options,
      IN_PLACE,
    ),

  /** Writes the challenge for a contributor who uses other software, and gives its hash. */
  exportChallenge: (ptau: Source, out: Output, options?: Given): Promise<Uint8Array> =>
    perform("exportChallenge", { [PTAU]: ptau }, [out], options),

  /** Answers a challenge. */
  async challengeContribute(
    curve: Curve,
    challenge: Source,
    out: Output,
    entropy?: unknown,
    options?: Given,
  ): Promise<void> {
    const respond = { curve: nameOf(curve), contribution: secret("", entropy) };
    return perform({ respond }, { "the challenge": challenge }, [out], options);
  },

  /** Verifies a response, adds it, and gives the next challenge's hash. Without points, only another import can follow. */
  async importResponse(
    ptau: Source,
    response: Source,
    out: Output,
    name?: string,
    withPoints?: unknown,
    options?: Given,
  ): Promise<Uint8Array> {
    const importResponse = { name: text(name), withPoints: !!withPoints };
    return perform(
      { importResponse },
      { [PTAU]: ptau, "the response": response },
      [out],
      options,
      IN_PLACE,
    );
  },

  /** Adds the Lagrange bases that `zKey.newZKey` needs. */
  preparePhase2: (ptau: Source, out: Output, options?: Given): Promise<void> =>
    perform("preparePowers", { [PTAU]: ptau }, [out], options, IN_PLACE),

  /** Adds the basis that a file prepared by an old snarkjs lacks. */
  convert: (ptau: Source, out: Output, options?: Given): Promise<void> =>
    perform("convertPowers", { [PTAU]: ptau }, [out], options, IN_PLACE),

  /** Writes a prepared file again at each smaller power, as `${prefix}01.ptau` and so on. */
  async truncate(ptau: Source, prefix: string, options?: Given): Promise<true> {
    if (typeof prefix !== "string") throw new SnarkjetError("Input", "the prefix must be a path");
    const name = (_: unknown, index: number): string =>
      `${prefix}${`${index + 1}`.padStart(2, "0")}.ptau`;
    await perform(
      "truncatePowers",
      { [PTAU]: ptau },
      Array.from({ length: LARGEST_POWER }, name),
      options,
    );
    return true;
  },

  /** Whether every contribution and every point holds. */
  verify: (ptau: Source, options?: Given, ..._ignored: unknown[]): Promise<boolean> =>
    perform("verifyPowers", { [PTAU]: ptau }, [], options),

  exportJson: (ptau: Source, _verbose?: boolean): Promise<any> =>
    exportJson("exportPowers", { [PTAU]: ptau }),
};
