"""A message as text and as bytes, the way that protobuf's compiled version writes them.

Its pure-Python version, which Pyodide has, orders the keys of a map and writes floats differently.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pipeline_core.engine.messages import message_class

_ESCAPES = {ord(a): f"\\{b}" for a, b in zip("\n\r\t\"'\\", "nrt\"'\\", strict=True)}
_IN_TEXT = {code: f"\\{code:03o}" for code in (*range(32), 127)} | _ESCAPES
_IN_BYTES = {code: f"\\{code:03o}" for code in range(128, 256)} | _IN_TEXT


def _rank(key: bytes) -> bytes:
    """A key comes after the longer ones that begin with it."""
    return key + b"\xff"


def as_bytes(message: Any) -> bytes:
    data: bytes = message.SerializeToString(deterministic=True)
    if message.DESCRIPTOR.name in ("Features", "FeatureLists"):
        return _with_keys_ranked(data)
    if message.DESCRIPTOR.name in ("Example", "SequenceExample"):
        outer = message_class("Fields").FromString(data)
        maps = [outer.first, outer.second][: len(message.DESCRIPTOR.fields)]
        for field in maps:
            field[:] = map(_with_keys_ranked, list(field))
        return bytes(outer.SerializeToString())
    return data


def _with_keys_ranked(serialized_map: bytes) -> bytes:
    parse = message_class("Fields").FromString
    fields = parse(serialized_map)
    fields.first.sort(key=lambda entry: _rank(b"".join(parse(entry).first)))
    return bytes(fields.SerializeToString())


def as_text(message: Any) -> str:
    return "".join(f"{line}\n" for line in _lines(message))


def _lines(message: Any) -> Iterator[str]:
    for field, value in message.ListFields():
        if field.message_type is None:
            yield from (f"{field.name}: {_scalar(each)}" for each in value)
        elif field.message_type.GetOptions().map_entry:
            for key in sorted(value, key=lambda key: _rank(key.encode()), reverse=True):
                entry = [f'key: "{key.translate(_IN_TEXT)}"', *_block("value", _lines(value[key]))]
                yield from _block(field.name, iter(entry))
        else:
            for each in value if field.is_repeated else [value]:
                yield from _block(field.name, _lines(each))


def _block(name: str, lines: Iterator[str]) -> list[str]:
    return [f"{name} {{", *(f"  {line}" for line in lines), "}"]


def _scalar(value: bytes | float) -> str:
    if isinstance(value, bytes):
        return f'"{value.decode("latin-1").translate(_IN_BYTES)}"'
    if isinstance(value, int):
        return str(value)
    return short if np.float32(short := f"{value:.6g}") == np.float32(value) else f"{value:.9g}"
