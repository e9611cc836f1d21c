#!/usr/bin/env python3
"""Puts `snarkjet serve` under load, on loopback, with Python's standard library alone.

throughput: posts a witness, and prints the proofs a second beside those of `snarkjet bench`.
soak: 64 clients send good and bad requests. It fails on a wrong answer, or if memory grows.

Every proof must be new and pass the server's verify route, and a sample `groth16 verify` too.
"""

import argparse
import http.client
import json
import os
import random
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import run

JSON, WTNS = "application/json", "application/octet-stream"
CIRCUIT = "/v1/circuits/circuit"
WARM_UP_SECONDS = 1.0
SAMPLE = 16


def request(path: str, kind: str = JSON, body: bytes | None = None) -> bytes:
    head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: localhost\r\n"
    head += f"Content-Type: {kind}\r\nContent-Length: {len(body or b'')}\r\n\r\n"
    return head.encode() + (body or b"")


class Client:
    """One connection, kept alive, on which a request is a single write."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.socket: socket.socket | None = None

    def send(self, message: bytes) -> socket.socket:
        if self.socket is None:
            self.socket = socket.create_connection(("127.0.0.1", self.port), timeout=300)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.sendall(message)
        return self.socket

    def ask(self, message: bytes) -> tuple[int, bytes]:
        response = http.client.HTTPResponse(self.send(message))
        response.begin()
        body = response.read()
        if response.will_close:
            self.close()
        return response.status, body

    def close(self) -> None:
        if self.socket is not None:
            self.socket.close()
        self.socket = None


@dataclass
class Server:
    binary: str
    folder: Path
    pid: int
    port: int

    def get(self, path: str) -> tuple[int, bytes]:
        client = Client(self.port)
        answer = client.ask(request(path))
        client.close()
        return answer

    def resident_mib(self) -> float:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def cpu_seconds(self) -> float:
        times = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return sum(map(int, times)) / os.sysconf("SC_CLK_TCK")

    def check_proofs(self, answers: list[bytes]) -> None:
        def check(share: list[bytes]) -> None:
            client = Client(self.port)
            for answer in share:
                while (verdict := client.ask(request(f"{CIRCUIT}/verify", JSON, answer)))[0] == 429:
                    time.sleep(0.05)
                expect(verdict == (200, b'{"valid":true}'), f"a proof got {verdict}")
            client.close()

        expect(len(set(answers)) == len(answers) > 0, "there is no proof, or one came twice")
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(check, [answers[i::16] for i in range(16)]))
        (self.folder / "verification_key.json").write_bytes(self.get(f"{CIRCUIT}/vkey")[1])
        for answer in map(json.loads, answers[:: -(-len(answers) // SAMPLE)]):
            (self.folder / "proof.json").write_text(json.dumps(answer["proof"]))
            (self.folder / "public.json").write_text(json.dumps(answer["publicSignals"]))
            files = ["verification_key.json", "public.json", "proof.json"]
            run(self.binary, "groth16", "verify", *(self.folder / name for name in files))


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise RuntimeError(otherwise)


@contextmanager
def serving(binary: str, files: dict[str, Path], *options: str) -> Iterator[Server]:
    """A server that is ready, with `files` by their extension. It must stop cleanly."""
    with tempfile.TemporaryDirectory() as folder:
        for extension, file in files.items():
            Path(folder, f"circuit.{extension}").symlink_to(file.resolve())
        command = [binary, "serve", folder, "--listen", "127.0.0.1:0", *options]
        environment = {name: it for name, it in os.environ.items() if name != "SNARKJET_TOKEN"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
            try:
                line = process.stdout.readline() if process.stdout else b""
                expect(line.startswith(b"listening"), "the server did not start")
                server = Server(binary, Path(folder), process.pid, int(line.split(b":")[-1]))
                while server.get("/readyz")[0] != 200:
                    time.sleep(0.05)
                yield server
                process.terminate()
                expect(process.wait(30) == 0, "the server did not stop cleanly")
            finally:
                process.kill()


def post_until(port: int, wtns: Path, end: float) -> list[tuple[float, bytes]]:
    """Each answer, with the time at which it came."""
    client, message = Client(port), request(f"{CIRCUIT}/prove", WTNS, wtns.read_bytes())
    answers = []
    while time.monotonic() < end:
        status, body = client.ask(message)
        expect(status == 200, f"the server answered {status}: {body!r}")
        answers.append((time.monotonic(), body))
    client.close()
    return answers


def library_rate(options: argparse.Namespace, in_flight: int) -> tuple[float, str]:
    """Proofs a second, from a run about as long as the server's, and the device."""
    rate = 0.0
    for _ in range(2):
        reps = max(2, round(rate * options.seconds / in_flight))
        # `bench` also makes that many proofs one at a time.
        counts = [f"--in-flight={in_flight}", f"--reps={reps}", f"--backend={options.backend}"]
        report = json.loads(
            run(options.binary, "bench", options.zkey, options.wtns, "--json", *counts)
        )
        rate = report["proofs_per_second"]
    return rate, report["device"]


def server_rate(options: argparse.Namespace, in_flight: int) -> tuple[float, str]:
    """Proofs a second, and what else there is to say."""
    flags = [f"--in-flight={in_flight}", f"--backend={options.backend}"]
    clients = options.clients or 2 * in_flight + 2
    with serving(options.binary, {"zkey": options.zkey}, *flags) as server:
        with ProcessPoolExecutor(clients) as pool:
            start = time.monotonic() + WARM_UP_SECONDS
            end = start + options.seconds
            jobs = [pool.submit(post_until, server.port, options.wtns, end) for _ in range(clients)]
            time.sleep(max(0.0, start - time.monotonic()))
            before = server.cpu_seconds()
            time.sleep(max(0.0, end - time.monotonic()))
            cores = (server.cpu_seconds() - before) / options.seconds
            answers = [answer for job in jobs for answer in job.result()]
        server.check_proofs([body for _, body in answers])
    rate = sum(start <= at < end for at, _ in answers) / options.seconds
    return rate, f"{clients} clients, {cores:.1f} cores in the server, {len(answers)} verified"


