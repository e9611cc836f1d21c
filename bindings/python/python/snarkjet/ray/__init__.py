"""Proving on every GPU and node of a Ray cluster. It needs this package's extra `ray`."""

from importlib.util import find_spec

if find_spec("ray") is None:
    raise ModuleNotFoundError("snarkjet.ray needs Ray: install snarkjet[ray]", name="ray")

from ._pool import Pool, Result

__all__ = ["Pool", "Result"]
