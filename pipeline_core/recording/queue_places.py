"""The places of a queue pipeline. They follow from the graph, so unstarted threads show too."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.errors import OpError
from pipeline_core.engine.graph import Evaluation, Node, Op, Output, operations
from pipeline_core.engine.queue_ops import Dequeue, Enqueue, Produce, QueueOp
from pipeline_core.engine.queues import Queue, QueueSpec
from pipeline_core.engine.readers import Format, Read
from pipeline_core.engine.threads import Runner, Worker
from pipeline_core.engine.values import Element, Value, row
from pipeline_core.engine.waits import queue_name, thread_name, worker_name
from pipeline_core.engine.world import World
from pipeline_core.recording.tape import MAX_SOURCE_TOKENS, Tape
from pipeline_core.trace.trace import Facts, Move, Origin, Token

_MOST_FILES = 24  # Drawn before any is opened.


def _constants(outputs: Sequence[Output]) -> Element | None:
    """Their values, if those are the same in every evaluation."""
    try:
        return None if operations(node for node, _ in outputs) else Evaluation().values(outputs)
    except OpError:  # The run reports it, when the thread gets there.
        return None


class QueuePlaces(Tape):
    def __init__(self, world: World, line: Callable[[], int], output: io.StringIO) -> None:
        super().__init__(world, line, output)
        self._runners: list[Runner] = []
        self._sources: dict[Enqueue, str] = {}
        self._name_queues: set[QueueSpec] = set()
        self._handed: dict[str, int] = {}  # How much each source that grows has given.
        self._epochs: dict[Node, int] = {}
        self._received: list[int] = []
        self._last: object = None  # The request behind the last step.

    def fetching(self, runners: Sequence[Runner], nodes: Sequence[Node]) -> None:
        new = [runner for runner in dict.fromkeys(runners) if runner not in self._runners]
        self._runners += new
        planned = operations([*nodes, *(op for runner in new for op in runner.ops)])
        self._name_queues |= {op.queue for op in planned if isinstance(op, Read)}
        for runner in new:
            self._declare(runner)
        self._received = []
        for op in operations(nodes):
            if isinstance(op, Dequeue | Read | Enqueue):
                self.quiet = False
            if isinstance(op, Dequeue | Read):
                self._holder(MAIN, op)

    def _declare(self, runner: Runner) -> None:
        for position, node in enumerate(runner.ops):
            plan = operations([node])
            takes = [op for op in plan if isinstance(op, Dequeue | Read)]
            puts = [op for op in plan if isinstance(op, Enqueue)]
            reads = any(isinstance(op, Read) for op in takes)
            role = "producer" if isinstance(node, Produce) else "reader" if reads else "worker"
            inputs = [place for op in takes for place in self._upstream(op)]
            inputs += [p for op in puts for p in self._source(op, f"inputs{runner.site.number}")]
            name, panel = worker_name(runner, position), f"runner{runner.site.number}"
            self.place(name, "thread", (), panel, role=role, number=position + 1)
            for source in inputs:
                self._link(source, name)
            for queue in [op.queue for op in puts] or [runner.queue]:
                self._link(name, self._queue(queue))

    def _link(self, source: str, target: str) -> None:
        """A wire that would close a circle is left out, so that the stage reads left to right."""
        above, places = [source], self.trace.places
        for name in above:
            above += [other for other in places[name].inputs if other not in above]
        if target not in above:
            self.place(target, places[target].kind, [source])

    def _queue(self, spec: QueueSpec) -> str:
        if queue_name(spec) in self.trace.places:
            return queue_name(spec)
        facts: dict[str, str | int] = {"capacity": spec.capacity}
        facts["name"] = self.names.get(spec.site.number, "")
        facts["type"] = "shuffle" if spec.shuffles else "padding" if spec.padding else "fifo"
        if spec.min_after_dequeue is not None:
            facts["min_after_dequeue"] = spec.min_after_dequeue
        if producer := self._producer(spec):
            facts["type"] = "names" if self._is_read(producer) else "producer"
        return self.place(queue_name(spec), "queue", (), "", **facts)

    def _producer(self, spec: QueueSpec) -> Produce | None:
        ops = (op for runner in self._runners for op in runner.ops)
        return next((op for op in ops if isinstance(op, Produce) and op.queue is spec), None)

    def _file_names(self, producer: Produce | None) -> list[bytes]:
        values = producer and _constants(producer.inputs)
        return [n for n in values[0].array.tolist() if isinstance(n, bytes)] if values else []

    def _is_read(self, producer: Produce) -> bool:
        """Does it produce the names of files? Its reader may not have been seen yet."""
        names = self._file_names(producer)[:_MOST_FILES]
        return producer.queue in self._name_queues or any(n in self.world.files for n in names)

    def _upstream(self, op: QueueOp) -> list[str]:
        return [self._queue(op.queue), *([self._files(op)] if isinstance(op, Read) else ())]

    def _files(self, op: Read) -> str:
        place = f"files{op.queue.site.number}"
        if place not in self.trace.places:
            self.place(place, "files")
            for name in self._file_names(self._producer(op.queue))[:_MOST_FILES]:
                self._file(op, name)
        return place

    def _file(self, op: Read, name: bytes) -> int:
        return self.file(self._files(op), name, self._records(op.reader, name))

    def _records(self, reader: Format, name: bytes) -> Iterator[bytes]:
        if name in self.world.files:
            data = reader.load(self.world.files, name)
            offset = reader.first(data)
            while found := reader.cut(data, offset):
                record, offset = found
                yield record

    def _source(self, op: Enqueue, panel: str) -> list[str]:
        """The place that shows an input which is the same at every evaluation."""
        produces = isinstance(op, Produce)
        if op not in self._sources:
            shown = op.shown if isinstance(op, Produce) else ()
            tables = _constants(shown or op.inputs)
            if op.needs or tables is None or (isinstance(op, Produce) and self._is_read(op)):
                return []
            total, elements = 1, [tables]
            if op.many:
                total = min(len(table.array) if table.array.ndim else 0 for table in tables)
                rows = range(min(total, MAX_SOURCE_TOKENS))
                elements = [tuple(Value(row(t.array, i)) for t in tables) for i in rows]
            name = f"input{op.site.number}"
            self.place(
                name, "source" if produces else "constant", (), panel, many=op.many, total=total
            )
            self.stock(name, name, elements, total, cut=op.many and not produces)
            self._sources[op] = name
        return [self._sources[op]]

    def _hand_in(self, thread: int, op: Enqueue, element: Element) -> int:
        """A token for an element that was fed, counted or written in the program.

        Such elements are not known beforehand, so their source grows as they come.
        """
        name = self.place(f"given{op.queue.site.number}", "source", many=True)
        self._link(name, self._thread(thread) or self._queue(op.queue))
        index = self._handed.get(name, 0)
        self.trace.places[name].facts["total"] = self._handed[name] = index + 1
        items = self.items.setdefault(name, [])
        if index < MAX_SOURCE_TOKENS:
            items.append(
                self.token(Token("example", self.face(element), (Origin(name, index, 0),)))
            )
            self.trace.steps[0].moves.append(Move(items[-1], name))
        return self.draw(name, index, 0, element)

    def count_sources(self) -> None:
        """Once the run has ended, tell each token how many its growing source gave."""
        for number, token in enumerate(self.trace.tokens if self._handed else ()):
            origins = (o._replace(total=self._handed.get(o.source, o.total)) for o in token.origins)
            self.trace.tokens[number] = replace(token, origins=tuple(origins))

    def _thread(self, number: int) -> str | None:
        thread = self.world.threads[number]
        return thread_name(thread) if isinstance(thread, Worker) else None

    def _holder(self, number: int, op: Op) -> str:
        """Where a thread puts what it takes. What the main thread takes is output."""
        assert isinstance(op, QueueOp)
        site = op.queue.site
        return self._thread(number) or self.place(
            f"output{site.number}",
            "output",
            self._upstream(op),
            name=self.names.get(site.number, ""),
        )

    def _act(
        self, kind: str, thread: int, op: Node | None, queue: Queue | None, **more: object
    ) -> None:
        facts: Facts = dict(more)  # type: ignore[arg-type]
        if queue is not None:
            facts["queue"] = self._queue(queue.spec)
        line = op.site.line if op and thread != MAIN else self.line()
        if queue is not None and op is None:
            line = queue.spec.site.line
        self.step(kind, line, self._thread(thread), facts)
        self._last = None

    def _set(self, thread: int, state: str) -> None:
        if place := self._thread(thread):
            self.state(place, state)
