"""What a step can be about. An event's `kind` is the key of its sentence in the text catalogue.

These are the events that the picture reads. A dataset stage declares further ones in its own file.
"""

from typing import Literal, NamedTuple, dataclass_transform

# A token sits in a place, which has a name, or inside another token, which has a number.
Holder = str | int


@dataclass_transform(kw_only_default=True)
class Event:
    """mypy checks a subclass's fields as a dataclass's. Real dataclasses would slow the start."""

    kind: str

    def __init__(self, **facts: object) -> None:
        self.__dict__ = facts

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


# The program.


class Notice(Event):
    kind: Literal["start", "stopped", "timed_out", "hung", "hung_unstarted"]


class Error(Event):
    kind: Literal["raised", "revealed", "limit", "unsupported", "internal_error"]
    error: str  # The name of the exception's class, or else the outcome.


# Threads and queues.


class Started(Event):
    kind: Literal["started"]
    count: int


class Finished(Event):
    kind: Literal["epochs_done", "retired"]


class Crashed(Event):
    kind: Literal["crashed", "crashed_alone"]
    error: str


class RecordRead(Event):
    kind: Literal["read"]
    file: str


class QueueEvent(Event):
    queue: str  # The name of its place.


class QueueNotice(QueueEvent):
    kind: Literal["full", "opened_file", "closed", "closed_by_program", "cancelled"]


EnqueuedKind = Literal[
    "enqueued",
    "enqueued_by_program",
    "enqueued_constant",
    "enqueued_many",
    "parsed",
    "produced",
    "produced_shuffled",
    "resumed",
]


class Enqueued(QueueEvent):
    kind: EnqueuedKind
    count: int
    epoch: int
    rest: int  # How many more of the same request found no room.


class Asked(QueueEvent):
    kind: Literal["asked", "asked_empty"]
    count: int
    batch: int  # The token that the examples will go into.


class Blocked(QueueEvent):
    kind: Literal["empty", "below_minimum"]
    floor: int


DequeuedKind = Literal[
    "filled", "filled_random", "took", "took_random", "received", "received_random"
]


class Dequeued(QueueEvent):
    kind: DequeuedKind
    pool: int  # How many examples the queue held.
    batch: int | None


class FellShort(QueueEvent):
    kind: Literal["smaller", "short", "exhausted"]
    count: int
    size: int


class BatchDone(Event):
    kind: Literal["delivered", "padded", "remainder"]
    batch: int
    count: int
    arrays: int


# Datasets.


class LoopBegan(Event):
    kind: Literal["opened", "reopened", "opened_unnamed", "reopened_unnamed"]
    name: str
    count: int
    line: int
    cached: bool


class Output(Event):
    kind: Literal["arrived", "leaked", "ended", "out_of_range"]


class Buffered(Event):
    kind: Literal["buffered"]
    size: int


class Repeated(Event):
    kind: Literal["repeated", "repeated_fused"]
    count: int


class CutOff(Event):
    kind: Literal["cut_off", "cut_off_buffer"]
    count: int


class Departure(Event):
    """How an element set out. Its words open the sentence of the step in which it lands."""


class Pick(Departure):
    """The element was one of several that could have gone."""

    pool: int


LeakCause = Literal["ranges", "repeat", "reshuffle", "unseeded", "shuffles"]
# "lock" is a reader's; "stop" is a coordinator's request; "start" marks a thread that never began.
WaitReason = Literal["data", "room", "name", "lock", "join", "stop", "start"]


class Wait(NamedTuple):
    """What one thread waits for in a hang. Threads and queues go by the names of their places."""

    thread: str  # The program's own thread is "main".
    reason: WaitReason
    line: int  # Where the operation, or for "start" the queue runner, was built.
    queue: str = ""
    queue_line: int = 0
    on: tuple[str, ...] = ()  # The threads that could end the wait, started or not.


class Fault(NamedTuple):
    """The first error in a background thread."""

    thread: str
    error: str  # The name of its class.
    text: str
    cause: str  # The key of its explanation in the text catalogue.
    phrase: str  # The part of TensorFlow's own message that is quoted.
    line: int  # Where the operation that failed was built.
