"""The stages that read files, one after the other: records, lines, or blocks of one length."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from pipeline_core.engine.data.stage import Context, Cursor, Item, Stage, require
from pipeline_core.engine.errors import OpError, Unsupported
from pipeline_core.engine.files import Files
from pipeline_core.engine.readers import FixedLength, Format
from pipeline_core.engine.tfrecord_format import contents, inflate
from pipeline_core.engine.values import Value, string


@dataclass
class OpenFile(Cursor):
    """`count` is the file, and `offset` the place in it."""

    data: bytes | None = field(default=None, compare=False)
    position: int = 0

    def close(self) -> None:
        self.count, self.offset, self.position, self.data = self.count + 1, 0, 0, None


@dataclass(frozen=True, eq=False)
class FileReader(Stage):
    names: tuple[bytes, ...]
    format: Format

    def records(self, files: Files, name: bytes) -> Iterator[bytes]:
        """Those before the first fault."""
        with suppress(OpError, Unsupported):
            data = inflate(files.get(name, b""), self.format.compression)
            offset = self.format.first(data)
            while found := self.format.cut(data, offset):
                yield found[0]
                offset = found[1]

    def open(self, context: Context) -> Cursor:
        return OpenFile(self)

    def next(self, cursor: OpenFile, context: Context) -> Item | None:
        while cursor.count < len(self.names):
            context.spend()
            name = self.names[cursor.count]
            # A missing file fails again at every request. After damage, the next file is read.
            stored = contents(context.world.files, name) if cursor.data is None else b""
            try:
                if cursor.data is None:
                    cursor.data = inflate(stored, self.format.compression)
                    cursor.offset = self.format.first(cursor.data)
                    context.world.spend(len(cursor.data) // 2_000 * (cursor.data is not stored))
                    context.reading.files[name] = self
                found = self.format.cut(cursor.data, cursor.offset)
            except OpError:
                if self.format.compression and isinstance(self.format, Blocks):
                    raise Unsupported("a compressed file of blocks that is damaged") from None
                cursor.close()
                raise
            if found:
                item = Item((Value(string(found[0])),), ((name, cursor.position),))
                context.observer.loaded(self, name, cursor.position, item)
                cursor.offset, cursor.position = found[1], cursor.position + 1
                return item
            cursor.close()
        return None


@dataclass(frozen=True, eq=False)
class Blocks(FixedLength):
    """Unlike the reader of a queue pipeline, a dataset insists that they fill the file."""

    def __post_init__(self) -> None:
        if self.size <= 0 or min(self.header, self.footer) < 0:
            raise Unsupported("records of no length, or a header or footer of negative length")

    def first(self, data: bytes) -> int:
        body = len(data) - self.header - self.footer
        if body < 0 or (self.compression and body % self.size):
            raise Unsupported("a file that does not fit its header, footer and record length")
        require(not body % self.size, "the file is not a whole number of records")
        return self.header
