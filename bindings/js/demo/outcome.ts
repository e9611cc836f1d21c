// The page's right half: progress, warnings, and the proof or the reason that there is none.

import type { Progress, ProofAndSignals, Stage, VerificationKey } from "snarkjet";

import { element, say } from "./elements.ts";

export interface Result extends ProofAndSignals {
  verificationKey: VerificationKey;
  device: string;
}

type State = "idle" | "working" | "verified" | "failed";

const ROWS: Partial<Record<Stage, string>> = {
  load: "load",
  witness: "witness",
  prove: "proving",
  check: "check",
};

const times = new Map<HTMLElement, number>();

/** Takes away all that the last proof left. */
export function clear(state: State, status: string): void {
  times.clear();
  for (const row of element("stages").children) {
    row.className = "";
    row.querySelector("output")!.value = "";
  }
  for (const link of element("result").querySelectorAll("a")) {
    URL.revokeObjectURL(link.href);
    link.removeAttribute("href");
  }
  element("warnings").replaceChildren();
  element("result").hidden = true;
  say("error");
  showStatus(state, status);
}

export function showProgress({ stage, fraction, milliseconds }: Progress): void {
  const id = ROWS[stage];
  if (id === undefined) return;
  const row = element(id);
  row.className = fraction < 1 ? "running" : "done";
  if (fraction < 1) return;
  row.querySelector("output")!.value = duration(milliseconds);
  times.set(row, milliseconds);
  times.forEach((time, each) => each.style.setProperty("--share", `${(100 * time) / total()}%`));
}

export function showWarning(textContent: string): void {
  const list = element("warnings");
  if ([...list.children].some((item) => item.textContent === textContent)) return;
  list.append(Object.assign(document.createElement("li"), { textContent }));
}

export function showError(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  element("stages").querySelector(".running")?.classList.remove("running");
  say("error", message.replace(/^(the|cannot) /, capitalise));
  showStatus("failed", "No proof");
}

export function showResult({ proof, publicSignals, verificationKey, device }: Result): void {
  offer("proof.json", proof);
  offer("public.json", publicSignals);
  offer("verification_key.json", verificationKey);
  element("device").textContent = device;
  element("signals").textContent = publicSignals.join(", ") || "none";
  element("proof").textContent = JSON.stringify(proof, null, 1);
  element("result").hidden = false;
  showStatus("verified", `Verified in ${duration(total())}`);
}

function showStatus(state: State, text: string): void {
  element("status").dataset.state = state;
  element("status").textContent = text;
}

function offer(name: string, content: unknown): void {
  const link = document.querySelector<HTMLAnchorElement>(`a[download="${name}"]`)!;
  const text = JSON.stringify(content, null, 1);
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
}

function capitalise(text: string): string {
  return text[0].toUpperCase() + text.slice(1);
}

function duration(milliseconds: number): string {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(2)} s`;
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}

function total(): number {
  return [...times.values()].reduce((sum, time) => sum + time, 0);
}
