"""The stages that tell the clock whose time a sleep is, and that add the costs that were set."""

from collections.abc import Callable
from dataclasses import KW_ONLY

from pipeline_core.engine.data.stage import Context, Cursor, Item, OneForOne, walk
from pipeline_core.engine.stages.take_skip_shard import Take
from pipeline_core.engine.timed.clock import Call, ThreadPool
from pipeline_core.engine.timed.data_threads import DataThreads
from pipeline_core.trace.timeline import StageName


class Timed(OneForOne):
    """Stands after the stage that it names, and is not drawn."""

    threads: DataThreads
    name: StageName
    cost: int  # For each element that the stage gives.
    pool: ThreadPool | None  # A function runs in the pool even if the stage has no threads.
    as_example: Callable[[Item], Item]

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        clock, inner = self.threads.clock, cursor.input

        def subject() -> Item | None:
            return self.as_example(inner.pulled) if inner and inner.pulled else None

        outer, clock.call = clock.call, (call := Call(self.name, self.pool, subject))
        try:
            if (item := cursor.pull(context)) is not None:
                if item.rows:  # The time goes into the whole batch.
                    call.subject = lambda: self.as_example(item)
                clock.sleep(self.cost)
                for work in () if self.input.inputs else call.work:
                    clock.note_subject(work, self.as_example(item))
            return item
        finally:
            clock.call = outer


class TimedTake(Take):
    """When it has given enough, it closes its input, and so stops the threads before it."""

    _: KW_ONLY
    threads: DataThreads

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        if cursor.count == self.count:
            self.threads.run_until_now()
            self.threads.stop(set(walk(self)))
        return super().next(cursor, context)
