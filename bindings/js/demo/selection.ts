// What the user has chosen to prove: a circuit, a key and an input.

import { readInput } from "snarkjet";

import { element, say } from "./elements.ts";

/** A file's extension, and the id of the row that shows it. */
type Kind = "wasm" | "zkey" | "json";

const KINDS: Record<Kind, string> = { wasm: "a circuit", zkey: "a proving key", json: "an input" };

export const input = element<HTMLTextAreaElement>("input");
export const files: { wasm?: File; zkey?: File } = {};
/** The file from which the input's text came. */
let inputFile: File | undefined;

/** What is still needed, in words. */
export function missing(): string[] {
  const has = { ...files, json: input.value.trim() !== "" };
  return (Object.keys(KINDS) as Kind[]).filter((kind) => !has[kind]).map((kind) => KINDS[kind]);
}

/** Takes the files that it can, and throws an error that names each of the others. */
export async function take(given: File[], cancelled: AbortSignal): Promise<void> {
  const refusals: string[] = [];
  const refuse = (refused: File[], cause: string): number =>
    refusals.push(`${refused.map(({ name }) => name).join(", ")}: ${cause}`);

  const unknown = given.filter((file) => !Object.hasOwn(KINDS, extension(file)));
  if (unknown.length > 0) refuse(unknown, "expected a .wasm, a .zkey or a .json file");
  for (const kind of Object.keys(KINDS) as Kind[]) {
    const candidates = given.filter((file) => extension(file) === kind);
    const [file] = candidates;
    if (candidates.length > 1) {
      refuse(candidates, `only one can be ${KINDS[kind]}, so none was taken`);
    } else if (file && kind === "json") {
      await takeInput(file, cancelled).catch((error: Error) => refuse([file], error.message));
    } else if (file && kind !== "json") {
      files[kind] = file;
      showRow(kind, describe(file));
    }
  }
  if (refusals.length > 0) throw new Error(refusals.join("\n"));
}

/** Says that the input is no longer just what its file held. */
export function markEdited(): void {
  if (input.value.trim() === "") inputFile = undefined;
  const origin = inputFile ? `${inputFile.name}, edited` : "typed here";
  showRow("json", input.value.trim() === "" ? undefined : origin);
}

async function takeInput(file: File, cancelled: AbortSignal): Promise<void> {
  const [text, before] = [await readInput(file), input.value];
  cancelled.throwIfAborted();
  if (text === "") throw new Error("the input is blank");
  input.value = text;
  if (before.trim() !== "" && before !== input.value) {
    const origin = inputFile ? `from ${inputFile.name}` : "that was typed here";
    say("notice", `${file.name} replaced the input ${origin}.`);
  }
  inputFile = file;
  showRow("json", describe(file));
}

function showRow(kind: Kind, chosen: string | undefined): void {
  element(kind).classList.toggle("chosen", chosen !== undefined);
  element(kind).querySelector("dd")!.textContent = chosen ?? "none";
}

function extension({ name }: File): string {
  return name.split(".").pop()!.toLowerCase();
}

function describe({ name, size }: File): string {
  const amount = size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`;
  return `${name} (${amount})`;
}
