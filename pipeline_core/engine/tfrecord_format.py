"""The TFRecord file format: length, its checksum, payload, its checksum."""

import gc
import struct
import zlib
from collections.abc import Iterator
from typing import Self

import google_crc32c

from pipeline_core.engine.errors import (
    DataLossError,
    FailedPreconditionError,
    NotFoundError,
    Unsupported,
    check_quotable,
)
from pipeline_core.engine.files import Files
from pipeline_core.engine.limits import MAX_MEMORY, check_size

_HEADER = 12
_DISK_BLOCK = 4096
_WINDOWS = {"GZIP": 31, "ZLIB": 15}
_BUFFER = 256 * 1024  # TensorFlow inflates this much at a time.


def masked_crc(data: bytes) -> bytes:
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def frame(payload: bytes) -> bytes:
    length = struct.pack("<Q", len(payload))
    return length + masked_crc(length) + payload + masked_crc(payload)


def read_record(data: bytes, offset: int) -> tuple[bytes, int] | None:
    """The payload at `offset` and the next record's offset, or None at the end."""
    header = data[offset : offset + _HEADER]
    if len(header) < _HEADER:  # TensorFlow takes a cut header for the end of the file.
        return None
    if masked_crc(header[:8]) != header[8:]:
        raise DataLossError(f"corrupted record at {offset}", phrase="corrupted record at")
    start = offset + _HEADER
    end = start + int.from_bytes(header[:8], "little")
    if end + 4 > len(data):
        raise DataLossError(f"truncated record at {offset}", phrase="truncated record at")
    if masked_crc(data[start:end]) != data[end : end + 4]:
        raise DataLossError(f"corrupted record at {start}", phrase="corrupted record at")
    return data[start:end], end + 4


class Unflushed(bytes):
    """A file whose writer is still open, and keeps the end of `data` in its buffer."""

    data: bytearray
    compression: str

    @classmethod
    def of(cls, data: bytearray, flushed: int, compression: str) -> Self:
        made = cls(data[:flushed])
        made.data, made.compression = data, compression
        return made

    def on_disk(self) -> bytes:
        waiting = len(self.data) - len(self)
        if self.compression and waiting > _BUFFER:
            raise Unsupported("reading a large compressed file before its writer is closed")
        blocks = 0 if self.compression else max(waiting - 1, 0) // _DISK_BLOCK
        return bytes(self.data[: len(self) + blocks * _DISK_BLOCK])


def contents(files: Files, name: bytes) -> bytes:
    if files.is_folder(name):
        raise FailedPreconditionError(f"{name.decode(errors='replace')} is a folder")
    if name not in files:
        check_quotable(name)
        files.note_missing(name)
        raise NotFoundError(
            f"{name.decode(errors='replace')}: no such file",
            "missing_file",
            phrase="No such file or directory",
        )
    if isinstance(files[name], Unflushed):
        gc.collect()  # A writer that the program has dropped closes now, whatever held on to it.
    data = files[name]
    return data.on_disk() if isinstance(data, Unflushed) else data


def deflate(data: bytes, compression: str) -> bytes:
    if compression not in _WINDOWS:
        return data
    packer = zlib.compressobj(wbits=_WINDOWS[compression], memLevel=9)
    return packer.compress(data) + packer.flush()


def inflate(data: bytes, compression: str) -> bytes:
    """As much as a file's streams hold. Any other type than GZIP or ZLIB means none."""
    if compression not in _WINDOWS:
        return data
    result = bytearray()
    while data:
        unpacker = zlib.decompressobj(_WINDOWS[compression])
        try:
            part = unpacker.decompress(data[:_BUFFER], _BUFFER)
        except zlib.error:
            if result:
                raise Unsupported("a compressed file with damage after its first stream") from None
            raise DataLossError(f"the file is not valid {compression}", "compression") from None
        try:
            rest = unpacker.unconsumed_tail + data[_BUFFER:]
            part += unpacker.decompress(rest, MAX_MEMORY + 1 - len(result))
        except zlib.error:
            raise Unsupported("a large compressed file that is damaged") from None
        check_size(len(result) + len(part))
        result += part
        data = unpacker.unused_data
    return bytes(result)


def records(files: Files, name: bytes, compression: str = "") -> Iterator[bytes]:
    data, offset = inflate(contents(files, name), compression), 0
    while found := read_record(data, offset):
        payload, offset = found
        yield payload
