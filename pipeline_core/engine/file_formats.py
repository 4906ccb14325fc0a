"""The ways in which readers and datasets cut a file into records."""

from collections.abc import Iterator
from typing import ClassVar

from pipeline_core.engine.errors import OutOfRangeError
from pipeline_core.engine.files import Files
from pipeline_core.engine.graph import ProgramObject
from pipeline_core.engine.tfrecord_format import contents, inflate, read_record


class Format(ProgramObject):
    """How a reader cuts a file into records. This base class is the TFRecord format."""

    DATASET: ClassVar[str] = "TFRecordDataset"  # The dataset that reads this format.
    compression: str = ""

    def load(self, files: Files, name: bytes) -> bytes:
        return inflate(contents(files, name), self.compression)

    def first(self, data: bytes) -> int:
        """The offset of the first record."""
        return 0

    def cut(self, data: bytes, offset: int) -> tuple[bytes, int] | None:
        """The record at `offset` and the next one's offset, or None at the end."""
        return read_record(data, offset)

    def key(self, name: bytes, offset: int, number: int) -> bytes:
        return b"%s:%d" % (name, offset)

    def records(self, data: bytes) -> Iterator[bytes]:
        offset = self.first(data)
        while found := self.cut(data, offset):
            record, offset = found
            yield record


class Lines(Format):
    DATASET = "TextLineDataset"
    header_lines: int = 0

    def first(self, data: bytes) -> int:
        lines = data.split(b"\n", self.header_lines)
        return len(data) - len(lines[-1]) if len(lines) > self.header_lines else len(data)

    def cut(self, data: bytes, offset: int) -> tuple[bytes, int] | None:
        end = data.find(b"\n", offset) + 1
        line = data[offset : end - 1 if end else None].replace(b"\r", b"")
        return (line, end or len(data)) if end or line else None

    def key(self, name: bytes, offset: int, number: int) -> bytes:
        return b"%s:%d" % (name, self.header_lines + number + 1)


class FixedLength(Format):
    DATASET = "FixedLengthRecordDataset"
    size: int = 1
    header: int = 0
    footer: int = 0

    def first(self, data: bytes) -> int:
        if len(data) < self.header + self.footer:
            raise OutOfRangeError("the file is shorter than its header and footer")
        return self.header

    def cut(self, data: bytes, offset: int) -> tuple[bytes, int] | None:
        if offset + self.size + self.footer > len(data):
            return None
        return data[offset : offset + self.size], offset + self.size

    def key(self, name: bytes, offset: int, number: int) -> bytes:
        return b"%s:%d" % (name, number)


class WholeFile(Format):
    def cut(self, data: bytes, offset: int) -> tuple[bytes, int] | None:
        return None if offset else (data, 1)

    def key(self, name: bytes, offset: int, number: int) -> bytes:
        return name


class Identity(WholeFile):
    def load(self, files: Files, name: bytes) -> bytes:
        return name
