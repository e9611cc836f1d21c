"""What runs on each GPU or node."""

import os
import warnings
from typing import TypeAlias

import ray

from .. import Backend, Error, Proof, Prover, SnarkjetWarning

Files: TypeAlias = dict[str, list["ray.ObjectRef[bytes]"]]
"""Each circuit's zkey, then its wasm if it has one."""

Outcome: TypeAlias = tuple[Proof, list[str]] | Error


class Actor:
    """Keeps every circuit loaded. It returns an input's error, and raises only its own."""

    def __init__(self, backend: Backend, environment: dict[str, str]) -> None:
        os.environ.update(environment)
        self._backend = backend
        self._provers: dict[str, Prover] = {}

    def load(self, files: Files) -> tuple[str, list[str]] | Error:
        """Loads what is missing, and gives the devices in words and the keys' warnings."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", SnarkjetWarning)
            for name in files.keys() - self._provers.keys():
                try:
                    self._provers[name] = Prover(*ray.get(files[name]), backend=self._backend)
                except Error as error:
                    return Error(error.kind, f"circuit `{name}`: {error}")
        devices = sorted({prover.device_name for prover in self._provers.values()})
        texts = [str(each.message) for each in caught if each.category is SnarkjetWarning]
        return " and ".join(devices), texts

    def prove(self, name: str, file: bytes) -> Outcome:
        # After a restart this raises, which the pool takes as a loss: it calls `load` again.
        prover = self._provers[name]
        try:
            return prover.prove(file) if file.startswith(b"wtns") else prover.full_prove(file)
        except Error as error:
            if error.kind == "Device":
                # A GPU's context does not outlive a fault. Ray restarts us, and the work is redone.
                os._exit(1)
            return error
