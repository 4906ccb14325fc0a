"""A loop over a DataLoader. The sampler runs in the program, and hands out each batch's indices.

Workers get those in turn, and each builds whole batches. Timing decides which finishes first,
but the program takes them in the order in which they were handed out.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from typing import Any

from pipeline_core.engine.data.stage import Item
from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.loader.fetcher import Fetcher, stage_name
from pipeline_core.engine.loader.loader import Loader, Process, Task
from pipeline_core.engine.timed.clock import Call
from pipeline_core.engine.world import World
from pipeline_core.trace.timeline import Request

_MOST_CHOICES = 2_000  # After so many in a run, the worker that is waited for moves.


class LoaderIterator:
    def __init__(self, world: World, loader: Loader) -> None:
        self.world, self.loader = world, loader
        self._batches: Iterator[Sequence[Any]] = iter(())  # The indices of each.
        self._handed_out = self.returned = 0
        self._has_ended = False

    def begin(self, batches: Iterator[Sequence[Any]]) -> None:
        self._batches, self._has_ended = batches, False
        self._handed_out = self.returned = 0

    def next(self) -> Task | None:
        """The next batch, or None at the end. Raises what loading it has raised."""
        clock, loader = self.world.clock, self.loader
        asked = clock.now if clock else 0
        with clock.request() if clock else nullcontext():
            task = self._next_task()
        if task is None:
            if not self._has_ended:
                self.world.observer.loop_ended(loader)
            self._has_ended = True
            return None
        if task.outcome == "error":
            self._refill()
            raise task.result
        self.returned += 1
        self.world.observer.returned(loader, task)
        self._refill()
        if clock and not clock.call:
            facts = loader.site.line, loader.is_batched, self.returned == 1
            clock.deliver(Request(asked, task.ready, clock.now, *facts), Item((), rows=task.rows))
        return task

    def _next_task(self) -> Task | None:
        raise NotImplementedError

    def _refill(self) -> None:
        """The program has taken a batch, which makes room for one more task."""

    def _next_indices(self) -> Sequence[Any] | None:
        if (indices := next(self._batches, None)) is None:
            self.world.observer.sampler_ended(self.loader)
        return indices

    def _hand_out(self, indices: Sequence[Any], worker: int | None) -> Task:
        clock = self.world.clock
        task = Task(self._handed_out, indices, worker, clock.now if clock else 0)
        self._handed_out += 1
        self.world.observer.handed_out(self.loader, task)
        return task

    @contextmanager
    def _working(self, lane: int) -> Iterator[None]:
        """In a timed run, a sleep meanwhile counts as the loader's work."""
        if not (clock := self.world.clock):
            yield
            return
        outer, clock.call = clock.call, Call(stage_name(self.loader), None, thread=lane)
        try:
            yield
        finally:
            clock.call = outer


class SingleProcessIterator(LoaderIterator):
    def __init__(
        self, world: World, loader: Loader, batches: Iterator[Sequence[Any]], process: Process
    ) -> None:
        super().__init__(world, loader)
        self.begin(batches)
        world.observer.loop_began(loader, forks=False)
        self._fetcher = Fetcher(world, loader, process)

    def _next_task(self) -> Task | None:
        if (indices := self._next_indices()) is None:
            return None
        task = self._hand_out(indices, None)
        with self._working(0):
            while not task.outcome:
                self._fetcher.step(task)
        task.ready = self.world.clock.now if self.world.clock else 0
        return None if task.outcome == "end" else task


@dataclass(eq=False)
class _Worker:
    """A worker during one loop. A persistent one keeps its process for the next."""

    number: int
    process: Process
    tasks: deque[Task] = field(default_factory=deque)  # Those that it has not finished.
    fetcher: Fetcher | None = None  # None if it has failed to start.
    error: BaseException | None = None  # It becomes the result of the worker's next task.
    has_run_out: bool = False  # It ignores further tasks of this loop.
    is_active: bool = True  # The program has not yet heard that it has run out.
    load: int = 0  # Its tasks that the program has not taken.
    time: int = 0  # In a timed run, how far it has come.

    @property
    def due(self) -> int:
        return max(self.time, self.tasks[0].sent)


