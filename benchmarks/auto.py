#!/usr/bin/env python3
"""Times whole Groth16 commands with `--backend auto` beside the CPU and CUDA, in milliseconds.

Each FOLDER is one that benchmarks/circuits/build.sh made. A command verifies its own proof.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from harness import key_and_witness, measure, print_head, print_row

BACKENDS = ["cpu", "cuda", "auto"]


def warm_up(command: list[object]) -> None:
    """Fills the caches: of kernels, and of the circuit, which its third run traces."""
    for backend in BACKENDS:
        measure(*command, "--backend", backend)


def medians(command: list[object], rounds: int) -> list[float]:
    """Of each backend. Its runs are adjacent, since a card opens more slowly after a pause."""
    return [
        statistics.median(measure(*command, "--backend", backend)[0] for _ in range(rounds))
        for backend in BACKENDS
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+")
    parser.add_argument("--snarkjet", default="target/release/snarkjet")
    parser.add_argument("--threads", type=int, nargs="+", default=[2, 16])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    print_head("Circuit, command", "Threads", *BACKENDS, "auto over the better")
    with tempfile.TemporaryDirectory() as work:
        outputs = [Path(work, "proof.json"), Path(work, "public.json")]
        for folder in options.folders:
            key, witness = key_and_witness(options.snarkjet, folder)
            sources = [folder / "input.json", folder / "circuit.wasm"]
            for name, inputs in [("prove", [key, witness]), ("fullprove", [*sources, key])]:
                command = [options.snarkjet, "groth16", name, *inputs, *outputs]
                warm_up(command)
                for threads in options.threads:
                    times = medians([*command, "--threads", threads], options.rounds)
                    cells = [*(f"{ms:,.0f}" for ms in times), f"{times[2] / min(times[:2]):.2f}"]
                    print_row(f"{folder.name}, {name}", threads, *cells)


if __name__ == "__main__":
    main()
