// The demo page: files in, a verified proof out.
//
// One task runs at a time, with the selection locked, and any change to the selection clears the
// outcome. So a proof on the page is always that of the files and the input beside it.

import { type Options, Prover, terminate } from "snarkjet";

import { onFiles } from "./choosing.ts";
import { element, say } from "./elements.ts";
import { example } from "./example.ts";
import * as outcome from "./outcome.ts";
import { files, input, markEdited, missing, take } from "./selection.ts";

const backend = element<HTMLSelectElement>("backend");
/** Cancels the task that is running, if one is. */
let running: AbortController | undefined;

function updateControls(): void {
  input.readOnly = !!running;
  for (const id of ["example", "chooser", "backend"]) {
    element(id).toggleAttribute("disabled", !!running);
  }
  element("prove").toggleAttribute("disabled", !!running || missing().length > 0);
  element("cancel").toggleAttribute("disabled", !running);
}

function showIdle(): void {
  const needed = new Intl.ListFormat("en-GB").format(missing());
  outcome.clear("idle", needed ? `Waiting for ${needed}` : "Ready");
  updateControls();
}

/** Runs `task` with the selection locked. Once it is cancelled, nothing that it gives is shown. */
async function run(
  status: string,
  task: (cancelled: AbortSignal) => Promise<outcome.Result | void>,
): Promise<void> {
  const { signal } = (running = new AbortController());
  say("notice");
  outcome.clear("working", status);
  updateControls();
  const [ended] = await Promise.allSettled([task(signal)]);
  if (signal.aborted) return;
  running = undefined;
  updateControls();
  if (ended.status === "rejected") outcome.showError(ended.reason);
  else if (ended.value) outcome.showResult(ended.value);
  else showIdle();
}

function cancel(): void {
  running?.abort();
  running = undefined;
  terminate();
  outcome.clear("idle", "Cancelled");
  updateControls();
}

async function prove(): Promise<outcome.Result> {
  const text = input.value;
  const prover = await Prover.create(
    { zkey: files.zkey!, wasm: files.wasm! },
    {
      backend: backend.value as Options["backend"],
      onProgress: outcome.showProgress,
      onWarning: outcome.showWarning,
    },
  );
  // The package warns of a key only once, and each proof has its own list.
  if (prover.weakness) outcome.showWarning(prover.weakness);
  try {
    // First, so that nothing can fail once there is a proof.
    const verificationKey = await prover.exportVerificationKey();
    const made = await prover.fullProve(text);
    const name = prover.backend === "wasm" ? "WebAssembly" : "WebGPU";
    const device = `${name}: ${prover.device.replace(" through WebGPU", "")}`;
    return { ...made, verificationKey, device };
  } finally {
    await prover.dispose();
  }
}

function changed(): void {
  say("notice");
  showIdle();
}

element("prove").onclick = () => run("Proving", prove);
element("cancel").onclick = cancel;
element("example").onclick = () =>
  run("Fetching the example", async (cancelled) => take(await example(cancelled), cancelled));
onFiles((given) => {
  if (!running) return void run("Reading", (cancelled) => take(given, cancelled));
  const names = given.map(({ name }) => name).join(", ");
  say("notice", `Not taken, as the page was busy: ${names}. Wait or cancel, then choose again.`);
});
backend.onchange = changed;
input.oninput = () => {
  markEdited();
  changed();
};

// A browser may have restored the input from before a reload.
markEdited();
showIdle();
