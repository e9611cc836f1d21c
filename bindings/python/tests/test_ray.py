"""Each test has a network of its own with only loopback, since Ray reaches out by default."""

import fcntl
import itertools
import os
import socket
import struct
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from support import INPUT, VKEY, WASM, ZKEY, invoice, signals, snarkjs_accepts, under

from snarkjet import Circuit, Error, SnarkjetWarning, VerifyingKey, ntt

ISOLATE = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
CIRCUITS = {"invoice": (ZKEY, WASM), "key alone": ZKEY.read_bytes()}

pytestmark = pytest.mark.skipif(
    "CI" not in os.environ and subprocess.run([*ISOLATE, "true"]).returncode != 0,
    reason="NOT RUN: this system allows no network namespace, which keeps Ray off the network",
)


def raise_loopback():
    assert [name for _, name in socket.if_nameindex()][:1] == ["lo"]
    set_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))


def attempts_to_leave():
    """How often the kernel found no route, which it counts for each network."""
    names, values = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    return int(values[names.index("OutNoRoutes")])


def listening_addresses():
    for table in Path("/proc/net").glob("tcp*"):
        for _, local, _, state, *_ in map(str.split, table.read_text().splitlines()[1:]):
            if state == "0A":
                yield local.split(":")[0]


@under(*ISOLATE)
def test_with_no_cluster_a_pool_stays_on_this_machine(monkeypatch, tmp_path):
    raise_loopback()
    monkeypatch.setenv("HOME", str(tmp_path))
    import ray

    from snarkjet.ray import Pool

    home, taken = os.environ["HOME"], itertools.count()
    with Pool(CIRCUITS, constant_work=True) as pool:
        assert len(pool.devices) == 1 and os.environ["HOME"] == home
        endless = pool.map("invoice", map(invoice, taken))
        assert [next(endless).get()[1] for _ in range(20)] == list(map(signals, range(20)))
        assert next(taken) <= 20 + 4

        wtns = Circuit(WASM).witness(INPUT)
        large = INPUT.read_bytes() + b" " * 100_000
        mixed = [large, {"price": 1}, "absent.json", 7, "a\0b", wtns[:-1], wtns]
        kinds = [result.error and result.error.kind for result in pool.map("invoice", mixed)]
        assert kinds == [None, "Input", "Io", "Input", "Input", "Format", None]
        assert snarkjs_accepts(*next(pool.map("key alone", [wtns])).get())

        reused = invoice(ntt.BN254 + 1)
        later = pool.map("invoice", [reused])
        reused["qty"] = 2
        with pytest.warns(SnarkjetWarning, match="input 0: .*`qty`"):
            assert next(later).get()[1] == signals(1)

        broken = pool.map("invoice", (invoice(2 // (2 - i)) for i in range(3)))
        assert [next(broken).get()[1] for _ in range(2)] == [signals(1), signals(2)]
        pytest.raises(ZeroDivisionError, next, broken)
        with pytest.raises(Error, match="no circuit is named `other`"):
            pool.map("other", [])
        with pytest.raises(Error, match="circuit `cut`: the proving key"):
            Pool({"cut": ZKEY.read_bytes()[:100]})

        loopback = {"0100007F", "0000000000000000FFFF00000100007F", "0" * 24 + "01000000"}
        assert set() < set(listening_addresses()) <= loopback
    assert not ray.is_initialized()
    with Pool(CIRCUITS) as second:
        assert next(second.map("invoice", [INPUT])).error is None
    assert attempts_to_leave() == 0
    with pytest.raises(Error, match="closed"):
        next(endless)


@pytest.fixture
def start_cluster(monkeypatch, tmp_path):
    """Gives a function that starts a cluster with a head that has no cores, and its `add_node`."""
    stops = []

    def start():
        raise_loopback()
        sink = HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler)
        threading.Thread(target=sink.serve_forever, daemon=True).start()
        (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        monkeypatch.setenv("RAY_USAGE_STATS_REPORT_URL", f"http://127.0.0.1:{sink.server_port}")
        import ray
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        stops.extend([ray.shutdown, cluster.shutdown])
        node = {"node_ip_address": "127.0.0.1", "object_store_memory": 100 << 20, "num_gpus": 0}
        prompt = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 400}
        cluster.add_node(**node, num_cpus=0, include_dashboard=False, _system_config=prompt)
        ray.init(address=cluster.address, _node_ip_address="127.0.0.1")
        return cluster, lambda **resources: cluster.add_node(**node | resources, num_cpus=1)

    yield start
    for stop in stops:
        stop()


def on_actor(pool, node, action, gpu=None):
    import ray

    actor = ray.get(ray.get_actor(pool._roster).actor.remote(node.node_id, gpu))
    return ray.get(actor.__ray_call__.remote(action))


@under(*ISOLATE)
def test_every_proof_comes_once_though_a_node_dies(start_cluster, tmp_path):
    cluster, add_node = start_cluster()
    from snarkjet.ray import Pool

    stuck, sent = tmp_path / "stuck", []

    def hang(actor):
        actor._provers["invoice"]._prove = lambda _: stuck.touch() or time.sleep(600)

    doomed, survivor = add_node(), add_node()
    with Pool(CIRCUITS) as pool:
        assert len(pool.devices) == 2
        process = on_actor(pool, survivor, lambda _: os.getpid())

        def inputs():
            # The node dies while it holds an item that it would never have finished.
            for qty in range(1000):
                if qty == 20:
                    on_actor(pool, doomed, hang)
                if stuck.exists() and doomed in cluster.worker_nodes:
                    cluster.remove_node(doomed, allow_graceful=False)
                if qty >= 40 and doomed not in cluster.worker_nodes:
                    return
                sent.append(qty)
                yield {"qty": qty} if qty == 33 else invoice(qty)
            pytest.fail("the doomed node never took an item")

        results = sorted(pool.map("invoice", inputs(), ordered=False), key=lambda r: r.index)
        assert [result.index for result in results] == sent
        assert results.pop(33).error.kind == "Input"
        key = VerifyingKey(VKEY)
        assert all(key.verify(signals(result.index), result.get()[0]) for result in results)
        assert snarkjs_accepts(*results[20].get())
        assert on_actor(pool, survivor, lambda _: os.getpid()) == process

        # Work waits for a node, which gets its actor with its first item.
        cluster.remove_node(survivor, allow_graceful=False)
        add_node()
        assert next(pool.map("invoice", [INPUT])).get()[1] == signals(5)

    # Ray takes our word for the GPUs, and their actors find that they must use the CPU.
    cards = add_node(num_gpus=2)
    with Pool({"invoice": (ZKEY, WASM)}) as pool:
        assert len(pool.devices) == 2
        assert next(pool.map("invoice", [INPUT])).get()[1] == signals(5)
        visible = on_actor(pool, cards, lambda _: os.environ["CUDA_VISIBLE_DEVICES"], gpu="1")
        assert visible == "1"
    assert attempts_to_leave() == 0


@under(*ISOLATE)
def test_an_input_that_crashes_its_actor_fails_alone(monkeypatch, tmp_path):
    raise_loopback()
    monkeypatch.setenv("HOME", str(tmp_path))
    # No real input is known to do that, so every Python that Ray starts sets a trap.
    (tmp_path / "sitecustomize.py").write_text(
        "import os, time, snarkjet\n"
        "calculate = snarkjet.Circuit._calculate\n"
        "snarkjet.Circuit._calculate = lambda self, file, *more: (\n"
        "    os._exit(1) if file == b'deadly'\n"
        "    else time.sleep(0.3) or calculate(self, file, *more))\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    from snarkjet.ray import Pool

    with Pool(CIRCUITS) as pool:
        results = pool.map("invoice", [INPUT, b"deadly", INPUT])
        assert [r.error and r.error.kind for r in results] == [None, "Device", None]
