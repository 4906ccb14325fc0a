"""The TFRecord file format. A record's frame is: length, its checksum, payload, its checksum."""

import gc
import io
import struct
import zlib
from collections.abc import Callable
from typing import Literal, Self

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

HEADER, FOOTER = 12, 4  # The bytes before and after a payload.
_DISK_BLOCK = 4096
WINDOW_BITS = {"GZIP": 31, "ZLIB": 15}  # They tell zlib which wrapper a stream has.
_BUFFER = 256 * 1024  # TensorFlow inflates this much at a time.


def masked_crc(data: bytes) -> bytes:
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def frame(payload: bytes) -> bytes:
    length = struct.pack("<Q", len(payload))
    return length + masked_crc(length) + payload + masked_crc(payload)


class BadFrame(Exception):
    """A record cannot be read. `length` is what its header says, if the header is sound."""

    def __init__(
        self, fault: Literal["cut_header", "length", "long", "cut", "payload"], length: int = 0
    ) -> None:
        self.fault, self.length = fault, length


def unframe(read: Callable[[int], bytes], longest: int) -> bytes | None:
    """Reads one record, and returns its payload, or None at the end of the file.

    A payload of more than `longest` bytes is not read, because a file may claim any length.
    """
    if not (header := read(HEADER)):
        return None
    if masked_crc(header[:8]) != header[8:]:
        raise BadFrame("cut_header" if len(header) < HEADER else "length")
    if (length := int.from_bytes(header[:8], "little")) > longest:
        raise BadFrame("long", length)
    if masked_crc(payload := read(length)) != (footer := read(FOOTER)):
        raise BadFrame("cut" if len(footer) < FOOTER else "payload", length)
    return payload


def read_record(data: bytes, offset: int) -> tuple[bytes, int] | None:
    """The payload at `offset` and the next record's offset, or None. Fails as TensorFlow does."""
    file = io.BytesIO(data)
    file.seek(offset)
    try:
        payload = unframe(file.read, len(data))
    except BadFrame as bad:
        if bad.fault == "cut_header":  # TensorFlow takes it for the end of the file.
            return None
        phrase = "truncated record at" if bad.fault in ("long", "cut") else "corrupted record at"
        place = offset + HEADER if bad.fault == "payload" else offset
        raise DataLossError(f"{phrase} {place}", phrase=phrase) from None
    return None if payload is None else (payload, file.tell())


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
    if compression not in WINDOW_BITS:
        return data
    packer = zlib.compressobj(wbits=WINDOW_BITS[compression], memLevel=9)
    return packer.compress(data) + packer.flush()


def inflate(data: bytes, compression: str) -> bytes:
    """As much as a file's streams hold. Any other type than GZIP or ZLIB means none."""
    if compression not in WINDOW_BITS:
        return data
    result = bytearray()
    while data:
        unpacker = zlib.decompressobj(WINDOW_BITS[compression])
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
