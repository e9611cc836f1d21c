#!/usr/bin/env python3
"""Times each step of a ceremony as a whole process, and prints a Markdown table.

With --snarkrs, that peer does each step on the same input. The files of the two tools must then be
equal where a step is deterministic. Either way the last ptau and key must verify.
"""

import argparse
import filecmp
import os
import statistics
import tempfile
from pathlib import Path

from harness import measure, print_head, print_row


def steps(power: int) -> list[tuple[str, str, str]]:
    """Each step's name, its arguments, and the file that OUT stands for."""
    return [
        ("powersoftau new", f"bn128 {power} OUT", "0.ptau"),
        ("powersoftau contribute", "0.ptau OUT -e=text", "1.ptau"),
        ("powersoftau beacon", "1.ptau OUT 0123 10", "2.ptau"),
        ("powersoftau verify", "2.ptau", ""),
        ("powersoftau prepare phase2", "2.ptau OUT", "final.ptau"),
        ("powersoftau verify", "final.ptau", ""),
        ("groth16 setup", "circuit.r1cs final.ptau OUT", "0.zkey"),
        ("zkey contribute", "0.zkey OUT -e=text", "1.zkey"),
        ("zkey verify", "circuit.r1cs final.ptau 1.zkey", ""),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("r1cs", type=Path, help="a circuit that fits the power")
    parser.add_argument("--power", type=int, default=14)
    parser.add_argument("--snarkjet", type=os.path.abspath, default="target/release/snarkjet")
    parser.add_argument("--snarkrs", type=os.path.abspath, help="from `cargo install snarkrs`")
    parser.add_argument("--options", default="--backend=cpu", help="for each snarkjet command")
    parser.add_argument("--reps", type=int, default=1)
    options = parser.parse_args()

    tools = [("ours", [options.snarkjet, "--fallback=false", *options.options.split()])]
    columns = ["snarkjet, s", "MiB"]
    if options.snarkrs:
        tools.append(("theirs", [options.snarkrs]))
        columns += ["snarkrs, s", "MiB", "Speed-up"]
    print_head("Step", *columns)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "circuit.r1cs").symlink_to(options.r1cs.resolve())
        for name, arguments, output in steps(options.power):
            times, cells = [], []
            for out, program in tools:
                command = program + f"{name} {arguments.replace('OUT', out)}".split()
                samples = [measure(*command, folder=folder) for _ in range(options.reps)]
                times.append(statistics.median(ms for ms, _ in samples) / 1e3)
                cells += [f"{times[-1]:.2f}", f"{max(peak for _, peak in samples):,.0f}"]
            if options.snarkrs:
                cells.append(f"{times[1] / times[0]:.1f}")
                ours, theirs = (Path(folder, out) for out, _ in tools)
                if output and "-e=" not in arguments and not filecmp.cmp(ours, theirs, False):
                    raise SystemExit(f"{name} wrote other bytes than snarkrs")
            if output:
                Path(folder, "ours").rename(Path(folder, output))
            prepared = ", prepared" if arguments == "final.ptau" else ""
            print_row(f"`{name}`{prepared}", *cells)


if __name__ == "__main__":
    main()
