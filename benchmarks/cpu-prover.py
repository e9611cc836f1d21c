#!/usr/bin/env python3
"""Times the CPU prover beside snarkrs, and prints a Markdown table.

Each FOLDER is one that benchmarks/circuits/build.sh made. A throwaway key and a witness are added
to it if it has none. Every proof of a whole process is verified by the other prover; both verify
their own warm proofs.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def run(*command: object) -> str:
    """Runs a command that must succeed, and returns what it printed."""
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(done.args)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def measure(*command: object) -> tuple[float, float]:
    """The milliseconds and the peak resident megabytes of one process."""
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    elapsed = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{' '.join(process.args)} failed")
    return elapsed * 1e3, usage.ru_maxrss * 1024 / 1e6


def prepare(snarkjet: str, folder: Path, work: Path) -> None:
    """Fills `work` with the files of one circuit, under the names that `snarkrs bench` reads."""
    key, witness = folder / "circuit.zkey", folder / "witness.wtns"
    if not key.exists():
        run(snarkjet, "groth16", "dev-setup", folder / "circuit.r1cs", key)
    if not witness.exists():
        run(snarkjet, "wtns", "calculate", folder / "circuit.wasm", folder / "input.json", witness)
    work.mkdir()
    (work / "circuit.zkey").symlink_to(key.resolve())
    (work / "circuit.wtns").symlink_to(witness.resolve())
    run(snarkjet, "zkey", "export", "verificationkey", key, work / "vkey.json")
    run(snarkjet, *prove(work))


def prove(work: Path) -> list[object]:
    files = ["circuit.zkey", "circuit.wtns", "proof.json", "public.json"]
    return ["groth16", "prove", *(work / name for name in files), "--backend", "cpu"]


def whole_process(provers: list[str], work: Path, reps: int) -> str:
    samples: list[list[tuple[float, float]]] = [[], []]
    statement = [work / name for name in ["vkey.json", "public.json", "proof.json"]]
    for _ in range(reps):
        for index, prover in enumerate(provers):
            samples[index].append(measure(prover, *prove(work)))
            run(provers[1 - index], "groth16", "verify", *statement)
    ours, theirs = (statistics.median(ms for ms, _ in each) for each in samples)
    our_peak, their_peak = (max(peak for _, peak in each) for each in samples)
    key = (work / "circuit.zkey").stat().st_size / 1e6
    times = f"{ours:,.0f} | {theirs:,.0f} | {theirs / ours:.1f}"
    return f"{times} | {our_peak:,.0f} | {their_peak:,.0f} | {key:,.0f}"


def warm(provers: list[str], work: Path, reps: int) -> str:
    common = ["--backend", "cpu", "--reps", reps]
    files = [work / "circuit.zkey", work / "circuit.wtns"]
    ours = json.loads(run(provers[0], "bench", *files, *common, "--json"))["warm_ms"]
    where = ["--artifacts", work.parent, "--variant", work.name, "--csv", work / "times.csv"]
    run(provers[1], "bench", *where, "--mode", "warm", *common)
    with open(work / "times.csv") as table:
        theirs = statistics.median(float(row["ms"]) for row in csv.DictReader(table))
    return f"{ours:,.0f} | {theirs:,.0f} | {theirs / ours:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+")
    parser.add_argument("--snarkjet", default="target/release/snarkjet")
    parser.add_argument("--snarkrs", default="snarkrs", help="from `cargo install snarkrs`")
    parser.add_argument("--warm", action="store_true", help="time proofs on a loaded key")
    parser.add_argument("--reps", type=int, default=3)
    options = parser.parse_args()

    columns = ["snarkjet, ms", "snarkrs, ms", "Speed-up"]
    if not options.warm:
        columns += ["snarkjet, MB", "snarkrs, MB", "Key, MB"]
    print("| Circuit | " + " | ".join(columns) + " |\n|---|" + "---:|" * len(columns))
    compare = warm if options.warm else whole_process
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as temporary:
            work = Path(temporary) / folder.name
            prepare(options.snarkjet, folder, work)
            row = compare([options.snarkjet, options.snarkrs], work, options.reps)
            print(f"| {folder.name} | {row} |", flush=True)


if __name__ == "__main__":
    main()
