"""The actors of a pool. Ray places them, restarts them, and tells when they are gone for good."""

import time
import warnings
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from .. import Backend, Error, SnarkjetWarning
from ._actor import Actor, Files

RESCAN_SECONDS = 5.0
# Enough for witnesses and transfers to overlap with proving.
_IN_FLIGHT_ON_GPU, _IN_FLIGHT_ON_CPU = 8, 2
# How often an actor may crash while it loads its keys.
_LOADING_RETRIES = 3


@dataclass(eq=False)
class Worker:
    actor: Any
    node: str
    capacity: int
    device: str = ""


class Crew:
    """One worker for each GPU of the cluster, and one for each node without any."""

    def __init__(self, files: Files, backend: Backend, environment: dict[str, str]) -> None:
        self._files, self._backend, self._environment = files, backend, environment
        self._nodes: set[str] = set()
        self._scanned = -RESCAN_SECONDS
        self._warned: set[str] = set()
        self.ready: list[Worker] = []
        self.loading: dict[ray.ObjectRef[Any], Worker] = {}

    def hire(self) -> None:
        """Starts workers on the nodes that have joined."""
        if time.monotonic() - self._scanned < RESCAN_SECONDS and (self.ready or self.loading):
            return
        self._scanned = time.monotonic()
        for node in ray.nodes():  # type: ignore[no-untyped-call]
            if node["Alive"] and node["NodeID"] not in self._nodes:
                self._nodes.add(node["NodeID"])
                self._hire_on(node)

    def _hire_on(self, node: dict[str, Any]) -> None:
        cores, gpus = (int(node["Resources"].get(kind, 0)) for kind in ("CPU", "GPU"))
        on_gpu = gpus > 0 and self._backend != "cpu"
        count = gpus if on_gpu else int(cores > 0 and self._backend != "cuda")
        for _ in range(count):
            capacity = _IN_FLIGHT_ON_GPU if on_gpu else _IN_FLIGHT_ON_CPU
            threads = {"RAYON_NUM_THREADS": str(max(1, cores // count))}
            actor = ray.remote(Actor).options(
                num_cpus=0,
                num_gpus=int(on_gpu),
                max_concurrency=capacity,
                max_restarts=-1,
                scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False),
            )
            backend = self._backend if on_gpu else "cpu"
            handle = actor.remote(backend, self._environment | threads)
            self._await(Worker(handle, node["NodeManagerAddress"], capacity))

    def doubt(self, worker: Worker) -> None:
        """Takes a worker off duty until Ray has restarted it."""
        if worker in self.ready:
            self.ready.remove(worker)
            self._await(worker)

    def _await(self, worker: Worker) -> None:
        load = worker.actor.load.options(max_task_retries=_LOADING_RETRIES)
        self.loading[load.remote(self._files)] = worker

    def admit(self, answer: "ray.ObjectRef[Any]") -> Error | None:
        """Puts the worker that gave this answer on duty, or says why it is dismissed."""
        worker = self.loading.pop(answer)
        try:
            loaded = ray.get(answer)
        except RayError as error:
            loaded = Error("Unavailable", f"Ray cannot run it: {error}")
        if isinstance(loaded, Error):
            ray.kill(worker.actor)
            return Error(loaded.kind, f"a worker on {worker.node}: {loaded}")
        worker.device, texts = loaded
        self.ready.append(worker)
        for text in set(texts) - self._warned:
            self._warned.add(text)
            warnings.warn(text, SnarkjetWarning, stacklevel=3)
        return None

    def dismiss_all(self) -> None:
        for worker in [*self.ready, *self.loading.values()]:
            ray.kill(worker.actor)
        self.ready.clear()
        self.loading.clear()
