"""Sorts a Timeline's work into lanes, and measures each stage."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from pipeline_core.trace.timeline import SECOND, StageName, Timeline, Work

T = TypeVar("T")


class Stage(NamedTuple):
    name: StageName
    lanes: list[list[Work]]  # One for each thread that it ever uses at once.

    @property
    def time_per_thread(self) -> float:
        """How long all its work would take if its threads never waited."""
        return sum(work.end - work.start for lane in self.lanes for work in lane) / len(self.lanes)


def packed(entries: Iterable[T], interval: Callable[[T], tuple[int, int]]) -> list[list[T]]:
    """Each goes into the first lane that is free when it begins."""
    lanes: list[list[T]] = []
    for entry in sorted(entries, key=lambda entry: interval(entry)[0]):
        start = interval(entry)[0]
        if (free := next((e for e in lanes if interval(e[-1])[1] <= start), None)) is None:
            lanes.append(free := [])
        free.append(entry)
    return lanes


def stages(timeline: Timeline, until: int | None = None) -> list[Stage]:
    """In the order in which they first work."""
    by_stage: dict[StageName, list[Work]] = defaultdict(list)
    for work in _joined(timeline.work):
        if work.start < (timeline.end if until is None else until):
            by_stage[work.stage].append(work)
    return [Stage(name, _lanes(work)) for name, work in by_stage.items()]


def _lanes(work: list[Work]) -> list[list[Work]]:
    if not work[0].thread:
        return packed(work, lambda each: (each.start, each.end))
    threads = range(1, max(each.thread for each in work) + 1)
    return [[each for each in work if each.thread == thread] for thread in threads]


def _joined(log: list[Work]) -> list[Work]:
    """Several sleeps in a row over one element are one piece of work."""
    found: list[Work] = []
    for work in log:
        last = found[-1] if found else None
        if last and work.examples and last == replace(work, start=last.start, end=work.start):
            found[-1] = replace(last, end=work.end)
        else:
            found.append(work)
    return found


def per_second(count: float, nanoseconds: float) -> float:
    return count * SECOND / nanoseconds
