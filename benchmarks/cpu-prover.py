#!/usr/bin/env python3
"""Times the CPU prover beside snarkrs, and prints a Markdown table.

Each FOLDER is one that benchmarks/circuits/build.sh made. A throwaway key and a witness are added
to it if it has none. Every proof of a whole process is verified by the other prover; both verify
their own warm proofs.
"""

import argparse
import csv
import json
import statistics
import tempfile
from pathlib import Path

from harness import key_and_witness, measure, print_head, print_row, run


def prepare(snarkjet: str, folder: Path, work: Path) -> None:
    """Fills `work` with the files of one circuit, under the names that `snarkrs bench` reads."""
    key, witness = key_and_witness(snarkjet, folder)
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
    key = (work / "circuit.zkey").stat().st_size / 2**20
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
        columns += ["snarkjet, MiB", "snarkrs, MiB", "Key, MiB"]
    print_head("Circuit", *columns)
    compare = warm if options.warm else whole_process
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as temporary:
            work = Path(temporary) / folder.name
            prepare(options.snarkjet, folder, work)
            print_row(folder.name, compare([options.snarkjet, options.snarkrs], work, options.reps))


if __name__ == "__main__":
    main()
