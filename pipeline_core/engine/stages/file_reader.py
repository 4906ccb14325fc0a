"""The stage that reads files one after the other: as records, lines, or blocks of one length."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from pipeline_core.engine.data.stage import Context, Cursor, Item, Stage, require
from pipeline_core.engine.errors import OpError, Unsupported
from pipeline_core.engine.file_formats import FixedLength, Format
from pipeline_core.engine.files import Files
from pipeline_core.engine.tfrecord_format import contents, inflate
from pipeline_core.engine.values import Value, string
from pipeline_core.trace.events import Departure
from pipeline_core.trace.places import Place


class Leaves(Departure):
    kind: Literal["file"]


class FileCursor(Cursor):
    file = 0  # The index of the file that it is reading.
    data: bytes | None = None  # None until that file has been opened.
    offset = 0  # In bytes.

    def close(self) -> None:
        self.file, self.data, self.offset, self.count = self.file + 1, None, 0, 0


class FileReader(Stage):
    names: tuple[bytes, ...]
    format: Format

    def records(self, files: Files, name: bytes) -> Iterator[bytes]:
        """The file's records, as far as they can be read."""
        with suppress(OpError, Unsupported):
            yield from self.format.records(inflate(files.get(name, b""), self.format.compression))

    def place(self) -> Place:
        return Place("files", self.format.DATASET)

    def open(self, context: Context) -> Cursor:
        return FileCursor(self)

    def next(self, cursor: FileCursor, context: Context) -> Item | None:
        while cursor.file < len(self.names):
            context.spend()
            name = self.names[cursor.file]
            # A missing file fails again at every request. After damage, the next file is read.
            stored = contents(context.world.files, name) if cursor.data is None else b""
            try:
                if cursor.data is None:
                    cursor.data = inflate(stored, self.format.compression)
                    cursor.offset = self.format.first(cursor.data)
                    context.world.spend(len(cursor.data) // 2_000 * (cursor.data is not stored))
                    context.log.files[name] = self
                found = self.format.cut(cursor.data, cursor.offset)
            except OpError:
                if self.format.compression and isinstance(self.format, Blocks):
                    raise Unsupported("a compressed file of blocks that is damaged") from None
                cursor.close()
                raise
            if found:
                item = Item((Value(string(found[0])),), ((name, cursor.count),))
                context.observer.appeared(self, item, cursor.count, name)
                context.observer.departed(self, Leaves(kind="file"))
                cursor.offset, cursor.count = found[1], cursor.count + 1
                return item
            cursor.close()
        return None


class Blocks(FixedLength):
    """Records of one length. Unlike a queue's reader, a dataset insists that they fill the file."""

    def __post_init__(self) -> None:
        if self.size <= 0 or min(self.header, self.footer) < 0:
            raise Unsupported("records of no length, or a header or footer of negative length")

    def first(self, data: bytes) -> int:
        body = len(data) - self.header - self.footer
        if body < 0 or (self.compression and body % self.size):
            raise Unsupported("a file that does not fit its header, footer and record length")
        require(not body % self.size, "the file is not a whole number of records")
        return self.header
