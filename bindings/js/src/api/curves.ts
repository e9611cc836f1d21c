// snarkjs's curve objects, as far as tools use them. They hold no threads.

import { SnarkjetError } from "../types.js";

/** The integers modulo `p`. */
export interface Field<Element = Uint8Array> {
  p: bigint;
  /** The bytes in an element. */
  n8: number;
  zero: Element;
  one: Element;
  /** The element for an integer, which may be negative. */
  e(value: bigint | number | string | Element, radix?: 10 | 16): Element;
  toObject(a: Element): bigint;
  toString(a: Element, radix?: number): string;
  add(a: Element, b: Element): Element;
  sub(a: Element, b: Element): Element;
  mul(a: Element, b: Element): Element;
  div(a: Element, b: Element): Element;
  neg(a: Element): Element;
  inv(a: Element): Element;
  eq(a: Element, b: Element): boolean;
  isZero(a: Element): boolean;
}

export interface Curve {
  name: "bn128" | "bls12381";
  /** The prime of the coordinates. */
  q: bigint;
  /** The order of the groups. */
  r: bigint;
  /** An element is 32 bytes, little-endian, in Montgomery form. */
  Fr: Field;
  /** Does nothing, since nothing keeps the process alive. */
  terminate(): Promise<void>;
}

export function fromBytes(bytes: Uint8Array): bigint {
  return bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
}

/** The field whose elements `store` makes of residues, and `load` turns back. */
export function field<Element>(
  p: bigint,
  n8: number,
  store: (residue: bigint) => Element,
  load: (element: Element) => bigint,
): Field<Element> {
  const of = (integer: bigint): Element => store(((integer % p) + p) % p);
  const inverse = (a: Element): bigint => {
    if (load(a) === 0n) throw new SnarkjetError("Input", "Division by zero");
    return power(load(a), p - 2n, p);
  };
  return {
    p,
    n8,
    zero: of(0n),
    one: of(1n),
    e: (value, radix) =>
      of(typeof value === "object" ? load(value as Element) : parse(value as string, radix)),
    toObject: load,
    toString: (a, radix = 10) => load(a).toString(radix),
    add: (a, b) => of(load(a) + load(b)),
    sub: (a, b) => of(load(a) - load(b)),
    mul: (a, b) => of(load(a) * load(b)),
    div: (a, b) => of(load(a) * inverse(b)),
    neg: (a) => of(-load(a)),
    inv: (a) => of(inverse(a)),
    eq: (a, b) => load(a) === load(b),
    isZero: (a) => load(a) === 0n,
  };
}

function parse(value: bigint | number | string, radix: number = 10): bigint {
  if (typeof value !== "string" || radix === 10) return BigInt(value);
  if (radix !== 16) throw new SnarkjetError("Input", "a radix is 10 or 16");
  return BigInt(value.replace(/^(0x)?/i, "0x"));
}

function power(base: bigint, exponent: bigint, p: bigint): bigint {
  const step = (result: bigint, bit: string): bigint =>
    (result * result * (bit === "1" ? base : 1n)) % p;
  return [...exponent.toString(2)].reduce(step, 1n);
}

function curve(name: Curve["name"], q: bigint, r: bigint): Curve {
  const overR = power(1n << 256n, r - 2n, r);
  const store = (residue: bigint): Uint8Array => {
    const [bytes, montgomery] = [new Uint8Array(32), (residue << 256n) % r];
    const words = new DataView(bytes.buffer);
    for (const word of [0, 1, 2, 3])
      words.setBigUint64(8 * word, montgomery >> BigInt(64 * word), true);
    return bytes;
  };
  const Fr = field(r, 32, store, (element) => (fromBytes(element) * overR) % r);
  return { name, q, r, Fr, terminate: async () => {} };
}

export const CURVES = [
  curve(
    "bn128",
    0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47n,
    0x30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001n,
  ),
  curve(
    "bls12381",
    0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaabn,
    0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001n,
  ),
];

function find(given: unknown, matches: (curve: Curve) => boolean): Curve {
  const found = CURVES.find(matches);
  if (!found) throw new SnarkjetError("Input", `Curve not supported: ${given}`);
  return found;
}

/** The name of a curve object, which may be one of ffjavascript's. */
export function nameOf(given: Curve): string {
  return find(given?.name ?? given, ({ name }) => name === given?.name).name;
}

export const curves = {
  /** It ignores case and punctuation, and knows bn128 as bn254 and alt_bn128 too. */
  async getCurveFromName(name: string, _options?: unknown): Promise<Curve> {
    const plain = `${name}`.toLowerCase().replace(/[^a-z0-9]/g, "");
    return find(
      name,
      (it) => it.name === (["bn254", "altbn128"].includes(plain) ? "bn128" : plain),
    );
  },
  getCurveFromR: async (r: bigint | string, _options?: unknown): Promise<Curve> =>
    find(r, (it) => `${it.r}` === `${r}`),
  getCurveFromQ: async (q: bigint | string, _options?: unknown): Promise<Curve> =>
    find(q, (it) => `${it.q}` === `${q}`),
};
