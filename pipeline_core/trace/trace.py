"""The Trace: the only contract between running and showing. It holds no prose and no pixels."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pipeline_core.engine.waits import Fault, Wait

# A token sits in a place (named by a string) or inside another token: a batch or a file.
Holder = str | int
Facts = dict[str, str | int | tuple[int, ...]]  # A tuple lists tokens.

TokenKind = Literal["example", "batch", "file", "name", "end"]
PlaceKind = Literal[
    "source",
    "constant",
    "files",
    "thread",
    "queue",
    "buffer",
    "tray",
    "cache",
    "stage",
    "output",
    "bin",
]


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
    epoch: int = 0  # Which pass over its source, within one traversal.
    cut: bool = False  # Sliced from a constant by enqueue_many.
    zipped: bool = False  # Each of its origins is that of one branch of a zip.
    piece: bool = False  # One of several that were made out of one example.
    window: bool = False  # A batch that stands for a dataset.
    slots: int = 0  # Of a batch or a file.
    label: str = ""  # A file's name, or the error that ended the data.


@dataclass
class Place:
    kind: PlaceKind
    panel: str  # Places that share a panel share a heading, like the threads of one runner.
    # `spec` gives the dtype and shape of what leaves it, one component a line.
    facts: Facts = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)


class Move(NamedTuple):
    token: int
    to: Holder | None  # None: it turned into another token.
    start: Holder | None = None  # For a new token, what it came out of.
    front: bool = False  # Put back at the front of a queue.


class State(NamedTuple):
    name: str
    number: int = 0


@dataclass
class Step:
    kind: str
    line: int
    facts: Facts = field(default_factory=dict)
    actor: str | None = None  # The place that acts.
    moves: list[Move] = field(default_factory=list)
    states: dict[Holder, State] = field(default_factory=dict)  # Only those that change.
    printed: int = 0  # The length of the program's output so far.
    waits: tuple[Wait, ...] = ()  # In the last step of a hang.
    fault: Fault | None = None  # In the last step, if a queue runner's thread failed.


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
    truncated: bool = False
    choices: dict[int, Choice] = field(default_factory=dict)  # The last before each next step.
