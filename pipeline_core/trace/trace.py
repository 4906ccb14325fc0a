"""The Trace: the only contract between running and showing. It holds no narration or pixels."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pipeline_core.trace.events import Departure, Event, Fault, Holder, LeakCause, Wait
from pipeline_core.trace.places import Place

TokenKind = Literal["example", "batch", "file", "name", "end"]


class Origin(NamedTuple):
    """Item `position` of the `total` in one source. A file's name has no position."""

    source: str
    position: int | None
    total: int


@dataclass(frozen=True)
class Part:
    """One component of an example, as rows of cell texts."""

    rows: tuple[tuple[str, ...], ...]
    scalar: bool = False
    padding: frozenset[tuple[int, int]] = frozenset()  # The cells that padding added.


@dataclass(frozen=True)
class Token:
    kind: TokenKind
    parts: tuple[Part, ...] = ()
    origins: tuple[Origin, ...] = ()
    epoch: int = 0  # Which pass over its source, within one loop.
    cut: bool = False  # It was sliced from a constant.
    zipped: bool = False  # Each of its origins is that of one branch of a zip.
    piece: bool = False  # It is one of several that were made out of one example.
    window: bool = False  # It is a batch that stands for a dataset.
    slots: int = 0  # Of a batch or a file.
    label: str = ""  # A file's name, or the error that ended the data.


class Move(NamedTuple):
    token: int
    to: Holder | None  # None means that it turned into another token.
    start: Holder | None = None  # For a new token, what it came out of.
    front: bool = False  # It is put back at the front of a queue.


class State(NamedTuple):
    """What a place or a token is doing, such as "closed". "pass" and "turn" count from 1."""

    name: str
    number: int = 0


@dataclass
class Step:
    event: Event
    line: int
    actor: str | None = None  # The place that acts. None is the program.
    tokens: tuple[int, ...] = ()  # Those that the step is about.
    departure: Departure | None = None  # How they set out, if they came down a dataset's stages.
    departed_as: tuple[int, ...] = ()  # What they were then, if a stage has changed them.
    leaked: tuple[int, ...] = ()  # Those that are now in both parts of a split.
    leak_cause: LeakCause | None = None
    moves: list[Move] = field(default_factory=list)
    states: dict[Holder, State] = field(default_factory=dict)  # Only those that change.
    printed: int = 0  # The length of the program's output so far.
    waits: tuple[Wait, ...] = ()  # In the last step of a hang.
    fault: Fault | None = None  # In the last step.

    @property
    def kind(self) -> str:
        return self.event.kind


class Choice(NamedTuple):
    """A question to Chance."""

    position: int  # In the schedule.
    kind: Literal["thread", "pick"]
    options: dict[int, Holder]  # For each answer, a token, a thread's place, or "main".


@dataclass
class Trace:
    places: dict[str, Place] = field(default_factory=dict)
    tokens: list[Token] = field(default_factory=list)  # A token's id is its index.
    steps: list[Step] = field(default_factory=list)  # Step 0 is the state before anything moves.
    truncated: bool = False  # The run was too large to show, so only its first steps are kept.
    # For the source of an inner dataset, the origin of the element that it was made from.
    opened_by: dict[str, Origin] = field(default_factory=dict)
    # The key n has the last choice that was made between steps n and n + 1.
    choices: dict[int, Choice] = field(default_factory=dict)
