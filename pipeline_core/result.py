"""What a run hands back: its output and outcome, and what was assumed and found on the way."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from pipeline_core.engine.errors import UNFINISHED

if TYPE_CHECKING:
    from pipeline_core.trace.timeline import Timeline
    from pipeline_core.trace.trace import Trace


@dataclass(frozen=True)
class Run:
    """What one run of a program did."""

    stdout: str
    outcome: str  # "ok", an exception's class, "unsupported", "hang", "limit" or "internal_error".
    line: int | None
    message: str
    schedule: str
    cause: str = ""  # The mistake behind an error, as a key of the text catalogue.
    depends_on: tuple[str, ...] = ()  # Why the framework may print something else.
    trace: Trace | None = None
    assumptions: tuple[Assumption, ...] = ()
    stand_ins: tuple[StandIn, ...] = ()
    missing_files: tuple[str, ...] = ()  # As the program spelled them.
    discarded: tuple[int, ...] = ()  # The lines that made a dataset and threw it away.
    findings: tuple[Finding, ...] = ()  # What its datasets did with their examples.
    crashed: bool = False  # Did a queue runner's thread fail?
    quote: str = ""  # An error's real text, with "…" for the parts that are not known.
    used_files: tuple[str, ...] = ()  # The given files that it opened, listed or asked about.
    # How many elements each dataset or queue gave the program in its longest pass, by its line.
    delivered: dict[int, int] = field(default_factory=dict)
    moved: bool = False  # Did any pipeline do any work?
    small: bool = False  # It ran a small model of the program's pipelines, on made-up examples.
    deliveries: tuple[Delivery, ...] = ()  # What the pipelines of a small run gave.
    # The simulated clock at the end. None if the program slept in a run without a clock.
    seconds: float | None = 0.0
    timeline: Timeline | None = None  # Of a timed run. Only a recorded one names its examples.
    framework: str = "TensorFlow"  # Or "PyTorch".

    @property
    def racy(self) -> bool:
        return bool(self.depends_on)

    @property
    def raised(self) -> bool:
        """Did it end with an exception, as it does in the framework?"""
        return self.finished and self.outcome not in ("ok", "hang")

    @property
    def finished(self) -> bool:
        """Did the simulation follow the program to where the framework ends it?"""
        return self.outcome not in UNFINISHED


@dataclass(frozen=True)
class Assumption:
    """Its sentence is `assumed.KEY` in the catalogue of text, whose blanks are the `facts`.

    If the user can change it, the fact `setting` is its name among the run's `values`, and the
    fact `value` is the one in use.
    """

    key: str
    facts: dict[str, str | int] = field(default_factory=dict)
    choices: tuple[str, ...] = ()  # The values that its setting can take, if they are few.


@dataclass(frozen=True)
class Delivery:
    """One element that a pipeline of a small run gave."""

    pipeline: str
    epoch: int  # From 1.
    columns: tuple[tuple[str, ...], ...]  # For each component, its chips in the batch's order.
    step: int  # In a recorded run, the step at which it has arrived.


@dataclass(frozen=True)
class StandIn:
    name: str
    text: str  # The expression in use: the caller's, or else the default.
    default: str
    whole: bool  # The default is a whole number.
    line: int = 0  # Where the name was first needed.


@dataclass(frozen=True)
class Finding:
    """
    kind      lines                         counts
    leak      cause, dataset, dataset       examples (that both datasets delivered)
    unpaired  zip, shuffle                  pairs (whose parts come from different positions)
    frozen    shuffle, cache                loops (that were given the stored order)
    tally     dataset                       loops, and for the fullest loop: source, delivered,
                                            never, repeated, ended (1 if it was read to its end)

    A tally lacks `source` and `never` if a source has no end.
    """

    kind: Literal["leak", "unpaired", "frozen", "tally"]
    lines: tuple[int, ...]
    counts: dict[str, int]
    cause: str = ""  # Of a leak.
