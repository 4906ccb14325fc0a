"""Which examples did both parts of a split deliver, and what made that possible?

Datasets overlap for many good reasons, so a leak needs a sign that a split was meant, and a cause.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from math import inf
from typing import NamedTuple

from pipeline_core.engine.data.splits import kept_positions, main_line
from pipeline_core.engine.data.stage import ExampleId, IterationLog, Stage
from pipeline_core.engine.stages.batch import Batch
from pipeline_core.engine.stages.interleave import Interleave
from pipeline_core.engine.stages.repeat import Repeat
from pipeline_core.engine.stages.shuffle import Shuffle
from pipeline_core.engine.stages.take_skip_shard import Shard, Skip, Take
from pipeline_core.engine.stages.window import Window
from pipeline_core.trace.events import LeakCause

_MOST_DATASETS = 100
_ROLES = ("train|training", "val|valid|validation|dev|eval", "test|testing")


class Leak(NamedTuple):
    cause: LeakCause
    stage: Stage  # The one that is to blame.
    parts: tuple[list[IterationLog], list[IterationLog]]
    examples: set[ExampleId]


def leaks(logs: Sequence[IterationLog], names: Mapping[int, str]) -> Iterator[Leak]:
    """`names` are the program's variables, by the number of what they hold."""
    groups: dict[Hashable, list[IterationLog]] = defaultdict(list)
    for log in logs:
        if log.delivered and (key := _key(log.dataset)):
            groups[key].append(log)
    parts = list(groups.values())[:_MOST_DATASETS]
    seen = [{example for log in part for example in log.delivered} for part in parts]
    splits = {
        (i, j): split
        for i, j in combinations(range(len(parts)), 2)
        if (split := _Split(parts[i], parts[j])).meant(names)
    }
    # Two parts that each have a sound counterpart belong to two splits, as in repeated trials.
    sound = {k for (i, j) in splits if seen[i].isdisjoint(seen[j]) for k in (i, j)}
    for (i, j), split in splits.items():
        paired = split.adjoins_in_one_order or not {i, j} <= sound
        if paired and (both := seen[i] & seen[j]) and (found := split.cause()):
            yield Leak(*found, (parts[i], parts[j]), both)


def _key(dataset: Stage) -> Hashable:
    """The same for a part that a loop cuts again and again from one order. None without a cut."""
    line = main_line(dataset)
    cuts = {i: stage for i, stage in enumerate(line) if isinstance(stage, Take | Skip | Shard)}
    if not cuts:
        return None
    orders = [stage.site for stage in line[: max(cuts)] if isinstance(stage, Shuffle)]
    sizes = [(type(cut), kept_positions([cut])) for cut in cuts.values()]
    return line[0].site, *orders, *sizes, *(stage.site.line for stage in line)


def _before_cut(branch: list[Stage]) -> list[Stage]:
    cuts = (i for i, stage in enumerate(branch) if isinstance(stage, Take | Skip | Shard))
    return branch[: next(cuts, 0)]


def _role(branch: list[Stage], names: Mapping[int, str]) -> str | None:
    words = re.findall("[A-Z]?[a-z]+", " ".join(names.get(s.site.number, "") for s in branch))
    roles = [role for role in _ROLES if any(re.fullmatch(role, word, re.I) for word in words)]
    return roles[0] if len(roles) == 1 else None


class _Split:
    """Two datasets, as the stages that they share and a branch for each."""

    def __init__(self, a: list[IterationLog], b: list[IterationLog]) -> None:
        self.logs = [*a, *b]
        lines = main_line(a[0].dataset), main_line(b[0].dataset)
        self.shared = [x for x, y in zip(*lines, strict=False) if x.site == y.site]
        self.repeats = [s for s in self.shared if isinstance(s, Repeat) and s.count != 1]
        self.branches = [line[len(self.shared) :] for line in lines]
        # For each branch, the shuffles that it goes through alone before it is cut.
        self.own = [[s for s in _before_cut(b) if isinstance(s, Shuffle)] for b in self.branches]
        kept = [
            kept_positions([stage for stage in branch if stage not in own])
            for branch, own in zip(self.branches, self.own, strict=True)
        ]
        first, second = sorted(kept, key=lambda part: part[:2])
        self.stop, self.gap = second.stop, second.start - first.stop
        self.all_cut = kept_positions([]) not in kept
        self.length, self.shards = first.stop - first.start, bool(first.shard or second.shard)
        if first.shard and second.shard and first[:2] == second[:2]:
            apart = first.shard[0] == second.shard[0] and first.shard != second.shard
            self.gap = 0 if apart else inf

    @property
    def adjoins_in_one_order(self) -> bool:
        """A few elements far from the other part are only a look at the data, not a split."""
        shuffled = any(isinstance(stage, Shuffle) for stage in self.shared) and not any(self.own)
        return shuffled and 0 <= self.gap < self.length

    def meant(self, names: Mapping[int, str]) -> bool:
        if not (self.shared and self.all_cut):
            return False
        if self.gap == 0 or self.adjoins_in_one_order:
            return True
        a, b = (_role(branch, names) for branch in self.branches)
        return bool(a and b and a != b) and not self.shards

    def cause(self) -> tuple[LeakCause, Stage] | None:
        if self.gap < 0:
            return "ranges", self.branches[1][0]
        # Workers that read shards of several epochs are meant to meet the same examples.
        repeats = self.repeats
        if repeats and self.shards:
            return None
        if reached := [repeat for repeat in repeats if self._reads_second_pass(repeat)]:
            return "repeat", reached[-1]
        return self._other_order() or (("repeat", repeats[-1]) if repeats else None)

    def _reads_second_pass(self, repeat: Repeat) -> bool:
        reach = self.stop
        for stage in self.shared[: self.shared.index(repeat) : -1]:
            if isinstance(stage, Batch):
                reach *= stage.batch_size
            elif isinstance(stage, Shuffle):
                reach += stage.buffer_size - 1
            elif isinstance(stage, Take) and stage.count >= 0:
                reach = min(reach, stage.count)
        return reach == inf or 0 <= repeat.input.cardinality() < reach

    def _other_order(self) -> tuple[LeakCause, Stage] | None:
        """Unless a stage can copy examples, an overlap proves that the parts cut two orders."""
        a, b = ([(s.buffer_size, s.seeds or s.site) for s in own] for own in self.own)
        if a != b:
            return "shuffles", (self.own[0] or self.own[1])[-1]
        eager = self.logs[0].eager
        proven = not (self.repeats or any(isinstance(s, Window | Interleave) for s in self.shared))
        replayed = {cache for log in self.logs for cache in log.replayed}
        for stage in reversed([*self.shared, *self.own[0], *self.own[1]]):
            if stage.site.number in replayed and not proven:
                break
            if isinstance(stage, Shuffle) and stage.buffer_size != 1:
                # Each iterator of a graph begins a seeded series of orders afresh.
                if stage.reshuffle_each_iteration and (proven or eager or not stage.seeds):
                    return "reshuffle", stage
                if not (eager or stage.seeds):
                    return "unseeded", stage
        return None
