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


def to_json(value: object) -> bytes:
    """JSON in which integers are decimal strings, since other readers round big numbers."""
    return json.dumps(_plain(value, "")).encode()


def _plain(value: object, path: str) -> object:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or isinstance(value, str | bool | float):
        return value
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, Mapping):
        return {str(name): _plain(item, f"{path}.{name}") for name, item in value.items()}
    if isinstance(value, list | tuple | range | bytes | bytearray):
        return [_plain(item, path) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist(), path)
    name = f"`{path[1:]}`" if path else "the value"
    raise Error("Input", f"{name} holds a {type(value).__name__}, which is no number or list")


def input_file(given: Input) -> Source:
    """JSON text is not taken for a path, which an error would repeat."""
    if isinstance(given, str) and given.lstrip("\ufeff \t\r\n").startswith(("{", "[")):
        return given.encode(errors="replace")
    return to_json(given) if isinstance(given, Mapping) else given


def content(source: Source) -> bytes:
    if isinstance(source, bytes | bytearray):
        return bytes(source)
    if not isinstance(source, str | os.PathLike):
        raise Error("Input", f"a file is a path or bytes, not a {type(source).__name__}")
    try:
        return Path(source).read_bytes()
    except OSError as error:
        raise Error("Io", f"{source}: cannot read the file: {error.strerror}") from None
