"""Back-pressure: a bounded number of futures, from a stream that may never end."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import ray

Item = TypeVar("Item")


def completed(
    items: Iterable[Item],
    start: Callable[[Item], "ray.ObjectRef[Any]"],
    size: int,
    ordered: bool,
) -> Iterator[tuple[Item, "ray.ObjectRef[Any]"]]:
    """Each item with its finished future. At most `size` are started and not yet given.

    An error from `items` is raised after the items before it.
    """
    window: dict[ray.ObjectRef[Any], Item] = {}
    rest, failure = iter(items), None
    while True:
        try:
            for item in itertools.islice(rest, size - len(window)):
                window[start(item)] = item
        except Exception as error:
            rest, failure = iter(()), error
        if not window:
            break
        [future], _ = ray.wait([next(iter(window))] if ordered else list(window))
        yield window.pop(future), future
    if failure:
        raise failure
