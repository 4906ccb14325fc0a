"""Reads a TFRecord file of any size one record at a time, and says where it is damaged."""

import io
import zlib
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from pipeline_core.engine.tfrecord_format import (
    FOOTER,
    HEADER,
    WINDOW_BITS,
    BadFrame,
    masked_crc,
    unframe,
)
from pipeline_core.progress import Progress, silent

MAX_RECORD = 64 * 2**20
MAX_INFLATED, MAX_UPLOAD_INFLATED = 64 * 2**30, 2**30
_PIECE, _REPORT_EVERY = 2**18, 2**22


class Damage(NamedTuple):
    problem: str  # A key of the catalogue's [damage].
    record: int  # Counted from 1.
    offset: int  # Where that record begins, in the inflated bytes.


class _Inflater(io.RawIOBase):
    """The inflated bytes of a file. Like TensorFlow, it reads on where a second stream follows."""

    def __init__(self, file: IO[bytes], window_bits: int) -> None:
        self._file, self._window_bits = file, window_bits
        self._stream = zlib.decompressobj(window_bits)
        self._pending, self._piece_size = b"", _PIECE
        self.problem = ""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data and not self.problem:
            self._pending = self._pending or self._file.read(_PIECE)
            if self._stream.eof:
                if not self._pending:
                    break
                self._stream = zlib.decompressobj(self._window_bits)
            piece, before = self._pending[: self._piece_size], self._stream.copy()
            try:
                data = self._stream.decompress(piece, len(buffer))
            except zlib.error:
                # Trying again with half as much saves the records that lie before the fault.
                self._stream, self._piece_size = before, len(piece) // 2
                self.problem = "" if self._piece_size else "compression"
                continue
            rest = self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail
            self._pending = rest + self._pending[len(piece) :]
            if not (piece or data or self._stream.eof):
                self.problem = "cut"
        buffer[: len(data)] = data
        return len(data)


def _compression(start: bytes) -> str:
    """A file does not say how it is compressed, so its first bytes have to."""
    if masked_crc(start[:8]) == start[8:]:
        return ""
    if start.startswith(b"\x1f\x8b"):
        return "GZIP"
    is_zlib = len(start) > 1 and start[0] & 0x8F == 8 and int.from_bytes(start[:2]) % 31 == 0
    return "ZLIB" if is_zlib else ""


class RecordStream:
    """Iterating gives the sound records. Afterwards `damage` says why it stopped early."""

    def __init__(
        self, file: IO[bytes], max_inflated: int = MAX_INFLATED, progress: Progress = silent
    ) -> None:
        self.compression = _compression(file.read(HEADER))
        self._size, self._progress = file.seek(0, io.SEEK_END), progress
        file.seek(0)
        self.count = self.offset = 0
        self.damage: Damage | None = None
        self._file, self._max_inflated = file, max_inflated

    def __iter__(self) -> Iterator[bytes]:
        raw = _Inflater(self._file, WINDOW_BITS[self.compression]) if self.compression else None
        read = (io.BufferedReader(raw, _PIECE) if raw else self._file).read
        problem, longest, next_report = "", MAX_RECORD, 0
        try:
            while True:
                if raw:
                    longest = min(MAX_RECORD, self._max_inflated - self.offset)
                if (payload := unframe(read, longest)) is None:
                    break
                self.count += 1
                self.offset += HEADER + len(payload) + FOOTER
                if self.offset > next_report:
                    next_report = self.offset + _REPORT_EVERY
                    self._progress(self._file.tell() / self._size)
                yield payload
        except BadFrame as bad:
            problem = self._problem(bad)
        if raw and raw.problem and problem in ("", "cut"):
            problem = raw.problem
        if problem in ("compression", "cut") and self.compression == "ZLIB" and not self.count:
            # Text such as "x y" begins as ZLIB data does.
            problem, self.compression = "foreign", ""
        if problem:
            self.damage = Damage(problem, self.count + 1, self.offset)

    def _problem(self, bad: BadFrame) -> str:
        if bad.fault in ("cut_header", "length") and not self.count:
            return "foreign"  # It is some other kind of file.
        if bad.fault == "long" and bad.length <= MAX_RECORD:
            return "inflated"
        return "cut" if bad.fault == "cut_header" else bad.fault
