"""What else could a program print?"""

import time
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from pipeline_core.progress import Progress, silent
from pipeline_core.search.schedules import UNFINISHED, Search
from pipeline_core.simulation import Program, run

MAX_OUTCOMES = 5_000
_MAX_CHARACTERS = 20_000_000
_SECONDS_IF_CERTAIN = 1.0  # For a program whose structure already shows it to have one output.


class Outcome(NamedTuple):
    stdout: str
    outcome: str
    schedule: str


@dataclass(frozen=True)
class Outcomes:
    outputs: list[Outcome]
    gaps: tuple[str, ...]  # Why there may be more: keys of the catalogue's [gap].

    @property
    def complete(self) -> bool:
        return not self.gaps


def outcomes(program: Program, seconds: float, progress: Progress = silent) -> Outcomes:
    search = Search(program, seconds, progress)
    seen: dict[tuple[str, str], Outcome] = {}
    certain, characters = True, 0
    for result, _ in search:
        if (key := (result.stdout, result.outcome)) not in seen:
            seen[key] = Outcome(*key, result.schedule)
            characters += len(result.stdout) + len(result.schedule)
        certain &= not result.racy and len(seen) == 1
        search.seconds = min(seconds, _SECONDS_IF_CERTAIN) if certain else seconds
        if len(seen) == MAX_OUTCOMES or characters > _MAX_CHARACTERS:
            search.gaps.add("budget")
            break
    gaps = search.gaps - {"budget"} if certain else search.gaps
    return Outcomes(list(seen.values()), tuple(sorted(gaps)))


@dataclass(frozen=True)
class Sample:
    runs: int
    counts: dict[Outcome, int]  # Each with the schedule of its first run.


def sample(
    program: Program, scheduler: str, runs: int, seconds: float, progress: Progress = silent
) -> Sample:
    """What schedule seeds 0, 1, 2... give. TensorFlow's own frequencies differ."""
    first: dict[tuple[str, str], Outcome] = {}
    counts, deadline = Counter[Outcome](), time.monotonic() + seconds
    for seed in range(runs):
        if seed % 20 == 0:
            progress(seed / runs)
        result = run(program.source, schedule_seed=seed, scheduler=scheduler, **program.inputs)
        key = result.stdout, result.outcome
        counts[first.setdefault(key, Outcome(*key, result.schedule))] += 1
        if time.monotonic() > deadline:
            break
    return Sample(counts.total(), dict(counts.most_common()))


def joined(found: Outcomes, sampled: Sample) -> Outcomes:
    """The outputs of both, the most frequent first. A search that was cut short may lack some."""
    first: dict[tuple[str, str], Outcome] = {}
    for outcome in (*sampled.counts, *found.outputs):
        first.setdefault(outcome[:2], outcome)
    gaps = {*found.gaps} | {outcome for _, outcome in first} & UNFINISHED
    return Outcomes(list(first.values()), tuple(sorted(gaps)))
