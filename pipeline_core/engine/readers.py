"""`TFRecordReader`: one current file, one position and one lock."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipeline_core.engine.graph import Built
from pipeline_core.engine.queue_ops import QueueOp
from pipeline_core.engine.queues import Take
from pipeline_core.engine.records import contents, read_record
from pipeline_core.engine.values import Element, Value, string

if TYPE_CHECKING:
    from pipeline_core.engine.threads import Thread
    from pipeline_core.engine.world import World


@dataclass
class Reader:
    file: bytes | None = None
    offset: int = 0
    owner: tuple[int, Read] | None = None  # The lock, held while waiting for a file name.


@dataclass(frozen=True, eq=False)
class Read(QueueOp):
    """The next key and record. `queue` holds the file names."""

    reader: Built

    def _state(self, world: World) -> Reader:
        return world.session.readers.setdefault(self.reader, Reader())

    def enabled(self, world: World, thread: Thread) -> bool:
        reader = world.session.readers.get(self.reader)
        return reader is None or reader.owner in (None, (thread.number, self))

    def start(self, world: World, thread: Thread, args: Element) -> Element | None:
        reader = self._state(world)
        name, offset = reader.file, reader.offset
        reader.file = reader.owner = None  # Stays so if the file turns out to be missing.
        if name is not None and (found := read_record(contents(world.files, name), offset)):
            reader.file, reader.offset = name, found[1]
            record = (Value(string(b"%s:%d" % (name, offset))), Value(string(found[0])))
            return world.observer.read(thread, self, name, offset, record)
        # Only now, one read too late, does the reader notice that its file has ended.
        reader.owner = thread.number, self
        world.queue(self.queue).post(world, Take(thread.number, self, None))
        return None

    def served(self, world: World, thread: Thread, result: Element) -> None:
        reader = self._state(world)
        reader.file, reader.offset = result[0].array.item(), 0
