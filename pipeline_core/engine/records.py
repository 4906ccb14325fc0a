"""The TFRecord file format: length, its checksum, payload, its checksum."""

import struct

import google_crc32c

from pipeline_core.engine.errors import DataLossError, NotFoundError
from pipeline_core.engine.files import Files

_HEADER = 12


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
        raise DataLossError(f"corrupted record at {offset}")
    start = offset + _HEADER
    end = start + int.from_bytes(header[:8], "little")
    if end + 4 > len(data):
        raise DataLossError(f"truncated record at {offset}")
    if masked_crc(data[start:end]) != data[end : end + 4]:
        raise DataLossError(f"corrupted record at {start}")
    return data[start:end], end + 4


def contents(files: Files, name: bytes) -> bytes:
    if name not in files:
        files.note_missing(name)
        raise NotFoundError(f"{name.decode(errors='replace')}: no such file", "missing_file")
    return files[name]
