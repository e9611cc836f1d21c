"""The pool's life: finding or starting Ray, sharing the keys, and stopping."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Literal

import ray

from .. import Error, Input, Source
from .._files import content
from ._crew import Crew
from ._local import LocalRay
from ._stream import Result, Stream


class Pool:
    """An actor on each GPU, and on each node without one, that keeps all `circuits` loaded.

    A circuit is a zkey, or a zkey and its wasm. They are read here, so nodes need no shared disk.
    The backend `cuda` uses only the GPUs, and `cpu` none of them.

    It uses the Ray that this process is connected to, or else the one at `RAY_ADDRESS`. With
    neither, it starts one on this machine, which listens on loopback and ends with the pool.
    """

    def __init__(
        self,
        circuits: Mapping[str, Source | tuple[Source, Source]],
        *,
        backend: Literal["auto", "cpu", "cuda"] = "auto",
    ) -> None:
        if backend not in ("auto", "cpu", "cuda"):
            raise Error("Input", "a pool's backends are auto, cpu and cuda")
        if not circuits:
            raise Error("Input", "a pool needs a circuit")
        self._names = list(circuits)
        self._is_closed = False
        with ExitStack() as stack:
            environment = _connect(stack)
            files = {
                name: [ray.put(content(f)) for f in (each if isinstance(each, tuple) else [each])]
                for name, each in circuits.items()
            }
            self._crew = Crew(files, backend, environment)
            stack.callback(self._crew.dismiss_all)
            self._crew.hire()
            if not self._crew.loading:
                raise Error("Unavailable", f"no node of the cluster has the backend {backend}")
            while self._crew.loading:
                [answer], _ = ray.wait(list(self._crew.loading))
                if failure := self._crew.admit(answer):
                    raise failure
            self._resources = stack.pop_all()

    @property
    def devices(self) -> list[str]:
        """The device of each worker on duty, in words."""
        return [worker.device for worker in self._crew.ready]

    def map(
        self, circuit: str, inputs: Iterable[Input], *, ordered: bool = True
    ) -> Iterator[Result]:
        """Exactly one result for each input or wtns file, in order or as they are ready.

        `inputs` may be endless: it is read only a little ahead of the results that you take.
        """
        if circuit not in self._names:
            raise Error("Input", f"no circuit is named `{circuit}`: {', '.join(self._names)} are")
        return self._while_open(Stream(self._crew, circuit, inputs, ordered).results())

    def close(self) -> None:
        """Ends the actors, and Ray too if this pool started it."""
        self._is_closed = True
        self._resources.close()

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _while_open(self, results: Iterator[Result]) -> Iterator[Result]:
        while not self._is_closed:
            if (result := next(results, None)) is None:
                return
            yield result
        raise Error("Input", "the pool is closed")


def _connect(stack: ExitStack) -> dict[str, str]:
    """Makes sure of a Ray, and returns the environment that workers need in it."""
    if ray.is_initialized():
        return {}
    if os.environ.get("RAY_ADDRESS", "local") not in ("", "local"):
        ray.init()
        stack.callback(ray.shutdown)
        return {}
    local = LocalRay()
    stack.callback(local.stop)
    return local.environment
