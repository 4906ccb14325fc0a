"""Who worked when in a timed run. Times are whole nanoseconds, so that ties are exact."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

SECOND, MILLISECOND = 10**9, 10**6

# The simulated time rests on a guess at what TensorFlow would tune, or on the number of cores.
Estimate = Literal["autotune", "cores"]


class StageName(NamedTuple):
    """What a cost is set on. A queue runner's `op` is "threads"."""

    op: str
    line: int
    number: int = 1  # Among those with this op on this line.

    def __str__(self) -> str:
        return f"{self.op}@{self.line}" + f".{self.number}" * (self.number > 1)


class Example(NamedTuple):
    label: str
    source: int  # Counts from 0, in the order in which the sources were first read.
    position: int


@dataclass(slots=True)
class Work:
    """A stage takes time over one element."""

    start: int
    end: int
    stage: StageName
    thread: int  # A queue runner's or a worker's, from 1. In tf.data any will do, so it is 0.
    examples: tuple[Example, ...] = ()


@dataclass(slots=True)
class Request:
    """The program asks for an element, and gets it."""

    asked: int
    ready: int  # It is before `asked` if the element had been waiting in a buffer.
    delivered: int
    line: int
    is_batch: bool
    is_first: bool  # Of its loop over the data.
    examples: tuple[Example, ...] = ()


class Sleep(NamedTuple):
    """The program's own thread takes time. After a request, that stands for a training step."""

    start: int
    end: int
    line: int
    requests: int  # How many elements the program had been given by then.


@dataclass
class Timeline:
    end: int = 0
    work: list[Work] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    sleeps: list[Sleep] = field(default_factory=list)
    printed: dict[int, int] = field(default_factory=dict)  # The output's length, by time.
    stages: dict[StageName, int] = field(default_factory=dict)  # Each with the cost set on it.
    has_workers: bool = False  # Its lanes are a DataLoader's processes, which count from 0.
    estimates: set[Estimate] = field(default_factory=set)

    @property
    def steps(self) -> list[Sleep]:
        return [sleep for sleep in self.sleeps if sleep.requests]

    @property
    def training(self) -> int:
        return sum(step.end - step.start for step in self.steps)

    @property
    def waiting(self) -> int:
        """How long the program waited for elements."""
        return sum(request.delivered - request.asked for request in self.requests)

    @property
    def waiting_between_steps(self) -> int:
        """The first element of a loop is waited for in any pipeline, so it does not count."""
        return sum(r.delivered - r.asked for r in self.requests if not r.is_first)
