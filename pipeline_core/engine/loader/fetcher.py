"""How one process builds a batch: it loads the examples one by one, and then collates them."""

from collections.abc import Iterator
from typing import Any

from pipeline_core.engine.data.stage import Item
from pipeline_core.engine.loader.loader import Loader, Process, Task, position_of
from pipeline_core.engine.world import World
from pipeline_core.trace.timeline import StageName

_END = object()


class Fetcher:
    """It lasts for one loop, so an iterable dataset is read from its start in each."""

    def __init__(self, world: World, loader: Loader, process: Process) -> None:
        self._world, self._loader, self._process = world, loader, process
        self._stream: Iterator[Any] = process.stream() if loader.is_iterable else iter(())
        self._yielded, self._has_ended = 0, False

    def step(self, task: Task) -> None:
        """Loads one example of the task, and gives the task an outcome after the last."""
        self._world.spend()
        if len(task.samples) < len(task.indices) and not self._has_ended:
            self._load(task)
        if self._has_ended and (self._loader.drop_last or not task.samples):
            task.outcome = "end"
            self._world.observer.ran_out(self._loader, task)
        elif self._has_ended or len(task.samples) == len(task.indices):
            self._collate(task)

    def _load(self, task: Task) -> None:
        world, loader, index = self._world, self._loader, task.indices[len(task.samples)]
        clock = world.clock
        call = clock.call if clock else None
        worked = len(call.work) if call else 0
        sample = next(self._stream, _END) if loader.is_iterable else self._process.load(index)
        if sample is _END:
            self._has_ended = True
            return
        task.samples.append(sample)
        self._yielded += 1
        if not (clock or world.observer.is_recording):
            return
        # Each worker's copy of an iterable dataset is a source of its own.
        source = f"{loader.site.number}.{task.worker if loader.is_iterable else ''}"
        position = None if loader.is_iterable else position_of(index)
        position = self._yielded - 1 if position is None else position
        task.rows.append(row := Item(self._process.arrays(sample), ((source, position),)))
        if clock and call:
            clock.sleep(clock.cost_of(stage_name(loader)))
            for work in call.work[worked:]:
                clock.note_subject(work, row)
        world.observer.loaded(loader, task)

    def _collate(self, task: Task) -> None:
        loader, observer = self._loader, self._world.observer
        task.result = self._process.collate(task.samples if loader.is_batched else task.samples[0])
        task.outcome = "batch"
        if observer.is_recording:
            observer.collated(loader, task, self._process.arrays(task.result))


def stage_name(loader: Loader) -> StageName:
    """A cost on it counts for each example."""
    return StageName("load", loader.site.line)
