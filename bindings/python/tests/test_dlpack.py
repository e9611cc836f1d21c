"""Arrays on the emulated card, whose memory is the host's: NumPy's exports, relabelled."""

import ctypes
import sys
from ctypes import POINTER, PYFUNCTYPE, c_char_p, c_int, c_int32, c_void_p, py_object, pythonapi
from types import SimpleNamespace

import numpy as np
import pytest
from support import ROOT, under

from snarkjet import Error, ntt

CPU, CUDA, METAL, LEGACY_STREAM = 1, 2, 8, 1
DEVICE_OFFSETS = {b"dltensor": 8, b"dltensor_versioned": 40}

pointer_of = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", pythonapi))
name_of = PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", pythonapi))
rename = PYFUNCTYPE(c_int, py_object, c_char_p)(("PyCapsule_SetName", pythonapi))
new_capsule = PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", pythonapi))


class Unknown:
    """An array of a library that we know nothing of."""

    device_type = CUDA

    def __init__(self, host):
        self.host = host.copy()

    def __dlpack_device__(self):
        return self.device_type, 0

    def __dlpack__(self, *, stream=None, max_version=None, copy=None):
        self.given_stream = stream
        capsule = self.host.__dlpack__(max_version=max_version, copy=copy)
        device = pointer_of(capsule, name_of(capsule)) + DEVICE_OFFSETS[name_of(capsule)]
        c_int32.from_address(device).value = self.device_type
        return capsule


class Unversioned(Unknown):
    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream=stream)


class OfCupy(Unversioned):
    pass


class OfTorch(Unknown):
    pass


@PYFUNCTYPE(c_int, py_object, POINTER(c_void_p))
def export(array, out):
    capsule = array.__dlpack__(stream="none", max_version=(1, 0))
    out[0] = pointer_of(capsule, b"dltensor_versioned")
    return rename(capsule, b"used_dltensor_versioned")


@PYFUNCTYPE(c_int, c_int32, c_int32, POINTER(c_void_p))
def current_stream(_kind, _id, out):
    out[0] = 0x300
    return 0


class Exchanging(Unknown):
    name = b"dlpack_exchange_api"  # The capsule does not keep it alive.
    table = (c_void_p * 7)(1 | 2 << 32)
    table[3], table[6] = ctypes.cast(export, c_void_p), ctypes.cast(current_stream, c_void_p)
    __dlpack_c_exchange_api__ = new_capsule(table, name, None)


@under(ROOT / "crates/cuda/emulator/run", ROOT / "target/tmp/emulator")
def test_arrays_on_a_card_change_in_place_on_their_librarys_stream(monkeypatch):
    last_stream = ctypes.CDLL("libcuda.so").emulator_last_stream
    last_stream.restype = c_void_p
    cupy = SimpleNamespace(get_current_stream=lambda _: SimpleNamespace(ptr=0x100))
    torch = SimpleNamespace(current_stream=lambda _: SimpleNamespace(cuda_stream=0x200))
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(ndarray=OfCupy, cuda=cupy))
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(Tensor=OfTorch, cuda=torch))

    random = np.random.default_rng(0)
    for prime, given in [
        (ntt.BABY_BEAR, random.integers(ntt.BABY_BEAR, size=(2, 256), dtype=np.int32)),
        (ntt.BN254, random.integers(2**61, size=(256, 4))),
    ]:
        plan = ntt.Plan(prime, 256, negacyclic=True)
        for kind, told, used in [
            (Unknown, LEGACY_STREAM, LEGACY_STREAM),
            (OfCupy, -1, 0x100),
            (OfTorch, -1, 0x200),
            (Exchanging, "none", 0x300),
        ]:
            rows, other, wanted = kind(given), kind(given), given.copy()
            references = sys.getrefcount(rows.host)
            for step in [
                lambda rows, _, plan=plan: plan.forward(rows),
                plan.multiply,
                plan.multiply_polynomials,
                lambda rows, _, plan=plan: plan.add(rows, rows),
                lambda rows, _, plan=plan: plan.inverse(rows),
            ]:
                step(rows, other)
                step(wanted, given)
                assert np.array_equal(rows.host, wanted)
                assert (rows.given_stream, last_stream()) == (told, used)
            assert np.array_equal(other.host, given)
            left = sys.getrefcount(rows.host)
            assert left == references


def test_arrays_that_cannot_work_together_are_refused():
    plan, host = ntt.Plan(17, 4), np.ones(4, np.int32)
    with pytest.raises(Error, match="different devices"):
        plan.add(host, Unknown(host))
    with pytest.raises(Error, match="different streams"):
        plan.add(Exchanging(host), Unknown(host))
    with pytest.raises(Error, match="device type 8"):
        plan.forward(type("OnMetal", (Unknown,), {"device_type": METAL})(host))


def test_an_array_that_cannot_say_whether_it_is_immutable_is_only_read():
    immutable = type("OfJax", (Unversioned,), {"device_type": CPU})(np.ones(4, np.int32))
    plan, ours = ntt.Plan(17, 4), np.ones(4, np.int32)
    with pytest.raises(Error, match="does not say that it can be written"):
        plan.forward(immutable)
    plan.add(ours, immutable)
    assert (list(immutable.host), list(ours)) == ([1] * 4, [2] * 4)
