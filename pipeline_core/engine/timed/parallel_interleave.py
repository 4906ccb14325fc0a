"""`interleave` with `num_parallel_calls` under a clock.

It reads more at once than `cycle_length` says. Beside the inputs of the cycle, which share
`num_parallel_calls` workers, it opens twice as many ahead, each with a worker of its own. A worker
stays with an input until that input's buffer is full. See parallel_interleave_dataset_op.cc.
"""

from collections import deque
from dataclasses import KW_ONLY
from typing import Literal

from pipeline_core.engine.data.stage import Context, Cursor, Item
from pipeline_core.engine.errors import OpError
from pipeline_core.engine.stages.interleave import Interleave, InterleaveCursor, Slot, SlotChanged
from pipeline_core.engine.timed.data_threads import DataThreads, ThreadCursor
from pipeline_core.trace.events import Event
from pipeline_core.trace.places import Place

_CYCLES_AHEAD = 2  # TensorFlow's `prefetch_input_elements`, in cycles.
_BLOCKS_AHEAD = 2  # Its `buffer_output_elements` is so many blocks, and one element.


class Opened(Event):
    kind: Literal["opened_for_worker"]


class InputCursor(ThreadCursor):
    """The pass over the dataset that was made of one input."""

    worker: Literal["shared", "own"] | None = None

    def __init__(self, outer: "WorkersCursor", input: Cursor) -> None:
        stage = outer.stage
        super().__init__(stage, input, stage.threads, _BLOCKS_AHEAD * stage.block_length + 1)
        self.outer = outer

    @property
    def can_step(self) -> bool:
        # A worker's last step is to find that there is no room, and leave.
        return self.worker is not None

    @property
    def needs_work(self) -> bool:
        return super().can_step

    def step(self, context: Context) -> None:
        if self.needs_work:
            self.results.append(self.fetch(context))
            return
        self.outer.idle_workers += self.worker == "shared"
        self.worker = None
        self.outer.assign_workers()

    def ask_for_worker(self) -> None:
        if self.needs_work and not self.worker:
            self.outer.pending[self] = None
            self.outer.assign_workers()

    def next(self, context: Context) -> Item | None:
        self.threads.run_until(self.first_ready)
        try:
            return self.take()
        finally:
            self.ask_for_worker()


class WorkersCursor(InterleaveCursor):
    stage: "ParallelInterleave"

    def __init__(self, stage: "ParallelInterleave", input: Cursor) -> None:
        super().__init__(stage, input)
        self.idle_workers = stage.workers
        self.pending: dict[InputCursor, None] = {}  # The inputs that wait for a worker, in order.
        self.ahead: deque[Slot | OpError] = deque()
        self.has_begun = False

    @property
    def has_more(self) -> bool:
        return super().has_more or bool(self.ahead)

    def assign_workers(self) -> None:
        while self.idle_workers and self.pending:
            del self.pending[waiting := next(iter(self.pending))]
            self.idle_workers -= 1
            waiting.worker = "shared"
            waiting.wake()


def _reader(slot: Slot) -> InputCursor:
    assert isinstance(slot.cursor, InputCursor)
    return slot.cursor


class ParallelInterleave(Interleave):
    _: KW_ONLY
    threads: DataThreads
    workers: int

    def place(self) -> Place:
        return Place("buffer", self.METHOD, role="inputs")

    def open(self, context: Context) -> Cursor:
        source = super().open(context).input
        assert source
        return WorkersCursor(self, source)

    def next(self, cursor: WorkersCursor, context: Context) -> Item | None:  # type: ignore[override]
        if not cursor.has_begun:
            cursor.has_begun = True
            for _ in range(self.cycle):
                if not self._open_next(cursor, context, None):
                    break
            self._open_ahead(cursor, context)
        return super().next(cursor, context)

    def _open_next(
        self, cursor: WorkersCursor, context: Context, worker: Literal["own"] | None
    ) -> bool:
        try:
            if (item := cursor.pull(context)) is None:
                return False
            opened = self.dataset_of(item, context).open(context.inner())
        except OpError as error:
            cursor.ahead.append(error)
            return True
        context.observer.landed(self, item, Opened(kind="opened_for_worker"))
        reader = InputCursor(cursor, opened)
        reader.worker = worker
        reader.start(context.inner())
        reader.ask_for_worker()
        cursor.ahead.append(Slot(item, reader, shown=False))
        return True

    def _open_ahead(self, cursor: WorkersCursor, context: Context) -> None:
        most = (1 + _CYCLES_AHEAD) * self.cycle - len(cursor.slots)
        while len(cursor.ahead) < most and self._open_next(cursor, context, "own"):
            pass

    def _fill(self, cursor: WorkersCursor, context: Context) -> bool:  # type: ignore[override]
        self._open_ahead(cursor, context)  # An error may have used up the last one.
        if not cursor.ahead:
            return False
        if isinstance(slot := cursor.ahead.popleft(), OpError):
            raise slot
        cursor.slots[cursor.turn] = slot
        return True

    def _empty_slot(self, cursor: WorkersCursor, context: Context) -> None:  # type: ignore[override]
        used_up = cursor.slots.pop(cursor.turn).item
        context.observer.landed(self, used_up, SlotChanged(kind="used_up"), None)
        self._open_ahead(cursor, context)

    def _report_turn(self, cursor: InterleaveCursor, context: Context) -> None:
        """Its slots are not drawn one by one."""

    def _pick_turn(self, cursor: WorkersCursor, context: Context) -> None:  # type: ignore[override]
        """The first input that has an element ready, from the one whose turn it is."""
        turn, clock = cursor.turn, self.threads.clock
        self._fill_free_slots(cursor, context)
        turns = sorted(cursor.slots, key=lambda other: (other - turn) % self.cycle)
        readers = {other: _reader(cursor.slots[other]) for other in turns}
        if len(readers) > 1:
            context.world.nondeterminism.add("unordered")

        def first_ready() -> int | None:
            times = (reader.first_ready() for reader in readers.values())
            return min((time for time in times if time is not None), default=None)

        if readers:
            asked = clock.now
            self.threads.run_until(first_ready)
            ready = [other for other, reader in readers.items() if reader.is_ready()]
            index = context.world.pick(len(ready), "unordered") if clock.now > asked else 0
            cursor.turn = ready[index]
            cursor.given_in_turn *= cursor.turn == turn
