"""The part of a run's state that dataset stages work with. `World` adds threads and queues."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pipeline_core.engine.chance import Chance
from pipeline_core.engine.data.streams import Streams
from pipeline_core.engine.errors import Limit
from pipeline_core.engine.files import Files
from pipeline_core.engine.graph import Op
from pipeline_core.engine.limits import MAX_TICKS
from pipeline_core.engine.values import Element

if TYPE_CHECKING:
    from pipeline_core.engine.data.observer import DatasetObserver
    from pipeline_core.engine.data.stage import IterationLog, Memories
    from pipeline_core.engine.timed.clock import Clock
    from pipeline_core.trace.places import Caption


@dataclass(eq=False)
class Environment:
    chance: Chance
    observer: DatasetObserver
    files: Files = field(default_factory=Files)
    memory: Memories = field(default_factory=dict)  # What eager datasets keep between loops.
    ticks: int = 0  # The pipeline's work so far, which the manual calls its moves.
    calls: int = 0  # How often a function has made a dataset.
    prints: int = 0  # How often the program has printed.
    nondeterminism: set[str] = field(default_factory=set)  # Why the output may vary.
    names: dict[int, str] = field(default_factory=dict)  # The program's variables, by site.
    captions: dict[int, Caption] = field(default_factory=dict)  # For the picture, by site.
    draws_inner: bool = False  # Whether a recording shows the datasets that a stage opens.
    iterations: list[IterationLog] = field(default_factory=list)
    shares_generator: bool = False  # Two passes of from_generator drew on one iterator.
    streams: Streams | None = None  # Those of the stage's function that is running.
    clock: Clock | None = None  # Only a timed run has one.

    def spend(self, moves: int = 1) -> None:
        self.ticks += moves
        if self.ticks > MAX_TICKS:
            raise Limit(f"the pipeline made more than {MAX_TICKS:,} moves")

    def pick(self, n: int, reason: str = "picks") -> int:
        """A choice among `n` elements that no seed fixes, such as an unseeded shuffle's."""
        if n > 1:
            self.nondeterminism.add(reason)
        return self.chance.pick(n)

    def weighted_pick(self, weights: Sequence[float]) -> int:
        if len(weights) == 1:
            return 0
        self.nondeterminism.add("picks")
        return self.chance.weighted_pick(weights)

    def prefetcher_goes_first(self) -> bool:
        """Whether a prefetching thread runs before its consumer, which no certain output shows."""
        raise NotImplementedError

    def perform(self, op: Op, args: Element) -> Element:
        """Run an operation that never waits, inside a function that was given to a stage."""
        raise NotImplementedError
