"""Records queues, readers and the threads that move examples between them."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.errors import OpError, OutOfRangeError
from pipeline_core.engine.graph import Evaluation, Node, Op, operations
from pipeline_core.engine.queue_ops import Dequeue, Enqueue, Produce, QueueOp
from pipeline_core.engine.queues import Put, Queue, QueueSpec, Take
from pipeline_core.engine.readers import Read
from pipeline_core.engine.threads import Runner, Thread, Worker
from pipeline_core.engine.values import Element, Value, row
from pipeline_core.engine.world import World
from pipeline_core.recording import faces
from pipeline_core.recording.tape import Tape, marked, token_of
from pipeline_core.recording.trace import Facts, Holder, Origin, Token


class ThreadedRecorder(Tape):
    def __init__(self, world: World, line: Callable[[], int], output: io.StringIO) -> None:
        super().__init__(world, line, output)
        self._runners: list[Runner] = []
        self._sources: dict[Enqueue, str] = {}
        self._batches: dict[tuple[int, Op], int] = {}
        self._epochs: dict[Node, int] = {}
        self._produced: list[int] = []
        self._received: list[int] = []
        self._last: object = None  # The request behind the last step.

    # The places, declared from the graph so that threads which never start are drawn too.

    def fetching(self, runners: Sequence[Runner], nodes: Sequence[Node]) -> None:
        new = [runner for runner in runners if runner not in self._runners]
        self._runners += new
        for runner in new:
            self._declare(runner)
        self._received = []
        for op in operations(nodes):
            if isinstance(op, Dequeue | Read):
                self.quiet = False
                self._holder(MAIN, op)

    def _declare(self, runner: Runner) -> None:
        threads = []
        for position, op in enumerate(runner.ops):
            needs = [need for need in op.needs if isinstance(need, Dequeue | Read)]
            reads = any(isinstance(need, Read) for need in needs)
            role = "producer" if isinstance(op, Produce) else "reader" if reads else "worker"
            inputs = [place for need in needs for place in self._upstream(need)]
            thread = self.place(
                f"thread{runner.site.number}.{position}",
                "thread",
                inputs if op.needs else self._source(op, f"inputs{runner.site.number}"),
                f"runner{runner.site.number}",
                role=role,
                number=position + 1,
            )
            threads.append(thread)
        self.place(self._queue(runner.queue), "queue", threads)

    def _queue(self, spec: QueueSpec) -> str:
        facts: dict[str, str | int] = {"capacity": spec.capacity}
        facts["type"] = "shuffle" if spec.shuffles else "padding" if spec.padding else "fifo"
        if spec.min_after_dequeue is not None:
            facts["min_after_dequeue"] = spec.min_after_dequeue
        if producer := self._producer(spec):
            facts["type"] = "names" if self._is_read(producer) else "producer"
        return self.place(f"queue{spec.site.number}", "queue", (), "", **facts)

    def _producer(self, spec: QueueSpec) -> Produce | None:
        ops = (op for runner in self._runners for op in runner.ops)
        return next((op for op in ops if isinstance(op, Produce) and op.queue is spec), None)

    def _is_read(self, producer: Produce) -> bool:
        """Does it produce the names of files?"""
        names = Evaluation().values(producer.inputs)[0].array.tolist()
        return any(name in self.world.files for name in names)

    def _upstream(self, op: QueueOp) -> list[str]:
        places = [self._queue(op.queue)]
        if isinstance(op, Read):
            places.append(self._files(op.queue))
        return places

    def _files(self, spec: QueueSpec) -> str:
        place = self.place(f"files{spec.site.number}", "files")
        if producer := self._producer(spec):
            for name in Evaluation().values(producer.inputs)[0].array.tolist():
                self.file(place, name)
        return place

    def _source(self, op: Enqueue, panel: str) -> list[str]:
        """The place that shows an input which is the same at every evaluation."""
        if op not in self._sources:
            try:
                elements = op.examples(Evaluation().values(op.inputs))
                if isinstance(op, Produce) and op.shown:
                    tables = Evaluation().values(op.shown)
                    rows = range(min(len(table.array) for table in tables))
                    elements = [tuple(Value(row(t.array, i)) for t in tables) for i in rows]
            except OpError:  # The run reports it, when the thread gets there.
                return []
            if isinstance(op, Produce) and self._is_read(op):
                return []
            produces = isinstance(op, Produce)
            name = f"input{op.site.number}"
            kind = "source" if produces else "constant"
            self._sources[op] = self.place(name, kind, (), panel, many=op.many, total=len(elements))  # type: ignore[arg-type]
            self.stock(name, name, elements, len(elements), cut=op.many and not produces)
        return [self._sources[op]]

    def _thread(self, number: int) -> str | None:
        thread = self.world.threads[number]
        if isinstance(thread, Worker):
            return f"thread{thread.runner.site.number}.{thread.position}"
        return None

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
        self, kind: str, thread: int, op: Op | None, queue: Queue | None, **more: object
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

    # Threads.

    def started(self, threads: Sequence[Thread]) -> None:
        workers = [thread for thread in threads if isinstance(thread, Worker)]
        for worker in workers:
            self._set(worker.number, "ready")
        if workers:
            self._act("started", MAIN, None, None, count=len(workers))

    def ended(self, worker: Worker, error: OpError | None) -> None:
        op = worker.runner.ops[worker.position]
        stopping = worker.coordinator in self.world.stops
        if stopping or error is None:
            self._set(worker.number, "stopped")
            self.amend()
        elif isinstance(error, OutOfRangeError):
            self._set(worker.number, "finished")
            kind = "epochs_done" if isinstance(op, Produce) else "retired"
            self._act(kind, worker.number, op, None, count=self._epochs.get(op, 0) + 1)
        else:
            self._set(worker.number, "failed")
            self._act(
                "crashed", worker.number, op, None, error=type(error).__name__, cause=error.cause
            )

    def stopped(self) -> None:
        if any(isinstance(thread, Worker) and not thread.done for thread in self.world.threads):
            self._act("stopped", MAIN, None, None)
        self.quiet = True

    def revealed(self, error: OpError) -> None:
        self.quiet = False
        self._act("revealed", MAIN, None, None, error=type(error).__name__)

    def hung(self) -> None:
        self.quiet = False
        self._act(
            "hung_unstarted" if self._runners and len(self.world.threads) == 1 else "hung",
            MAIN,
            None,
            None,
        )

    # Enqueuing.

    def produced(self, op: Produce, order: Sequence[int], epoch: int) -> None:
        self._epochs[op], self._produced = epoch, list(order)

    def made(self, thread: Thread, op: Enqueue, elements: list[Element]) -> list[Element]:
        source = self._sources.get(op)
        if isinstance(op, Produce):
            pairs, epoch = list(zip(self._produced, elements, strict=True)), self._epochs[op]
            if source:
                tokens = [self.draw(source, i, epoch, element) for i, element in pairs]
            else:
                tokens = [self._name(element, epoch) for element in elements]
        elif source:
            tokens = [self.copy(item, 0) for item in self.items[source]]
            tokens += [
                self.draw(source, i, 0, e) for i, e in enumerate(elements) if i >= len(tokens)
            ]
        else:
            tokens = self._derive(elements)
            place = self._thread(thread.number)
            for used in [t for t in self.held.get(place or "", []) if t not in tokens]:
                self.move(used, None)
        return [marked(element, token) for element, token in zip(elements, tokens, strict=True)]

    def _name(self, element: Element, epoch: int) -> int:
        origin = Origin(element[0].array.item().decode(errors="replace"), None, 0)
        return self.token(Token("name", faces.parts(element), (origin,), epoch))

    def _derive(self, elements: list[Element]) -> list[int]:
        """Tokens for what a thread computed from those that it took."""
        tokens = []
        for element in elements:
            marks = list(dict.fromkeys(mark for value in element for mark in value.marks))
            parents = [self.trace.tokens[mark] for mark in marks]
            parts = faces.parts(element)
            if len(parents) == len(elements) == 1 and parents[0].parts == parts:
                tokens.append(marks[0])
                continue
            origins = tuple(
                dict.fromkeys(origin for parent in parents for origin in parent.origins)
            )
            base = parents[0] if parents else Token("example")
            token = replace(base, kind="example", parts=parts, origins=origins)
            tokens.append(self.token(token, marks[0] if marks else None))
        return tokens

    def stored(self, queue: Queue, put: Put, elements: Sequence[Element]) -> None:
        tokens = tuple(token_of(element) for element in elements)
        place, thread = self._queue(queue.spec), self._thread(put.thread)
        fresh = not isinstance(put.op, Enqueue) or tokens[0] not in self.where
        resumed = self._waiting(thread)
        for token in tokens:
            self.move(token, place)
        self._keep(put)
        self._set(put.thread, "waits_room" if put.elements else "ready")
        if resumed:
            kind = "resumed"
        elif isinstance(put.op, Produce):
            kind = "produced_shuffled" if put.op.shuffle else "produced"
        elif isinstance(put.op, Enqueue) and put.op.many:
            kind = "enqueued_many"
        elif put.op in self._sources:
            kind = "enqueued_constant"
        else:
            kind = "parsed" if fresh and thread else "enqueued"
        epoch = self._epochs.get(put.op, 0) + 1 if put.op else 1
        self._act(
            kind,
            put.thread,
            put.op,
            queue,
            tokens=tokens,
            count=len(tokens),
            epoch=epoch,
            rest=len(put.elements),
        )
        self._last = put

    def _waiting(self, thread: str | None) -> bool:
        for step in reversed(self.trace.steps):
            if thread in step.states:
                return step.states[thread].name == "waits_room"
        return False

    def _keep(self, put: Put) -> None:
        """What does not fit stays with its thread."""
        if thread := self._thread(put.thread):
            for token in map(token_of, put.elements):
                if self.where.get(token) != thread:
                    self.move(token, thread)

    def blocked(self, queue: Queue, request: Put | Take) -> None:
        thread = self._thread(request.thread)
        if isinstance(request, Put):
            if request.elements and not self._waiting(thread):
                self._keep(request)
                self._set(request.thread, "waits_room")
                tokens = tuple(map(token_of, request.elements))
                self._act("full", request.thread, request.op, queue, tokens=tokens)
        elif thread:
            self.state(thread, "waits_name" if isinstance(request.op, Read) else "waits_data")
            self.amend()
        elif request.wanted is None or request.elements or queue.elements:
            kind = "below_minimum" if queue.elements else "empty"
            size, floor = len(queue.elements), queue.spec.min_after_dequeue or 0
            self._act(kind, MAIN, request.op, queue, size=size, floor=floor)

    # Dequeuing.

    def asked(self, queue: Queue, take: Take) -> None:
        if take.wanted is not None:
            batch = self._batches[take.thread, take.op] = self.token(
                Token("batch", slots=take.wanted)
            )
            self.move(batch, self._holder(take.thread, take.op))
            self.state(batch, "open")
            kind = "asked" if queue.elements or queue.closed else "asked_empty"
            self._act(kind, take.thread, take.op, queue, count=take.wanted, batch=batch)

    def taken(self, queue: Queue, take: Take) -> None:
        token, holder = token_of(take.elements[-1]), self._holder(take.thread, take.op)
        facts: Facts = {"tokens": (token,), "pool": len(queue.elements) + 1}
        if isinstance(take.op, Read):
            self._open(queue, take, token)
            return
        to: Holder = holder if take.wanted is None else self._batches[take.thread, take.op]
        self.move(token, to)
        self._set(take.thread, "holds")
        if take.wanted is None:
            kind = "took" if take.thread != MAIN else "received"
            if take.thread == MAIN:
                self._received.append(token)
        else:
            kind, facts["batch"] = "filled", to
        if queue.spec.shuffles:
            kind += "_random"
        elif self._last is take and not self.quiet:
            # From a FIFO queue, all that one settle moves is one step.
            last = self.trace.steps[-1]
            moved = last.facts["tokens"]
            assert isinstance(moved, tuple)
            last.facts["tokens"] = (*moved, token)
            self.amend()
            return
        self._act(kind, take.thread, take.op, queue, **facts)
        self._last = take

    def _open(self, queue: Queue, take: Take, name: int) -> None:
        file = self.file(self._files(queue.spec), take.elements[-1][0].array.item())
        self._epochs[take.op] = self.trace.tokens[name].epoch
        self._set(take.thread, "opened")
        if self._thread(take.thread):
            self.move(name, self._holder(take.thread, take.op))
        else:
            self.move(name, None)
        self.restock(file)
        self._act("opened_file", take.thread, take.op, queue, tokens=(name,))

    def read(self, thread: Thread, op: Read, name: bytes, number: int, record: Element) -> Element:
        holder = self._holder(thread.number, op)
        for held in self.held.get(holder, [])[:]:
            if self.trace.tokens[held].kind == "name":
                self.move(held, None)
        token = self.record(
            self._files(op.queue), name, number, self._epochs.get(op, 0), record[1:]
        )
        self.move(token, holder)
        self._set(thread.number, "holds")
        if thread.number == MAIN:
            self._received.append(token)
        self._act("read", thread.number, op, None, tokens=(token,), file=faces.label(name))
        return marked(record, token)

    def dequeued(self, take: Take, rows: Sequence[Element], batch: Element) -> Element:
        token = self._batches.pop((take.thread, take.op))
        kind = "padded" if self.pad(token, rows) else "delivered"
        self.state(token, "done")
        self._act(kind, take.thread, take.op, None, batch=token, count=len(rows), arrays=len(batch))
        return marked(batch, token)

    def fell_short(self, queue: Queue, take: Take, smaller: bool) -> None:
        for element in reversed(take.elements):
            self.move(token_of(element), self._queue(queue.spec), front=True)
        if take.thread != MAIN and not smaller:
            self._set(take.thread, "ready")
            self.amend()
            return
        if not smaller:
            if take.wanted is not None:
                self.move(self._batches.pop((take.thread, take.op)), None)
            end = self.token(Token("end", label=OutOfRangeError.__name__))
            self.move(end, self._holder(take.thread, take.op))
            self.state(self._queue(queue.spec), "abandoned")
        kind = "smaller" if smaller else "short" if queue.elements else "exhausted"
        self._act(
            kind, take.thread, take.op, queue, count=take.wanted or 1, size=len(queue.elements)
        )

    def closed(self, queue: Queue, thread: int, cancelled: bool) -> None:
        self.state(self._queue(queue.spec), "closed")
        kind = "closed_by_program" if thread == MAIN else "cancelled" if cancelled else "closed"
        self._act(kind, thread, None, queue)

    def fetched(self, values: Element) -> None:
        """Show what the program got, which parsing may have changed."""
        for token in self._received:
            derived = tuple(value for value in values if value.marks == (token,))
            holder = self.where[token]
            if derived and (new := self.transformed(token, derived)) != token:
                self.move(new, holder)
        self.amend()
