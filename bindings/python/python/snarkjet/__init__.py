"""Groth16 proofs for circom circuits, on a GPU or the CPU, from and to the files of snarkjs."""

from . import _native, ntt
from ._errors import Error, SnarkjetWarning
from ._files import Input, Source
from ._proving import Backend, Circuit, Proof, Prover, VerifyingKey, solidity_calldata

__version__ = _native.VERSION
__all__ = [
    "Backend",
    "Circuit",
    "Error",
    "Input",
    "Proof",
    "Prover",
    "SnarkjetWarning",
    "Source",
    "VerifyingKey",
    "ntt",
    "solidity_calldata",
]