class MultiProcessIterator(LoaderIterator):
    def __init__(self, world: World, loader: Loader, fork: Callable[[int], Process]) -> None:
        super().__init__(world, loader)
        self._workers = [_Worker(number, fork(number)) for number in range(loader.num_workers)]
        self._turns = cycle(self._workers)
        self._awaited: dict[int, Task] = {}  # By number, oldest first.
        self._finished: list[Task] = []  # The program has not yet received these.
        self._is_first_loop = True
        if world.clock:
            world.clock.timeline.has_workers = True

    def begin(self, batches: Iterator[Sequence[Any]]) -> None:
        """Persistent workers first finish what an earlier loop has left them."""
        clock = self.world.clock
        with clock.request() if clock else nullcontext():
            while ready := self._ready():
                self._step(self._choose(ready))
            if clock:
                clock.now = max(clock.now, *(worker.time for worker in self._workers))
            self.world.observer.loop_began(self.loader, forks=self._is_first_loop)
            for number, old in enumerate(self._workers):
                worker = _Worker(number, old.process, time=clock.now if clock else 0)
                self._workers[number] = worker
                self._run(worker, partial(self._prepare, worker))
                if worker.error and not self._is_first_loop:
                    raise Unsupported("an error in a persistent worker as it begins a loop")
        super().begin(batches)
        self._turns, self._awaited, self._finished = cycle(self._workers), {}, []
        self._is_first_loop = False
        for _ in range(self.loader.prefetch_factor * len(self._workers)):
            self._refill()

    def _refill(self) -> None:
        if (indices := self._next_indices()) is None:
            return
        loader, active = self.loader, sum(worker.is_active for worker in self._workers)
        most = loader.prefetch_factor * loader.num_workers
        for worker in islice(self._turns, loader.num_workers):
            if worker.is_active and (loader.in_order or worker.load < most // active):
                task = self._hand_out(indices, worker.number)
                self._awaited[task.number] = task
                worker.tasks.append(task)
                worker.load += 1
                return

    def _next_task(self) -> Task | None:
        while self._awaited:
            oldest = next(iter(self._awaited.values()))
            if oldest.outcome in ("batch", "error") and oldest not in self._finished:
                return self._take(oldest)
            if not self._worker_of(oldest).is_active:
                del self._awaited[oldest.number]
                continue
            task = self._receive()
            if task.outcome == "end":
                self._worker_of(task).is_active = False
                self._refill()
            elif task is oldest or not self.loader.in_order:
                return self._take(task)
            elif task.outcome == "batch" and not oldest.outcome:
                self.world.observer.held_back(self.loader, task)
        return None

    def _take(self, task: Task) -> Task:
        del self._awaited[task.number]
        self._worker_of(task).load -= 1
        return task

    def _worker_of(self, task: Task) -> _Worker:
        return self._workers[task.worker or 0]

    def _ready(self) -> list[_Worker]:
        return [worker for worker in self._workers if worker.tasks and not worker.has_run_out]

    def _receive(self) -> Task:
        """The workers move until it is certain which of them finishes a task next."""
        clock = self.world.clock
        while True:
            first = min(self._finished, key=lambda task: task.ready, default=None)
            ready = self._ready()
            if clock and first:
                ready = [worker for worker in ready if worker.due < max(first.ready, clock.now)]
            if first and not (clock and ready):
                break
            self._step(self._choose(ready))
        self._finished.remove(first)
        if clock:
            clock.now = max(clock.now, first.ready)
        return first

    def _choose(self, ready: list[_Worker]) -> _Worker:
        world = self.world
        if world.clock:
            soonest = min(worker.due for worker in ready)
            ready = [worker for worker in ready if worker.due == soonest]
        if len(ready) == 1:
            return ready[0]
        if not self.loader.in_order:
            world.nondeterminism.add("workers")
        world.worker_choices += 1
        if world.worker_choices > _MOST_CHOICES:
            return min(ready, key=lambda worker: worker.tasks[0].number)
        numbers = [worker.number for worker in ready]
        # Only the order in which batches are finished can show, and only without `in_order`.
        begun = [worker.number for worker in ready if worker.tasks[0].samples]
        distinct = numbers[:1] if self.loader.in_order else begun[:1] or numbers
        world.observer.choosing_worker(self.loader, numbers)
        return self._workers[world.chance.worker(numbers, distinct)]

    def _step(self, worker: _Worker) -> None:
        task = worker.tasks[0]
        worker.time = worker.due
        if worker.fetcher:
            self._run(worker, partial(worker.fetcher.step, task))
        elif not worker.error:
            worker.error = Unsupported("going on with a worker that has failed to start")
        if worker.error:
            task.outcome, task.result, worker.error = "error", worker.error, None
            self.world.observer.failed(self.loader, task)
        if task.outcome:
            task.ready, worker.has_run_out = worker.time, task.outcome == "end"
            self._finished.append(worker.tasks.popleft())

    def _prepare(self, worker: _Worker) -> None:
        if self._is_first_loop:
            worker.process.start()
        worker.fetcher = Fetcher(self.world, self.loader, worker.process)

    def _run(self, worker: _Worker, work: Callable[[], None]) -> None:
        """Does the work in the worker's process, and on the worker's own time."""
        world, clock = self.world, self.world.clock
        prints, now = world.prints, clock.now if clock else 0
        if clock:
            clock.now = worker.time
        try:
            with worker.process.running(), self._working(worker.number + 1):
                work()
        except Exception as error:
            worker.error = worker.process.reported(error)
        finally:
            if clock:
                worker.time, clock.now = clock.now, now
        if world.prints != prints:
            world.nondeterminism.add("worker_prints")