def throughput(options: argparse.Namespace) -> None:
    best = [0.0, 0.0]
    for in_flight in options.in_flight:
        library, device = library_rate(options, in_flight)
        print(f"{in_flight} in flight: library {library:.1f} proofs/s ({device})", flush=True)
        server, remarks = server_rate(options, in_flight)
        print(f"{in_flight} in flight: server  {server:.1f} proofs/s ({remarks})", flush=True)
        best = [max(best[0], library), max(best[1], server)]
    print(f"best of each: library {best[0]:.1f}, server {best[1]:.1f}: {best[1] / best[0]:.1%}")


def requests_of_a_soak(text: bytes, wtns: bytes) -> list[tuple[bytes, int, str]]:
    """Each request, with its right status and outcome."""
    prove = f"{CIRCUIT}/prove"
    # The first byte of wire 1.
    wrong = wtns[:108] + bytes([wtns[108] ^ 1]) + wtns[109:]
    misspelt = json.dumps({**json.loads(text), "misspelt": 1}).encode()
    good = [(request(prove, JSON, text), 200, "proof"), (request(prove, WTNS, wtns), 200, "proof")]
    return 6 * good + [
        (request(prove, JSON, misspelt), 422, "bad_input"),
        (request(prove, JSON, text[: len(text) // 2]), 422, "bad_input"),
        (request(prove, WTNS, wtns[:-7]), 422, "bad_input"),
        (request(prove, WTNS, wrong), 422, "self_check"),
        (request(prove, WTNS, wtns + bytes(1 << 20)), 413, "too_large"),
        (request(prove, "text/plain", text), 415, "wrong_media_type"),
        (request("/v1/circuits/other/prove", WTNS, wtns), 404, "not_found"),
        (request(f"{CIRCUIT}/verify", JSON, text), 422, "bad_input"),
        (good[1][0], 0, "left after sending"),
        (good[1][0][:-9], 0, "left while sending"),
    ]


def soak(options: argparse.Namespace) -> None:
    def one_client(seed: int) -> tuple[Counter[str], list[bytes]]:
        client, chance = Client(server.port), random.Random(seed)
        outcomes: Counter[str] = Counter()
        proofs = []
        while time.monotonic() < end:
            message, right_status, outcome = chance.choice(requests)
            if right_status == 0:
                client.send(message)
                client.close()
                outcomes[outcome] += 1
                continue
            status, body = client.ask(message)
            got = "proof" if status == 200 else json.loads(body)["error"]["code"]
            if (status, got) == (429, "queue_full"):
                time.sleep(chance.random() * 0.2)
            else:
                expect((status, got) == (right_status, outcome), f"not {outcome}: {body!r}")
            outcomes[got] += 1
            proofs += [body] if status == 200 else []
        client.close()
        return outcomes, proofs

    files = {"zkey": options.zkey, "wasm": options.wasm}
    # Fewer places than clients, so that some are turned away.
    flags = [f"--queue={options.clients * 7 // 8}", f"--backend={options.backend}"]
    with serving(options.binary, files, *flags) as server:
        wtns = server.folder / "witness.wtns"
        run(options.binary, "wtns", "calculate", options.wasm, options.input, wtns)
        requests = requests_of_a_soak(options.input.read_bytes(), wtns.read_bytes())
        end, memory = time.monotonic() + options.seconds, []
        with ThreadPoolExecutor(options.clients) as pool:
            jobs = [pool.submit(one_client, seed) for seed in range(options.clients)]
            while time.monotonic() < end:
                time.sleep(options.seconds / 120)
                memory.append(server.resident_mib())
            results = [job.result() for job in jobs]
        server.check_proofs([proof for _, proofs in results for proof in proofs])
        expect(b"\nsnarkjet_queued 0\n" in server.get("/metrics")[1], "a place was never freed")

    print(f"outcomes: {dict(sum((outcomes for outcomes, _ in results), Counter[str]()))}")
    count = len(memory)
    parts = [statistics.median(memory[i * count // 6 : (i + 1) * count // 6 + 1]) for i in range(6)]
    print("resident MiB in each sixth:", " ".join(f"{mib:.1f}" for mib in parts))
    expect(parts[-1] <= 1.1 * parts[2] + 8, "memory grew in the second half")
    print("every answer was right, and memory is flat")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(required=True)
    for mode, files, seconds, clients in [
        (throughput, ["zkey", "wtns"], 3.0, None),
        (soak, ["zkey", "wasm", "input"], 60.0, 64),
    ]:
        own = modes.add_parser(mode.__name__)
        own.add_argument("binary", type=lambda name: os.path.abspath(shutil.which(name) or name))
        for file in files:
            own.add_argument(file, type=Path)
        own.add_argument("--seconds", type=float, default=seconds)
        own.add_argument("--clients", type=int, default=clients)
        own.add_argument("--backend", default="auto")
        own.set_defaults(mode=mode)
    modes.choices["throughput"].add_argument("--in-flight", type=int, nargs="+", default=[4, 6, 8])
    options = parser.parse_args()
    options.mode(options)


if __name__ == "__main__":
    main()
