"""From what callers pass to what the native module takes."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from ._errors import Error

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray
"""A file: its path, or its content."""

Input: TypeAlias = Mapping[str, Any] | Source
"""A circuit's inputs by name, or an input.json."""


_EXACT_BITS = {"bfloat16": 8, "float16": 11, "float32": 24}
"""The size of the whole numbers that a float narrower than Python's holds exactly."""


def to_json(value: object) -> bytes:
    """JSON in which integers are decimal strings, since other readers round big numbers."""
    return json.dumps(_plain(value, "")).encode()


def _plain(value: object, path: str, exact_bits: int = 53) -> object:
    name = f"`{path[1:]}`" if path else "the value"
    if isinstance(value, float) and not abs(value) < 2**exact_bits:
        raise Error(
            "Input",
            f"{name} holds a float that is not below 2^{exact_bits}, and so may have been rounded; "
            "give it as an int or a string",
        )
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or isinstance(value, str | bool | float):
        return value
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, Mapping):
        return {str(key): _plain(item, f"{path}.{key}") for key, item in value.items()}
    if isinstance(value, list | tuple | range | bytes | bytearray):
        return [_plain(item, path, exact_bits) for item in value]
    if hasattr(value, "tolist"):
        dtype = str(getattr(value, "dtype", "")).rpartition(".")[2]
        return _plain(value.tolist(), path, _EXACT_BITS.get(dtype, 53))
    raise Error("Input", f"{name} holds a {type(value).__name__}, which is no number or list")


def input_file(given: Input) -> Source:
    """A path, or bytes that cannot change. JSON text is no path, which an error would repeat."""
    if isinstance(given, str) and given.lstrip("\ufeff \t\r\n").startswith(("{", "[")):
        return given.encode(errors="replace")
    if isinstance(given, Mapping):
        return to_json(given)
    return bytes(given) if isinstance(given, bytearray) else given


def content(source: Source) -> bytes:
    if isinstance(source, bytes | bytearray):
        return bytes(source)
    if not isinstance(source, str | os.PathLike):
        raise Error("Input", f"a file is a path or bytes, not a {type(source).__name__}")
    try:
        return Path(source).read_bytes()
    except OSError as error:
        raise Error("Io", f"{source}: cannot read the file: {error.strerror}") from None
