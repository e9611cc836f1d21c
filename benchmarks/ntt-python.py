#!/usr/bin/env python3
"""Times transforms in place on PyTorch tensors and CuPy arrays, beside `snarkjet ntt bench`.

It needs the Python package. Each transform is first compared with the CPU's: on the default
stream, and on another one between a backlog of copies and a copy that is queued at once.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from snarkjet import ntt

PRIMES = {"babybear": ntt.BABY_BEAR, "goldilocks": ntt.GOLDILOCKS, "bn254": ntt.BN254}
CASES = ["babybear:16", "babybear:20", "babybear:24", "goldilocks:24", "bn254:20"]
# As in `ntt bench`, a card rotates among arrays that its cache cannot hold.
ROTATED_BYTES, MOST_ARRAYS = 256 << 20, 64
SAMPLES, SAMPLE_SECONDS = 7, 0.01
BACKLOG = 200


@dataclass
class Library:
    name: str
    upload: Callable[[Any], Any]
    download: Callable[[Any], Any]
    copy: Callable[[Any, Any], object]
    other_stream: Callable[[], AbstractContextManager[Any]]
    synchronize: Callable[[], object]


def pytorch(on_card: bool) -> Library:
    torch = import_module("torch")
    return Library(
        f"PyTorch {torch.__version__}",
        upload=lambda array: torch.from_numpy(array).to("cuda" if on_card else "cpu", copy=True),
        download=lambda tensor: tensor.cpu().numpy(),
        copy=lambda to, source: to.copy_(source),
        other_stream=(lambda: torch.cuda.stream(torch.cuda.Stream())) if on_card else nullcontext,
        synchronize=torch.cuda.synchronize if on_card else lambda: None,
    )


def cupy() -> Library:
    module = import_module("cupy")
    return Library(
        f"CuPy {module.__version__}",
        upload=module.asarray,
        download=module.asnumpy,
        copy=module.copyto,
        other_stream=lambda: module.cuda.Stream(non_blocking=True),
        synchronize=module.cuda.runtime.deviceSynchronize,
    )


def numpy() -> Library:
    return Library(f"NumPy {np.__version__}", np.array, np.asarray, np.copyto, nullcontext, int)


def coefficients(prime: int, size: int) -> Any:
    """Signed integers, on which PyTorch has every operation."""
    random = np.random.default_rng(1)
    if prime > 2**64:
        return random.integers(2**61, size=(size, 4), dtype=np.int64)
    bits = 32 if prime < 2**32 else 64
    return random.integers(prime, size=size, dtype=f"uint{bits}").view(f"int{bits}")


def faults(library: Library, plan: ntt.Plan, given: Any, wanted: Any) -> list[str]:
    found = []
    source, rows, seen = (library.upload(given) for _ in range(3))
    ballast = [library.upload(np.zeros(64 << 20, np.int8)) for _ in range(2)]
    plan.forward(rows)
    if not np.array_equal(library.download(rows), wanted):
        found.append("forward")
    library.synchronize()
    with library.other_stream():
        for _ in range(0 if library.other_stream is nullcontext else BACKLOG):
            library.copy(*ballast)
        library.copy(rows, source)
        plan.forward(rows)
        library.copy(seen, rows)
        library.synchronize()
    if not np.array_equal(library.download(seen), wanted):
        found.append("stream order")
    plan.inverse(rows)
    if not np.array_equal(library.download(rows), given):
        found.append("inverse")
    return found


def microseconds(library: Library, plan: ntt.Plan, arrays: list[Any]) -> float:
    def sample(rounds: int) -> float:
        library.synchronize()
        start = time.perf_counter()
        for array in arrays * rounds:
            plan.forward(array)
        library.synchronize()
        return time.perf_counter() - start

    rounds = math.ceil(SAMPLE_SECONDS / sample(1))
    return statistics.median(sample(rounds) for _ in range(SAMPLES)) * 1e6 / (rounds * len(arrays))


def in_rust(binary: str, backend: str, field: str, log_size: str) -> float:
    options = ["--backend", backend, "--field", field, "--log-size", log_size, "--json"]
    [result] = json.loads(subprocess.check_output([binary, "ntt", "bench", *options]))["results"]
    return float(result["bit_reversed"]["forward_us"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="FIELD:LOG_SIZE", default=CASES)
    parser.add_argument("--snarkjet", default="snarkjet", help="the binary")
    parser.add_argument("--backend", choices=["cuda", "cpu"], default="cuda")
    arguments = parser.parse_args()
    on_card = arguments.backend == "cuda"
    libraries = [pytorch(on_card), cupy() if on_card else numpy()]

    print("Microseconds for a forward transform to bit-reversed order, and the ratio to Rust's.\n")
    print("| Field | Size | Rust |", " | ".join(library.name for library in libraries), "|")
    print("|---|---:|---:|---:|---:|")
    is_wrong = False
    for field, log_size in (case.split(":") for case in arguments.cases):
        rust = in_rust(arguments.snarkjet, arguments.backend, field, log_size)
        prime, size = PRIMES[field], 1 << int(log_size)
        plan, given = ntt.Plan(prime, size, value_order="bit-reversed"), coefficients(prime, size)
        plan.forward(wanted := given.copy())
        count = max(1, min(ROTATED_BYTES // given.nbytes, MOST_ARRAYS)) if on_card else 1
        print(f"| {field} | 2^{log_size} | {rust:.1f} |", end="")
        for library in libraries:
            if found := faults(library, plan, given, wanted):
                is_wrong, cell = True, f"WRONG: {', '.join(found)}"
            else:
                ours = microseconds(library, plan, [library.upload(given) for _ in range(count)])
                cell = f"{ours:.1f} ({ours / rust:.2f})"
            print(f" {cell} |", end="", flush=True)
        print()
    sys.exit(is_wrong)


if __name__ == "__main__":
    main()
