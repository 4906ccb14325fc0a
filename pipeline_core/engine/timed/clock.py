"""The simulated clock, and the log from which a timeline is drawn."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Protocol

from pipeline_core.trace.timeline import Request, Sleep, StageName, Timeline, Work

if TYPE_CHECKING:
    from pipeline_core.engine.data.stage import Item
    from pipeline_core.engine.values import Element

    Subject = Item | Sequence[Element]  # A dataset's element, or those of a queue.

STEP = "step"  # The name of the cost of a training step.
_MOST_SUBJECTS = 4_000  # No picture shows more, and each keeps its arrays alive.


class ThreadPool:
    """Runs functions. A call waits for a free thread, even if all the others only sleep."""

    def __init__(self, size: int, is_default: bool = False) -> None:
        self.size, self.is_default = size, is_default
        self.free_at: list[int] = []  # For each thread that has been used.
        self._ends: list[int] = []  # A heap of the times at which calls end.

    def reserve(self, now: int, duration: int) -> int:
        """When the call starts."""
        free_at = self.free_at
        # Taking the thread that was busy last leaves the others to callers that are behind in time.
        if idle := [time for time in free_at if time <= now]:
            free_at.remove(max(idle))
        elif len(free_at) == self.size:
            free_at.remove(now := min(free_at))
        free_at.append(now + duration)
        heapq.heappush(self._ends, now + duration)
        return now

    def next_gap(self, now: int) -> int:
        """When a call that takes no time gets a thread. The real pool keeps no strict line."""
        while self._ends and self._ends[0] <= now:
            heapq.heappop(self._ends)
        is_full = len(self.free_at) == self.size and min(self.free_at) > now
        return self._ends[0] if is_full else now


@dataclass(slots=True)
class Call:
    """What a sleep inside the pipeline counts as."""

    stage: StageName
    pool: ThreadPool | None
    subject: Callable[[], Subject | None] = lambda: None  # What it is working on at the moment.
    thread: int = 0
    work: list[Work] = field(default_factory=list)


class Background(Protocol):
    def catch_up(self) -> None:
        """Do all the work that begins before the clock's time."""


class Clock:
    def __init__(self, costs: Mapping[str, int], cores: int) -> None:
        """`costs` are by a stage's name, by its op alone, or for `STEP`."""
        self.costs, self.cores = costs, cores
        self.now = 0
        self.call: Call | None = None
        self.default_pool = ThreadPool(cores, is_default=True)
        self.background: dict[object, Background] = {}
        # Closing an iterator waits for its running calls, which only what comes next can notice.
        self.closed_at = 0
        self.timeline = Timeline()
        self.subjects: list[tuple[Work | Request, Subject]] = []
        self._requests_open = 0
        self._prints: list[tuple[int, int, Callable[[], int]]] = []  # A heap, by time.
        self._print_numbers = count()

    @property
    def in_program(self) -> bool:
        """Whether the program's own code is running, and no pipeline's."""
        return not self._requests_open

    def cost_of(self, stage: StageName) -> int:
        cost = self.timeline.stages[stage] = self.costs.get(str(stage), self.costs.get(stage.op, 0))
        return cost

    def sleep(self, duration: int, line: int = 0) -> None:
        if not duration:
            return
        if self.call:
            self._work(self.call, duration)
            return
        start, self.now = self.now, self.now + duration
        self.timeline.sleeps.append(Sleep(start, self.now, line, len(self.timeline.requests)))
        if self.in_program:
            self._catch_up()

    def _work(self, call: Call, duration: int) -> None:
        start = call.pool.reserve(self.now, duration) if call.pool else self.now
        if start > self.now and call.pool and call.pool.is_default:
            self.timeline.estimates.add("cores")
        self.now = start + duration
        call.work.append(work := Work(start, self.now, call.stage, call.thread))
        self.timeline.work.append(work)
        self.note_subject(work, call.subject())

    def note_subject(self, entry: Work | Request, subject: Subject | None) -> None:
        if subject is not None and len(self.subjects) < _MOST_SUBJECTS:
            self.subjects.append((entry, subject))

    def wait_for_closed_iterators(self) -> None:
        self.now = max(self.now, self.closed_at)

    @contextmanager
    def request(self) -> Iterator[None]:
        """The program waits while its pipeline works."""
        self._requests_open += 1
        try:
            yield
        finally:
            self._requests_open -= 1
        if self.in_program:
            self._catch_up()

    def deliver(self, request: Request, subject: Subject | None) -> None:
        """The program gets an element, and takes a step if that has been given a cost."""
        self.timeline.requests.append(request)
        self.note_subject(request, subject)
        self.sleep(self.costs.get(STEP, 0), request.line)

    def _catch_up(self) -> None:
        self._requests_open += 1
        try:
            for threads in list(self.background.values()):
                threads.catch_up()
        finally:
            self._requests_open -= 1
        self._print_until(self.now)

    def print(self, write: Callable[[], int]) -> None:
        """A thread that is ahead prints when its time comes. `write` gives the output's length."""
        heapq.heappush(self._prints, (self.now, next(self._print_numbers), write))
        if self.in_program:
            self._print_until(self.now)

    def _print_until(self, time: float) -> None:
        while self._prints and self._prints[0][0] <= time:
            at, _, write = heapq.heappop(self._prints)
            self.timeline.printed[min(at, self.now)] = write()

    def stop(self) -> None:
        """The program has ended. The calls that are still running finish, in no time."""
        self.timeline.end = self.now
        self._print_until(float("inf"))
