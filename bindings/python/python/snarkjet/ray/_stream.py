"""One `map`: a bounded window of calls, and sending again those that Ray reports lost."""

import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.exceptions import RayError

from .. import Error, Input, Proof, SnarkjetWarning
from .._files import content, input_file
from ._actor import Outcome
from ._crew import RESCAN_SECONDS, Crew, Worker

# An input may be what crashes its workers. After so many losses it runs alone, and then it fails.
_ALONE_AFTER, _MOST_LOSSES = 2, 4


@dataclass(frozen=True)
class Result:
    """What became of the input at `index`: a verified proof and its signals, or an `error`."""

    index: int
    _outcome: Outcome

    @property
    def error(self) -> Error | None:
        """Why there is no proof."""
        return self._outcome if isinstance(self._outcome, Error) else None

    def get(self) -> tuple[Proof, list[str]]:
        """The proof and its public signals. It raises the `error` if there is one."""
        if isinstance(self._outcome, Error):
            raise self._outcome
        return self._outcome


@dataclass
class _Job:
    index: int
    file: bytes = field(repr=False)
    losses: int = 0


class Stream:
    def __init__(self, crew: Crew, circuit: str, inputs: Iterable[Input], ordered: bool) -> None:
        self._crew, self._circuit, self._ordered = crew, circuit, ordered
        self._inputs = enumerate(inputs)
        self._is_exhausted = False
        self._failure: Exception | None = None
        self._waiting: deque[_Job] = deque()
        self._running: dict[ray.ObjectRef[Any], tuple[_Job, Worker]] = {}
        self._done: dict[int, Outcome] = {}

    def results(self) -> Iterator[Result]:
        given = 0
        while True:
            self._crew.hire()
            self._send()
            index = given if self._ordered else next(iter(self._done), -1)
            if index in self._done:
                given += 1
                yield Result(index, self._done.pop(index))
                self._receive(timeout=0)
            elif self._is_exhausted and not (self._waiting or self._running):
                break
            elif self._running or self._crew.loading:
                self._receive(timeout=RESCAN_SECONDS)
            else:
                raise Error("Unavailable", f"no worker is left, after {given} results")
        if self._failure:
            raise self._failure

    def _send(self) -> None:
        while worker := self._free_worker():
            if not self._waiting and not self._take():
                return
            if self._waiting:
                if self._running and self._waiting[0].losses >= _ALONE_AFTER:
                    return
                job = self._waiting.popleft()
                self._running[worker.actor.prove.remote(self._circuit, job.file)] = job, worker

    def _free_worker(self) -> Worker | None:
        if any(job.losses >= _ALONE_AFTER for job, _ in self._running.values()):
            return None
        load = Counter(worker for _, worker in self._running.values())
        free = (worker for worker in self._crew.ready if load[worker] < worker.capacity)
        return min(free, key=load.__getitem__, default=None)

    def _take(self) -> bool:
        """Reads one more input, if there is one and the window has room."""
        window = 2 * sum(worker.capacity for worker in self._crew.ready)
        if self._is_exhausted or len(self._running) + len(self._done) >= window:
            return False
        try:
            index, given = next(self._inputs)
        except Exception as end:
            # The caller's own error waits until the inputs before it have their results.
            self._is_exhausted = True
            self._failure = None if isinstance(end, StopIteration) else end
            return False
        try:
            self._waiting.append(_Job(index, content(input_file(given))))
        except Error as error:
            self._done[index] = error
        except Exception as error:
            # Its text may hold a private value.
            self._done[index] = Error("Input", f"the input cannot be read: {type(error).__name__}")
        return True

    def _receive(self, timeout: float) -> None:
        pending = [*self._running, *self._crew.loading]
        for answer in ray.wait(pending, timeout=timeout)[0]:
            if answer in self._running:
                self._settle(answer, *self._running.pop(answer))
            elif loss := self._crew.admit(answer):
                warnings.warn(f"going on without {loss}", SnarkjetWarning, stacklevel=3)

    def _settle(self, answer: "ray.ObjectRef[Any]", job: _Job, worker: Worker) -> None:
        try:
            self._done[job.index] = ray.get(answer)
        except RayError as error:
            job.losses += 1
            # A suspect must not be blamed for workers that had died before they got it.
            for each in list(self._crew.ready) if job.losses >= _ALONE_AFTER else [worker]:
                self._crew.doubt(each)
            if job.losses < _MOST_LOSSES:
                self._waiting.append(job)
            else:
                cause = (
                    f"{_MOST_LOSSES} workers in turn died with this input: {type(error).__name__}"
                )
                self._done[job.index] = Error("Device", cause)
