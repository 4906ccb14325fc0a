"""Records queues, readers and the threads that move examples between them."""

import io
from collections.abc import Callable, Sequence

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.errors import OpError, OutOfRangeError
from pipeline_core.engine.graph import Op
from pipeline_core.engine.queue_ops import Enqueue, Produce, QueueOp
from pipeline_core.engine.queues import DequeueRequest, EnqueueRequest, Queue
from pipeline_core.engine.readers import Read
from pipeline_core.engine.threads import Thread, Worker
from pipeline_core.engine.values import Element
from pipeline_core.engine.world import World
from pipeline_core.recording import token_text
from pipeline_core.recording.builder import mark_of, marked
from pipeline_core.recording.queue_places import QueuePlaces
from pipeline_core.trace.events import (
    Asked,
    BatchDone,
    Blocked,
    Crashed,
    Dequeued,
    DequeuedKind,
    Enqueued,
    EnqueuedKind,
    Error,
    FellShort,
    Finished,
    Notice,
    QueueNotice,
    RecordRead,
    Started,
)
from pipeline_core.trace.trace import Origin, Token

_MOST_AT_ONCE = 5000  # An enqueue of more elements ends the animation.


class QueueEvents(QueuePlaces):
    def __init__(self, world: World, line: Callable[[], int], output: io.StringIO) -> None:
        super().__init__(world, line, output)
        self._batches: dict[tuple[int, Op], int] = {}
        self._names: dict[tuple[int, Op], int] = {}  # The file name that a reader's thread holds.
        self._produced: list[int] = []

    # Threads.

    def started(self, threads: Sequence[Thread]) -> None:
        workers = [thread for thread in threads if isinstance(thread, Worker)]
        for worker in workers:
            self._set(worker.number, "ready")
        if workers:
            self._act(Started(kind="started", count=len(workers)), MAIN, None)

    def ended(self, worker: Worker, error: OpError | None) -> None:
        op = worker.runner.ops[worker.position]
        stopping = worker.coordinator in self.world.stop_requests
        if (stopping and worker.crashed_at is None) or worker.session_closed or error is None:
            self._set(worker.number, "stopped")
            self.amend()
        elif isinstance(error, OutOfRangeError):
            self._set(worker.number, "finished")
            finished = Finished(kind="epochs_done" if isinstance(op, Produce) else "retired")
            self._act(finished, worker.number, op)
        else:
            self._set(worker.number, "failed")
            name = type(error).__name__
            crashed = Crashed(kind="crashed" if worker.coordinator else "crashed_alone", error=name)
            self._act(crashed, worker.number, op)

    def stopped(self) -> None:
        if any(isinstance(thread, Worker) and not thread.done for thread in self.world.threads):
            self._act(Notice(kind="stopped"), MAIN, None)
        self.merging_steps = True

    def revealed(self, error: Exception) -> None:
        self.merging_steps = False
        self._act(Error(kind="revealed", error=type(error).__name__), MAIN, None)

    def hung(self) -> None:
        self.merging_steps = False
        unstarted = self._runners and len(self.world.threads) == 1
        event = Notice(kind="hung_unstarted" if unstarted else "hung")
        if self.world.threads[MAIN].has_timeout:
            event.kind = "timed_out"
            for key in [key for key in self._batches if key[0] == MAIN]:
                self.move(self._batches.pop(key), None)
        self._act(event, MAIN, None)

    # Enqueuing.

    def produced(self, op: Produce, order: Sequence[int], epoch: int) -> None:
        self._epochs[op], self._produced = epoch, list(order)

    def made(self, thread: Thread, op: Enqueue, elements: list[Element]) -> list[Element]:
        source = self._sources.get(op)
        if len(elements) > _MOST_AT_ONCE:
            self.truncate()
            return elements
        if isinstance(op, Produce) and source:
            pairs = zip(self._produced, elements, strict=True)
            tokens = [self.copy_item(source, i, self._epochs[op], element) for i, element in pairs]
        elif isinstance(op, Produce) and self._is_read(op):
            tokens = [self._name(element, self._epochs[op]) for element in elements]
        elif source and len(elements) == len(self.source_tokens[source]):
            tokens = [self.copy(item, 0) for item in self.source_tokens[source]]
            tokens += [
                self.copy_item(source, i, 0, e) for i, e in enumerate(elements) if i >= len(tokens)
            ]
        else:
            tokens = [self._derive(thread, op, e, i, len(elements)) for i, e in enumerate(elements)]
            place = self._thread(thread.number)
            for used in [t for t in self.tokens_in.get(place or "", []) if t not in tokens]:
                self.move(used, None)
        return [marked(element, token) for element, token in zip(elements, tokens, strict=True)]

    def _name(self, element: Element, epoch: int) -> int:
        origin = Origin(element[0].array.item().decode(errors="replace"), None, 0)
        return self.add_token(Token("name", token_text.parts(element), (origin,), epoch))

    def _derive(self, thread: Thread, op: Enqueue, element: Element, index: int, count: int) -> int:
        """The token for one of `count` elements that a thread computed from those that it took."""
        marks = list(dict.fromkeys(mark for value in element for mark in value.marks))
        if not marks:
            return self._add_given(thread.number, op, element)
        parts, tokens = token_text.parts(element), self.trace.tokens
        held = self.holder_of.get(marks[0], "") == self._thread(thread.number)
        if len(marks) == count == 1 and tokens[marks[0]].parts == parts and held:
            return marks[0]
        parents = [parent for mark in marks for parent in self.inside(mark) or [mark]]
        if len(parents) == count > 1:  # A batch that is cut into its rows again.
            parents = [parents[index]]
        origins = tuple(dict.fromkeys(o for parent in parents for o in tokens[parent].origins))
        token = Token("example", parts, origins, tokens[parents[0]].epoch, tokens[parents[0]].cut)
        return self.add_token(token, parents[0])

    def stored(self, queue: Queue, put: EnqueueRequest, elements: Sequence[Element]) -> None:
        tokens = tuple(mark_of(element) for element in elements)
        place, thread = self._queue(queue.spec), self._thread(put.thread)
        fresh = not isinstance(put.op, Enqueue) or tokens[0] not in self.holder_of
        resumed = self._waiting(thread)
        for token in tokens:
            self.move(token, place)
        self._keep(put)
        self._set(put.thread, "waits_room" if put.elements else "ready")
        kind: EnqueuedKind
        if resumed:
            kind = "resumed"
        elif put.thread == MAIN:
            kind = "enqueued_by_program"
        elif isinstance(put.op, Produce):
            kind = "produced_shuffled" if put.op.shuffle else "produced"
        elif isinstance(put.op, Enqueue) and put.op.many:
            kind = "enqueued_many"
        elif put.op in self._sources:
            kind = "enqueued_constant"
        else:
            given = self.trace.tokens[tokens[0]].origins[:1]
            handed = bool(given) and given[0].source == f"given{queue.spec.site.number}"
            kind = "parsed" if fresh and thread and not handed else "enqueued"
        epoch = self._epochs.get(put.op, 0) + 1 if put.op else 1
        event = Enqueued(
            kind=kind, queue=place, count=len(tokens), epoch=epoch, rest=len(put.elements)
        )
        self._act(event, put.thread, put.op or queue.spec, tokens)
        self._last = put

    def _waiting(self, thread: str | None) -> bool:
        return self.state_of(thread or "") == "waits_room"

    def _keep(self, put: EnqueueRequest) -> None:
        """What does not fit stays with its thread."""
        if thread := self._thread(put.thread):
            for token in map(mark_of, put.elements):
                if self.holder_of.get(token) != thread:
                    self.move(token, thread)

    def blocked(self, queue: Queue, request: EnqueueRequest | DequeueRequest) -> None:
        thread = self._thread(request.thread)
        if isinstance(request, EnqueueRequest):
            if request.elements and not self._waiting(thread):
                self._keep(request)
                self._set(request.thread, "waits_room")
                tokens = tuple(map(mark_of, request.elements))
                full = QueueNotice(kind="full", queue=self._queue(queue.spec))
                self._act(full, request.thread, request.op, tokens)
        elif thread:
            self.state(thread, "waits_name" if isinstance(request.op, Read) else "waits_data")
            self.amend()
        elif request.wanted is None or request.elements or queue.elements:
            place, floor = self._queue(queue.spec), queue.spec.min_after_dequeue or 0
            event = Blocked(
                kind="below_minimum" if queue.elements else "empty", queue=place, floor=floor
            )
            self._act(event, MAIN, request.op)

    # Dequeuing.

    def asked(self, queue: Queue, take: DequeueRequest) -> None:
        if take.wanted is not None:
            batch = self._batches[take.thread, take.op] = self.add_token(
                Token("batch", slots=take.wanted)
            )
            self.move(batch, self._holder(take.thread, take.op))
            self.state(batch, "open")
            event = Asked(
                kind="asked", queue=self._queue(queue.spec), count=take.wanted, batch=batch
            )
            if not (queue.elements or queue.closed):
                event.kind = "asked_empty"
            self._act(event, take.thread, take.op)

    def taken(self, queue: Queue, take: DequeueRequest) -> None:
        token, holder = mark_of(take.elements[-1]), self._holder(take.thread, take.op)
        if isinstance(take.op, Read):
            self._open(queue, take, token)
            return
        batch = None if take.wanted is None else self._batches[take.thread, take.op]
        self.move(token, holder if batch is None else batch)
        floor = 0 if queue.closed else queue.spec.min_after_dequeue or 0
        starves = take.missing and len(queue.elements) <= floor
        self._set(take.thread, "waits_data" if starves else "holds")
        kinds: tuple[DequeuedKind, DequeuedKind] = "filled", "filled_random"
        if batch is None and take.thread == MAIN:
            kinds = "received", "received_random"
            self._received.append(token)
        elif batch is None:
            kinds = "took", "took_random"
        if not queue.spec.shuffles and self._last is take and not self.merging_steps:
            # All that a FIFO queue hands to one request at once is one step.
            self.trace.steps[-1].tokens += (token,)
            self.amend()
            return
        place, pool = self._queue(queue.spec), len(queue.elements) + 1
        event = Dequeued(kind=kinds[queue.spec.shuffles], queue=place, pool=pool, batch=batch)
        self._act(event, take.thread, take.op, (token,))
        self._last = take

    def _open(self, queue: Queue, take: DequeueRequest, name: int) -> None:
        assert isinstance(take.op, Read)
        file = self._file(take.op, take.elements[-1][0].array.item())
        self._drop_name(take.thread, take.op)
        self._names[take.thread, take.op] = name
        self._epochs[take.op] = self.trace.tokens[name].epoch
        self._set(take.thread, "opened")
        if self._thread(take.thread):
            self.move(name, self._holder(take.thread, take.op))
        else:
            self.move(name, None)
        self.mark_unread(file)
        event = QueueNotice(kind="opened_file", queue=self._queue(queue.spec))
        self._act(event, take.thread, take.op, (name,))

    def _drop_name(self, thread: int, op: Op) -> None:
        if (thread, op) in self._names:
            self.move(self._names.pop((thread, op)), None)

    def read(
        self, thread: Thread, op: QueueOp, name: bytes, number: int, record: Element
    ) -> Element:
        assert isinstance(op, Read)
        holder = self._holder(thread.number, op)
        self._drop_name(thread.number, op)
        token = self.read_item(self._file(op, name), number, self._epochs.get(op, 0), record[1:])
        self.move(token, holder)
        self._set(thread.number, "holds")
        if thread.number == MAIN:
            self._received.append(token)
        self._act(RecordRead(kind="read", file=token_text.label(name)), thread.number, op, (token,))
        return marked(record, token)

    def dequeued(self, take: DequeueRequest, rows: Sequence[Element], batch: Element) -> Element:
        token = self._batches.pop((take.thread, take.op))
        event = BatchDone(kind="delivered", batch=token, count=len(rows), arrays=len(batch))
        if self.pad(token, rows):
            event.kind = "padded"
        self.state(token, "done")
        self._act(event, take.thread, take.op)
        return marked(batch, token)

    def fell_short(self, queue: Queue, take: DequeueRequest, smaller: bool) -> None:
        for element in reversed(take.elements):
            self.move(mark_of(element), self._queue(queue.spec), front=True)
        if take.thread != MAIN and not smaller:
            self._set(take.thread, "ready")
            self.amend()
            return
        if not smaller:
            if take.wanted is not None:
                self.move(self._batches.pop((take.thread, take.op)), None)
            end = self.add_token(Token("end", label=OutOfRangeError.__name__))
            self.move(end, self._holder(take.thread, take.op))
            self.state(self._queue(queue.spec), "abandoned")
        event = FellShort(
            kind="smaller" if smaller else "short" if queue.elements else "exhausted",
            queue=self._queue(queue.spec),
            count=take.wanted or 1,
            size=len(queue.elements),
        )
        self._act(event, take.thread, take.op)

    def closed(self, queue: Queue, thread: int, cancelled: bool) -> None:
        self.state(self._queue(queue.spec), "closed")
        for put in queue.puts:  # Closing ends their wait, with an error.
            if self._waiting(self._thread(put.thread)):
                self._set(put.thread, "ready")
        event = QueueNotice(
            kind="closed_by_program" if thread == MAIN else "cancelled" if cancelled else "closed",
            queue=self._queue(queue.spec),
        )
        self._act(event, thread, queue.spec)

    def fetched(self, values: Element) -> None:
        """Show what the program got, which parsing may have changed."""
        for token in self._received:
            derived = tuple(value for value in values if value.marks == (token,))
            holder = self.holder_of.get(token)
            if holder and derived and (new := self.transformed(token, derived)) != token:
                self.move(new, holder)
        self.amend()
