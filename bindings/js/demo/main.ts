// The demo page: files in, a verified proof out.

import { type Options, type Progress, Prover, type Stage, zKey } from "snarkjet";

import { example } from "./example.ts";

type Kind = "wasm" | "zkey";
type State = "idle" | "working" | "verified" | "failed";

const ROWS: Partial<Record<Stage, string>> = {
  load: "load",
  witness: "witness",
  prove: "proving",
  check: "check",
};

const element = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const input = element<HTMLTextAreaElement>("input");
const backend = element<HTMLSelectElement>("backend");
const chooser = element<HTMLInputElement>("chooser");
const files: Partial<Record<Kind, File>> = {};
const times = new Map<HTMLElement, number>();
let isWorking = false;

function show(state: State, text: string): void {
  element("status").dataset.state = state;
  element("status").textContent = text;
  isWorking = state === "working";
  element<HTMLButtonElement>("prove").disabled = isWorking || !isReady();
}

function isReady(): boolean {
  return !!files.wasm && !!files.zkey && input.value.trim() !== "";
}

/** Takes away what the last proof left, which no longer belongs to the files. */
function reset(): void {
  if (isWorking) return;
  times.clear();
  for (const row of element("stages").children) {
    row.className = "";
    row.querySelector("output")!.value = "";
  }
  element("warnings").replaceChildren();
  element("error").hidden = element("result").hidden = true;
  show("idle", isReady() ? "Ready" : "Waiting for files");
}

function fail(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  element("stages").querySelector(".running")?.classList.remove("running");
  element("error").textContent = message.replace(/^the /, "The ");
  element("error").hidden = false;
  show("failed", "No proof");
}

async function take(given: File[]): Promise<void> {
  if (isWorking) return;
  const unknown: string[] = [];
  for (const file of given) {
    const kind = file.name.split(".").pop()!.toLowerCase();
    if (kind === "json") {
      input.value = await file.text();
    } else if (kind === "wasm" || kind === "zkey") {
      files[kind] = file;
      element(kind).className = "chosen";
      element(kind).querySelector("dd")!.textContent = `${file.name} (${size(file.size)})`;
    } else {
      unknown.push(file.name);
    }
  }
  reset();
  if (unknown.length > 0) fail(`${unknown.join(", ")}: expected a .wasm, a .zkey or a .json file`);
}

function size(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function duration(milliseconds: number): string {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(2)} s`;
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}

function total(): number {
  return [...times.values()].reduce((sum, time) => sum + time, 0);
}

function onProgress({ stage, fraction, milliseconds }: Progress): void {
  const id = ROWS[stage];
  if (id === undefined) return;
  const row = element(id);
  row.className = fraction < 1 ? "running" : "done";
  if (fraction < 1) return;
  row.querySelector("output")!.value = duration(milliseconds);
  times.set(row, milliseconds);
  times.forEach((time, each) => each.style.setProperty("--share", `${(100 * time) / total()}%`));
}

function onWarning(textContent: string): void {
  element("warnings").append(Object.assign(document.createElement("li"), { textContent }));
}

function offer(name: string, content: unknown): void {
  const link = document.querySelector<HTMLAnchorElement>(`a[download="${name}"]`)!;
  URL.revokeObjectURL(link.href);
  const text = JSON.stringify(content, null, 1);
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
}

async function prove(): Promise<void> {
  reset();
  show("working", "Working");
  const [zkey, wasm] = [files.zkey!, files.wasm!];
  const options = { backend: backend.value as Options["backend"], onProgress, onWarning };
  const prover = await Prover.create({ zkey, wasm }, options);
  const { proof, publicSignals } = await prover
    .fullProve(input.value)
    .finally(() => prover.dispose());

  offer("proof.json", proof);
  offer("public.json", publicSignals);
  offer("verification_key.json", await zKey.exportVerificationKey(zkey));
  const name = prover.backend === "wasm" ? "WebAssembly" : "WebGPU";
  element("device").textContent = `${name}: ${prover.device.replace(" through WebGPU", "")}`;
  element("signals").textContent = publicSignals.join(", ") || "none";
  element("proof").textContent = JSON.stringify(proof, null, 1);
  element("result").hidden = false;
  show("verified", `Verified in ${duration(total())}`);
}

element("example").onclick = () => example().then(take).catch(fail);
element("prove").onclick = () => prove().catch(fail);
input.oninput = backend.onchange = reset;
chooser.onchange = () =>
  take([...chooser.files!])
    .catch(fail)
    .finally(() => (chooser.value = ""));
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  take([...event.dataTransfer!.files]).catch(fail);
};
