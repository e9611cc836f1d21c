#!/usr/bin/env python3
"""Times the CUDA prover warm, cold and with nothing cached, and prints a Markdown table.

Each FOLDER is one that benchmarks/circuits/build.sh made. A throwaway key and a witness are added
to it if it has none. Every proof is verified by the prover, which may not fall back to the CPU.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from harness import key_and_witness, measure, print_head, print_row, run

COLUMNS = ["Load", "Warm", "Self-check", "Proofs a second", "Input to proof", "Cold", "GPU, MiB"]
# A process that creates a context on the card, and does nothing else.
ONLY_CONTEXT = """
#include <dlfcn.h>
int main() {
    void *cuda = dlopen("libcuda.so.1", RTLD_NOW), *context;
    return ((int (*)(int))dlsym(cuda, "cuInit"))(0) ||
           ((int (*)(void **, int))dlsym(cuda, "cuDevicePrimaryCtxRetain"))(&context, 0);
}
"""


def prove(snarkjet: str, folder: Path, work: Path) -> list[object]:
    files = [*key_and_witness(snarkjet, folder), work / "proof.json", work / "public.json"]
    return [snarkjet, "groth16", "prove", *files, "--backend=cuda", "--fallback=false"]


def row(options: argparse.Namespace, folder: Path, work: Path) -> str:
    """Prints a circuit's row, and returns its stages."""
    key, _ = key_and_witness(options.snarkjet, folder)
    reps = max(9, min(201, (16 << 30) // key.stat().st_size))
    files = [key, folder / "circuit.wasm", folder / "input.json"]
    flags = ["--backend=cuda", f"--reps={reps}", f"--in-flight={options.in_flight}", "--json"]
    warm = json.loads(run(options.snarkjet, "bench", *files, *flags))
    commands: list[list[object]] = [[*prove(options.snarkjet, folder, work)], [work / "context"]]
    samples = [[measure(*command)[0] for command in commands] for _ in range(options.reps)]
    cold, context = (statistics.median(times) for times in zip(*samples, strict=True))
    print_row(
        folder.name,
        f"{warm['prepare_ms']:,.0f}",
        f"{warm['warm_ms']:.2f}",
        f"{warm['self_check_ms']:.2f}",
        f"{warm['proofs_per_second']:,.1f}",
        f"{warm['input_to_proof_ms']:.1f}",
        f"{context:,.0f} + {cold - context:,.0f}",
        f"{warm['gpu_mib']:,.0f}",
    )
    stages = ", ".join(f"{stage['name']} {stage['ms']:.2f}" for stage in warm["stages"])
    return f"{folder.name} on {warm['device']}, {warm['host_mib']:,.0f} MiB of host: {stages}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+")
    parser.add_argument("--snarkjet", default="target/release/snarkjet")
    parser.add_argument("--in-flight", type=int, default=8)
    parser.add_argument("--reps", type=int, default=3, help="of each cold proof")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        (work / "context.c").write_text(ONLY_CONTEXT)
        run("cc", work / "context.c", "-ldl", "-o", work / "context")
        print("Times in ms. Cold is a bare context's process, plus the rest.\n")
        print_head("Circuit", *COLUMNS)
        print("", *[row(options, folder, work) for folder in options.folders], sep="\n")
        first, _ = measure(*prove(options.snarkjet, options.folders[0], work), cache=work / "empty")
        print(f"\nThe first proof ever, with no kernel cached: {first / 1e3:.1f} s")


if __name__ == "__main__":
    main()
