#!/usr/bin/env python3
"""Times one key on witnesses of zeros, bits and random values, with and without --constant-work.

The circuit multiplies neighbouring inputs, so any values satisfy it. Each proof is verified.
"""

import argparse
import json
import random
import statistics
import struct
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import print_head, print_row, run

R = 21888242871839275222246405745257275088548364400416034343698204186575808495617
WITNESSES: dict[str, Callable[[], int]] = {
    "Zeros": lambda: 0,
    "Bits": lambda: random.getrandbits(1),
    "Dense": lambda: random.randrange(R),
}


def element(value: int) -> bytes:
    return value.to_bytes(32, "little")


def write_container(path: Path, magic: bytes, version: int, header: bytes, body: bytes) -> None:
    sections = enumerate([struct.pack("<I", 32) + element(R) + header, body], start=1)
    content = b"".join(struct.pack("<IQ", number, len(data)) + data for number, data in sections)
    path.write_bytes(magic + struct.pack("<II", version, 2) + content)


def write_circuit(path: Path, inputs: int) -> None:
    """Wire 1 + inputs + i is the product of inputs i and i + 1, which is stated both ways round."""
    one = element(1)
    rows = [
        b"".join(struct.pack("<II", 1, wire) + one for wire in (*factors, 1 + inputs + i))
        for i in range(inputs - 1)
        for factors in [(1 + i, 2 + i), (2 + i, 1 + i)]
    ]
    header = struct.pack("<IIIIQI", 2 * inputs, 0, 0, inputs, 2 * inputs, len(rows))
    write_container(path, b"r1cs", 1, header, b"".join(rows))


def write_witness(path: Path, inputs: list[int]) -> None:
    values = [1, *inputs, *(x * y % R for x, y in zip(inputs, inputs[1:], strict=False))]
    header = struct.pack("<I", len(values))
    write_container(path, b"wtns", 2, header, b"".join(map(element, values)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", metavar="BACKEND", nargs="+")
    parser.add_argument("--snarkjet", default="target/release/snarkjet")
    parser.add_argument("--log-size", type=int, default=20)
    parser.add_argument("--reps", type=int, default=15, help="proofs in each process")
    parser.add_argument("--rounds", type=int, default=3, help="processes for each figure, in turn")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        work, inputs = Path(temporary), 1 << (options.log_size - 1)
        write_circuit(work / "r1cs", inputs)
        run(options.snarkjet, "groth16", "dev-setup", work / "r1cs", work / "zkey")
        for name, draw in WITNESSES.items():
            write_witness(work / name, [draw() for _ in range(inputs)])

        def latency(witness: str, *flags: str) -> float:
            files = [work / "zkey", work / witness]
            report = run(options.snarkjet, "bench", *files, f"--reps={options.reps}", *flags)
            return float(json.loads(report)["latency_ms"])

        print_head("Latency, ms", *WITNESSES, "Slowest over fastest")
        for backend in options.backends:
            for mode in [[], ["--constant-work"]]:
                flags = [f"--backend={backend}", *mode, "--json"]
                rounds = [[latency(w, *flags) for w in WITNESSES] for _ in range(options.rounds)]
                times = [statistics.median(column) for column in zip(*rounds, strict=True)]
                spread = f"{max(times) / min(times):.3f}"
                print_row(" ".join([backend, *mode]), *(f"{ms:.2f}" for ms in times), spread)


if __name__ == "__main__":
    main()
