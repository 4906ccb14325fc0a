"""The operations of a reader, which takes file names from a queue and gives their records."""

import numpy as np

from pipeline_core.engine.file_formats import Format, WholeFile
from pipeline_core.engine.graph import Op
from pipeline_core.engine.queue_ops import QueueOp
from pipeline_core.engine.queues import DequeueRequest
from pipeline_core.engine.threads import Thread
from pipeline_core.engine.values import Element, Value, stack, string
from pipeline_core.engine.world import Reader, World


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
        world.queue(self.queue).post(world, DequeueRequest(thread.number, self, None))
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


class Count(Op):
    reader: Format
    of_files: bool

    def enabled(self, world: World, thread: Thread) -> bool:
        return world.session.readers.get(self.reader, Reader()).owner is None

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        reader = world.session.readers.get(self.reader, Reader())
        return (Value(np.array(reader.files if self.of_files else reader.records, np.int64)),)
