"""Readers: one current file, one position and one lock."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from pipeline_core.engine.errors import OutOfRangeError
from pipeline_core.engine.graph import Built, Op
from pipeline_core.engine.queue_ops import QueueOp
from pipeline_core.engine.queues import Take
from pipeline_core.engine.tfrecord_format import contents, inflate, read_record
from pipeline_core.engine.values import Element, Value, stack, string

if TYPE_CHECKING:
    from pipeline_core.engine.files import Files
    from pipeline_core.engine.threads import Thread
    from pipeline_core.engine.world import World


@dataclass(frozen=True, eq=False)
class Format(Built):
    """How a reader cuts a file into records. By itself, `TFRecordReader`."""

    DATASET: ClassVar[str] = "TFRecordDataset"  # The dataset that reads this format.
    compression: str = ""

    def load(self, files: Files, name: bytes) -> bytes:
        return inflate(contents(files, name), self.compression)

    def first(self, data: bytes) -> int:
        return 0

    def cut(self, data: bytes, offset: int) -> tuple[bytes, int] | None:
        """The record at `offset` and the next one's offset, or None at the end."""
        return read_record(data, offset)

    def key(self, name: bytes, offset: int, number: int) -> bytes:
        return b"%s:%d" % (name, offset)


@dataclass(frozen=True, eq=False)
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


@dataclass(frozen=True, eq=False)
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


@dataclass
class Reader:
    file: bytes | None = None
    data: bytes | None = field(default=None, compare=False)  # Once the file is open.
    offset: int = 0
    number: int = 0  # Of the next record, within its file.
    records: int = 0
    files: int = 0  # That it has finished.
    owner: tuple[int, Read] | None = None  # The lock, held while waiting for a file name.

    def finish_file(self) -> None:
        self.file, self.data, self.files = None, None, self.files + 1


@dataclass(frozen=True, eq=False)
class Read(QueueOp):
    """The next key and record or, given a number as input, up to that many of one file."""

    reader: Format  # `queue` holds the file names.

    def _state(self, world: World) -> Reader:
        return world.session.readers.setdefault(self.reader, Reader())

    def enabled(self, world: World, thread: Thread) -> bool:
        reader = world.session.readers.get(self.reader)
        return reader is None or reader.owner in (None, (thread.number, self))

    def start(self, world: World, thread: Thread, args: Element) -> Element | None:
        reader, records = self._state(world), list[Element]()
        reader.owner = None
        while reader.file is not None and len(records) < (int(args[0].array) if args else 1):
            records += self._next(world, thread, reader, reader.file)
        if records:
            return stack(records) if args else records[0]
        # Only now, one read too late, does the reader notice that its file has ended.
        reader.owner = thread.number, self
        world.queue(self.queue).post(world, Take(thread.number, self, None))
        return None

    def _next(self, world: World, thread: Thread, reader: Reader, name: bytes) -> list[Element]:
        if reader.data is None:
            # A missing file is given up, except by a reader of whole files, which never opens it.
            reader.file = name if isinstance(self.reader, WholeFile) else None
            data = self.reader.load(world.files, name)
            reader.offset, reader.number = self.reader.first(data), 0
            reader.file, reader.data = name, data
        found = self.reader.cut(reader.data, reader.offset)
        if found is None or isinstance(self.reader, WholeFile):
            reader.finish_file()
        if found is None:
            return []
        key, number = self.reader.key(name, reader.offset, reader.number), reader.number
        reader.offset, reader.number, reader.records = found[1], number + 1, reader.records + 1
        record = Value(string(key)), Value(string(found[0]))
        return [world.observer.read(thread, self, name, number, record)]

    def served(self, world: World, thread: Thread, result: Element) -> None:
        self._state(world).file = result[0].array.item()


@dataclass(frozen=True, eq=False)
class Count(Op):
    reader: Format
    of_files: bool

    def enabled(self, world: World, thread: Thread) -> bool:
        return world.session.readers.get(self.reader, Reader()).owner is None

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        reader = world.session.readers.get(self.reader, Reader())
        return (Value(np.array(reader.files if self.of_files else reader.records, np.int64)),)
