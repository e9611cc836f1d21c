// The lists of an r1cs as snarkjs's objects. They are read here, and not by the library, since a
// property cannot wait for another thread.

import { SnarkjetError } from "../types.js";
import { type Field, fromBytes } from "./curves.js";

const [CONSTRAINTS, CUSTOM_GATES, CUSTOM_GATE_USES] = [2, 4, 5];

export interface Lists {
  constraints: Record<number, unknown>[][];
  customGates: { templateName: string; parameters: unknown[] }[];
  customGatesUses: { id: number; signals: number[] }[];
}

class Reader {
  #position = 0;

  constructor(private readonly bytes: Uint8Array) {}

  take(count: number): Uint8Array {
    if (!(count >= 0 && count <= this.bytes.length - this.#position)) {
      throw new SnarkjetError("Format", "the r1cs: a section is cut short");
    }
    return this.bytes.subarray(this.#position, (this.#position += count));
  }

  integer(width: 4 | 8): number {
    return this.take(width).reduceRight((high, byte) => 256 * high + byte, 0);
  }

  /** Text that ends with a zero. */
  text(): string {
    const length = this.bytes.indexOf(0, this.#position) - this.#position;
    return new TextDecoder().decode(this.take(length + 1).subarray(0, -1));
  }

  /** A count from the file reserves nothing: the bytes run out first. */
  list<T>(item: () => T, count: number = this.integer(4)): T[] {
    const items = [];
    while (items.length < count) items.push(item());
    return items;
  }
}

/** `file` has the header that `n8` and `nConstraints` come from. */
export function readLists(
  file: Uint8Array,
  F: Field<unknown>,
  { n8, nConstraints }: { n8: number; nConstraints: number },
): Lists {
  const container = new Reader(file.subarray(8));
  const section = (): [number, Reader] => [
    container.integer(4),
    new Reader(container.take(container.integer(8))),
  ];
  const sections = new Map(container.list(section));
  const each = <T>(id: number, item: (from: Reader) => T, count?: number): T[] =>
    sections.get(id)?.list(() => item(sections.get(id)!), count) ?? [];
  const element = (from: Reader): unknown => F.e(fromBytes(from.take(n8)));

  /** The coefficients of a repeated wire add up, as in a key. */
  function side(from: Reader): Record<number, unknown> {
    const terms: Record<number, unknown> = {};
    for (const [wire, value] of from.list(() => [from.integer(4), element(from)] as const)) {
      terms[wire] = wire in terms ? F.add(terms[wire], value) : value;
    }
    return terms;
  }

  return {
    constraints: each(CONSTRAINTS, (from) => from.list(() => side(from), 3), nConstraints),
    customGates: each(CUSTOM_GATES, (from) => ({
      templateName: from.text(),
      parameters: from.list(() => element(from)),
    })),
    customGatesUses: each(CUSTOM_GATE_USES, (from) => ({
      id: from.integer(4),
      signals: from.list(() => from.integer(8)),
    })),
  };
}
