"""An item is a Ray task that asks for a share of a device, and calls the actor where it lands.

Ray thus chooses the device, queues the task while all are busy, and repeats it if its node dies.
"""

import functools
import os
from dataclasses import dataclass
from typing import Any, TypeAlias

import ray
from ray._raylet import IMPLICIT_RESOURCE_PREFIX  # type: ignore[attr-defined]

from .. import Error
from ._actor import Answer

Parcel: TypeAlias = tuple["bytes | ray.ObjectRef[bytes]"]
"""A file on its way to an actor. Ray would fetch a bare reference for the task, a needless copy."""

_MOST_INLINE_BYTES = 64 << 10


def parcel(file: bytes) -> Parcel:
    return (file if len(file) <= _MOST_INLINE_BYTES else ray.put(file),)


@dataclass(frozen=True)
class Hardware:
    """The devices of a pool: every GPU, or every node that has cores."""

    are_gpus: bool

    @property
    def in_flight(self) -> int:
        """Items on one device: enough for witnesses and transfers to overlap with proving."""
        return 8 if self.are_gpus else 2

    def share(self, fraction: float) -> dict[str, Any]:
        """The options of a task that holds this much of a device."""
        if self.are_gpus:
            return {"num_gpus": fraction}
        # Every node has one unit of an implicit resource. The sliver rules out nodes without cores.
        return {"num_cpus": 0.001, "resources": {f"{IMPLICIT_RESOURCE_PREFIX}snarkjet": fraction}}

    def by_node(self) -> dict[str, int]:
        """How many devices each live node has, for the nodes that have any."""
        resource = "GPU" if self.are_gpus else "CPU"
        return {
            node["NodeID"]: int(node["Resources"][resource]) if self.are_gpus else 1
            for node in ray.nodes()  # type: ignore[no-untyped-call]
            if node["Alive"] and node["Resources"].get(resource)
        }


# Without `max_calls`, Ray would start a process for each task that holds a GPU.
@ray.remote(num_cpus=0, max_calls=0, max_retries=3, scheduling_strategy="SPREAD")
def prove(roster: str, circuit: str, file: Parcel) -> Answer:
    gpu = next(map(str, ray.get_gpu_ids()), None)
    actor = _actor(roster, ray.get_runtime_context().get_node_id(), gpu)
    answer: Answer = ray.get(actor.prove.remote(circuit, *file))
    return answer


@ray.remote(num_cpus=0)
def load(roster: str, gpus: int) -> list[str | Error]:
    """Starts the actors of this node's `gpus`, or with none, of its cores, and describes them."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    names = visible.split(",")[:gpus] if visible else list(map(str, range(gpus)))
    node = ray.get_runtime_context().get_node_id()
    actors = [_actor(roster, node, gpu) for gpu in names] or [_actor(roster, node, None)]
    return ray.get([actor.describe.remote() for actor in actors])


@functools.lru_cache
def _actor(roster: str, node: str, gpu: str | None) -> Any:
    """The roster goes by name, since a handle in every task would cost more than the task."""
    return ray.get(ray.get_actor(roster).actor.remote(node, gpu))
