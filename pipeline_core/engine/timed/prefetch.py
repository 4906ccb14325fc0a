"""`prefetch` under a clock: its thread fetches the next element whenever its queue has room."""

from pipeline_core.engine.data.stage import AUTOTUNE, Context, Cursor, Item
from pipeline_core.engine.stages.prefetch import Leaves, Prefetch, ThreadActs
from pipeline_core.engine.timed.data_threads import MOST_AHEAD, DataThreads, ThreadCursor
from pipeline_core.trace.places import Place


class PrefetchCursor(ThreadCursor):
    has_been_full = False

    def step(self, context: Context) -> None:
        self.results.append(result := self.fetch(context))
        stage, observer = self.stage, context.observer
        if result.item:
            observer.set_state(stage, "ready" if self.can_step else "waits_room")
            event = ThreadActs(kind="prefetched" if self.is_awaited else "prefetched_early")
            observer.landed(stage, result.item, event)
        elif result.is_end:
            observer.set_state(stage, "finished")
            observer.acted(stage, ThreadActs(kind="drained"))

    def tune(self) -> None:
        """As in prefetch_autotuner.cc, a queue doubles when it runs empty after it was full."""
        if self.has_been_full and not self.is_ready():
            self.capacity, self.has_been_full = min(2 * self.capacity, MOST_AHEAD), False
        elif len(self.results) == self.capacity and self.results[-1].ready <= self.clock.now:
            self.has_been_full = True


class TimedPrefetch(Prefetch):
    threads: DataThreads
    added_by: str = ""  # The option or argument, if the program has not written this stage.

    def place(self) -> Place:
        place = super().place()
        place.op = self.added_by or place.op
        place.capacity = -1 if self.buffer_size == AUTOTUNE else place.capacity
        return place

    def open(self, context: Context) -> Cursor:
        capacity = 1 if self.buffer_size == AUTOTUNE else self.buffer_size
        return PrefetchCursor(self, self.input.open(context), self.threads, capacity)

    def next(self, cursor: PrefetchCursor, context: Context) -> Item | None:  # type: ignore[override]
        if cursor.context:
            self.threads.run_until_now()
        if cursor.input and not cursor.results:
            context.observer.set_state(self, "ready")
            context.observer.acted(self, ThreadActs(kind="starved"))
        cursor.start(context)
        if self.buffer_size == AUTOTUNE:
            cursor.tune()
        if not cursor.is_ready():
            cursor.wait()
        if item := cursor.take():
            if cursor.input:
                context.observer.set_state(self, "ready")
            context.observer.departed(self, Leaves(kind="queue"))
        return item
