"""What the benchmark scripts share: running processes, throwaway keys and Markdown tables."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

SNARKJS = ["node", ".tools/npm/node_modules/snarkjs/build/cli.cjs"]


def run(*command: object, cache: Path | None = None) -> str:
    """Runs a command that must succeed, and returns what it printed."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, env=environment(cache))
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def measure(
    *command: object, cache: Path | None = None, folder: str | None = None
) -> tuple[float, float]:
    """The milliseconds and the peak resident mebibytes of one process, which must succeed."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            words, cwd=folder, env=environment(cache), stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        if status != 0:
            errors.seek(0)
            raise SystemExit(f"{' '.join(words)} failed:\n{errors.read()}")
    return elapsed * 1e3, usage.ru_maxrss / 1024


def environment(cache: Path | None) -> dict[str, str]:
    return {**os.environ, **({"SNARKJET_CACHE": str(cache)} if cache else {})}


def key_and_witness(snarkjet: str, folder: Path) -> tuple[Path, Path]:
    """Those of a folder that benchmarks/circuits/build.sh made. They are added if missing."""
    key, witness = folder / "circuit.zkey", folder / "witness.wtns"
    if not key.exists():
        run(snarkjet, "groth16", "dev-setup", folder / "circuit.r1cs", key)
    if not witness.exists():
        run(snarkjet, "wtns", "calculate", folder / "circuit.wasm", folder / "input.json", witness)
    return key, witness


def print_head(first: str, *figures: str) -> None:
    print_row(first, *figures)
    print("|---|" + "---:|" * len(figures))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
