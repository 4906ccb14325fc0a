"""What the rules are given, and what they hand back."""

import ast
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from pipeline_core.checking.remark import Remark
from pipeline_core.checking.source import Edit, Source, argument
from pipeline_core.reading.counts import count
from pipeline_core.reading.structure import AssumedNumber, Pipeline, Read, Reading, StageCall

CUTS = ("take", "skip", "shard")
# Each of these gives one element for each that it gets, in the same order.
ONE_FOR_ONE = ("map", "cache", "prefetch", "enumerate", "with_options", "scan")

Mend = Callable[[], list[Edit]]  # It raises NoFix if it does not apply.


class Suspicion(NamedTuple):
    remark: Remark
    is_certain: bool  # Otherwise it depends on the author's intent, or on what is not in the code.
    mends: Sequence[Mend] = ()  # The best comes first.


class Program:
    def __init__(self, text: str, reading: Reading) -> None:
        self.source, self.reading = Source(text, reading.outline), reading

    @cached_property
    def _walks(self) -> dict[StageCall, set[StageCall]]:
        return {pipeline.stage: set(pipeline.stage.walk()) for pipeline in self.reading.pipelines}

    @cached_property
    def stages(self) -> list[StageCall]:
        """Those that belong to some pipeline."""
        used = set[StageCall]().union(*self._walks.values())
        return [stage for stage in self.reading.stages if stage in used]

    def named(self, *ops: str) -> list[StageCall]:
        return [stage for stage in self.stages if stage.op in ops]

    def pipelines(self, stage: StageCall) -> list[Pipeline]:
        """Those that go through the stage."""
        return [p for p in self.reading.pipelines if stage in self._walks[p.stage]]

    def names(self, *stages: StageCall) -> tuple[str, ...]:
        """For each stage, the pipeline that shows it best."""
        best = (next(iter(self.pipelines(stage)), None) for stage in stages)
        return tuple(dict.fromkeys(pipeline.name for pipeline in best if pipeline))

    def reads(self, stage: StageCall) -> list[Read]:
        """Those that go through the stage, in the program's order."""
        return [read for read in self.reading.reads if stage in read.stage.walk()]

    def consumers(self, stage: StageCall) -> list[StageCall]:
        return [other for other in self.stages if stage in other.inputs]

    def twins(self, stage: StageCall) -> list[StageCall]:
        """The stages that its call builds, itself included. A change to the call changes all."""
        return [s for s in self.stages if s.node is stage.node and s.op == stage.op]

    def in_graph(self, stage: StageCall) -> bool:
        return any(read.in_graph for read in self.reads(stage))

    def seed(self, stage: StageCall) -> Hashable:
        """It is equal for stages that draw the same numbers, and None for an unseeded one."""
        if (own := stage.arguments.get("seed")) is not None:
            return "own", symbol(own)
        earlier = [seed for seed in self.reading.global_seeds if seed.number < stage.number]
        if not earlier or not obeys_global_seed(stage):
            return None
        since = range(earlier[-1].number, stage.number)
        draws = sum(s.op == "shuffle" and s.number in since for s in self.reading.stages)
        return ast.unparse(earlier[-1].node), draws

    def is_guessed(self, stage: StageCall) -> bool:
        """Is it only assumed that the stage shuffles as it does here?"""
        call = stage.node
        if call and any(keyword.arg is None for keyword in call.keywords):
            return True
        flags = (a.facts["line"] for a in self.reading.assumptions if a.key == "flag")
        return stage.line in flags

    def may_get_seed(self, stage: StageCall) -> bool:
        """Its seed is None here, but a caller that is not in the code may give one."""
        given = argument(stage.node, "seed", None if stage.implied_by else 1)
        is_open = given is not None and not isinstance(given, ast.Constant)
        return is_open and stage.arguments.get("seed") is None and self.calls_the_uncalled

    @property
    def calls_the_uncalled(self) -> bool:
        return any(assumption.key == "called" for assumption in self.reading.assumptions)


def obeys_global_seed(stage: StageCall) -> bool:
    """Keras's loaders draw their seed with NumPy."""
    return "_dataset_from_" not in stage.implied_by


def symbol(number: int | None) -> Hashable:
    """Two assumed numbers are known to be equal only if they rest on the same assumptions."""
    if isinstance(number, AssumedNumber):
        return int(number), frozenset(a.facts.get("setting") for a in number.assumptions)
    return number


def is_assumed(*numbers: object) -> bool:
    return any(isinstance(number, AssumedNumber) for number in numbers)


def known_count(stage: StageCall) -> float | None:
    """How many elements it gives, if that rests on no assumption."""
    sizes = (v for s in stage.walk() for k, v in s.arguments.items() if k not in _ORDER_ONLY)
    return None if is_assumed(*sizes) else count(stage)


_ORDER_ONLY = ("seed", "buffer_size")


def shuffles(stage: StageCall) -> bool:
    if stage.op != "shuffle":
        return False
    size = stage.arguments["buffer_size"]
    return (size != 1 or is_assumed(size)) and known_count(stage.inputs[0]) != 1


def reshuffles(stage: StageCall) -> bool:
    return shuffles(stage) and bool(stage.arguments["reshuffle_each_iteration"])


def below(stage: StageCall, end: StageCall) -> list[StageCall]:
    """The stages after `stage`, as far as `end`."""
    return [other for other in end.walk() if other is not stage and stage in other.walk()]


def has(stages: Iterable[StageCall], *ops: str) -> bool:
    return any(stage.op in ops for stage in stages)


def words(*names: str) -> set[str]:
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", " ".join(names))}


def called(stage: StageCall) -> str:
    """The name by which the program called it."""
    return stage.implied_by or stage.op
