#!/usr/bin/env python3
"""Shows how time and memory grow when a file has ten times as much, as a Markdown table.

Each figure is of the quickest of three whole processes, on one thread and with no cache: processor
time, and peak resident memory, mapped files included. It needs GNU time. First build the binary:

    cargo build --release --bin snarkjet && scripts/tools npm
"""

import argparse
import json
import os
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import print_head, print_row, run

ROOT = Path(__file__).resolve().parent.parent
CIRCOM = ROOT / ".tools/npm/node_modules/circom-2.2.3/cli.js"
PRIME = 21888242871839275222246405745257275088548364400416034343698204186575808495617
LARGE = str(PRIME - 2)


def element(value: int) -> bytes:
    return value.to_bytes(32, "little")


def container(name: str, sections: list[tuple[int, bytes]]) -> None:
    """Writes the kind of file that its name ends with."""
    parts = (struct.pack("<IQ", number, len(body)) + body for number, body in sections)
    start = name[-4:].encode() + struct.pack("<II", 1, len(sections))
    Path(name).write_bytes(start + b"".join(parts))


def squares(count: int, public: int = 1) -> None:
    """Writes c.r1cs, in which each wire is the square of the one before, and c.wtns."""
    terms = [struct.pack("<II", 1, wire) + element(1) for wire in range(count + 1)]
    rows = b"".join(terms[wire] * 2 + terms[wire + 1] for wire in range(count))
    field = struct.pack("<I", 32) + element(PRIME)
    sizes = struct.pack("<IIIIQI", count + 1, public, 0, 0, count + 1, count)
    labels = struct.pack(f"<{count + 1}Q", *range(count + 1))
    container("c.r1cs", [(1, field + sizes), (2, rows), (3, labels)])
    values = element(1) * (count + 1)
    container("c.wtns", [(1, field + struct.pack("<I", count + 1)), (2, values)])


def circuit(declarations: str, given: object) -> str:
    """Compiles a circuit that only has inputs, and gives the command for its witness."""
    source = f"pragma circom 2.2.0; template T() {{ {declarations} }} component main = T();"
    Path("t.circom").write_text(source)
    run("node", CIRCOM, "t.circom", "--wasm", "--sym", "--O0")
    Path("in.json").write_text(json.dumps(given))
    return "wtns calculate t_js/t.wasm in.json out"


def input_values(_: str, count: int) -> str:
    return circuit(f"signal input x[{count}];", {"x": [LARGE] * count})


def input_keys(_: str, count: int) -> str:
    names = [f"x{index}" for index in range(count)]
    return circuit("".join(f"signal input {name};" for name in names), dict.fromkeys(names, LARGE))


def input_digits(_: str, count: int) -> str:
    return circuit("signal input x;", {"x": "7" * count})


def public_signals(snarkjet: str, count: int) -> str:
    squares(count, public=count)
    run(snarkjet, "groth16", "dev-setup", "c.r1cs", "c.zkey")
    run(snarkjet, "zkey", "export", "verificationkey", "c.zkey", "verification_key.json")
    run(snarkjet, "groth16", "prove", "c.zkey", "c.wtns", "--backend", "cpu")
    return "groth16 verify"


def transform_values(_: str, count: int) -> str:
    Path("in.json").write_text(json.dumps([LARGE] * count))
    return "ntt forward in.json out --field bn254"


def symbols(_: str, count: int) -> str:
    squares(count)
    Path("c.sym").write_text("".join(f"{i},{i},0,main.a.b[{i}]\n" for i in range(1, count + 1)))
    return "r1cs print c.r1cs"


def constraints(_: str, count: int) -> str:
    squares(count)
    return "wtns check c.r1cs c.wtns"


def sections(_: str, count: int) -> str:
    container("c.r1cs", [(count - number, b"") for number in range(count)])
    return "file info c.r1cs"


def repeat(snarkjet: str, count: int, command: str, name: str) -> None:
    for _ in range(count):
        run(snarkjet, command, "contribute", name, "next", "-e=x", "--backend", "cpu")
        Path("next").rename(name)


def ptau_contributions(snarkjet: str, count: int) -> str:
    run(snarkjet, "powersoftau", "new", "bn128", 2, "p.ptau")
    repeat(snarkjet, count, "powersoftau", "p.ptau")
    return "powersoftau verify p.ptau --backend cpu"


def zkey_contributions(snarkjet: str, count: int) -> str:
    ptau_contributions(snarkjet, 1)
    squares(2)
    run(snarkjet, "powersoftau", "prepare", "phase2", "p.ptau", "ready.ptau")
    run(snarkjet, "groth16", "setup", "c.r1cs", "ready.ptau", "first.zkey")
    shutil.copy("first.zkey", "c.zkey")
    repeat(snarkjet, count, "zkey", "c.zkey")
    return "zkey verify init first.zkey ready.ptau c.zkey --backend cpu"


# What grows, the two counts, and what writes the files and gives the command.
CASES: list[tuple[str, tuple[int, int], Callable[[str, int], str]]] = [
    ("Values in input.json", (20_000, 200_000), input_values),
    ("Keys in input.json", (1_000, 10_000), input_keys),
    ("Digits of one input", (1_000_000, 10_000_000), input_digits),
    ("Public signals", (2_000, 20_000), public_signals),
    ("Values of a transform", (1 << 15, 1 << 19), transform_values),
    ("Constraints, with their names", (100_000, 1_000_000), symbols),
    ("Constraints", (100_000, 1_000_000), constraints),
    ("Sections", (10_000, 100_000), sections),
    ("Contributions to a ptau", (10, 100), ptau_contributions),
    ("Contributions to a key", (20, 200), zkey_contributions),
]


def cost(snarkjet: str, command: str) -> tuple[float, float]:
    """Seconds and mebibytes. A child of this process would start with this one's peak."""
    timed = ["time", "--output=cost", "--format=%U %S %M", snarkjet, *command.split()]
    subprocess.run(timed, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    user, system, kibibytes = map(float, Path("cost").read_text().split())
    return user + system, kibibytes / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--snarkjet", type=Path, default=ROOT / "target/release/snarkjet")
    parser.add_argument("--only", default="", help="part of a row's name")
    options = parser.parse_args()
    snarkjet = str(options.snarkjet.resolve())
    os.environ.update(RAYON_NUM_THREADS="1", SNARKJET_CACHE=os.devnull)

    print_head("What grows", "Count", "Seconds", "MiB")
    for name, counts, prepare in (case for case in CASES if options.only in case[0]):
        costs = []
        for count in counts:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                command = prepare(snarkjet, count)
                costs.append(min(cost(snarkjet, command) for _ in range(3)))
        seconds, mebibytes = zip(*costs, strict=True)
        columns = [(counts, ","), (seconds, ".2f"), (mebibytes, ".0f")]
        cells = (" → ".join(format(figure, form) for figure in pair) for pair, form in columns)
        print_row(f"{name} (`{' '.join(command.split()[:2])}`)", *cells)


if __name__ == "__main__":
    main()
