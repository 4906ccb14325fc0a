"""Where tokens sit or pass. Each stage of the engine describes itself as one of these."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, NamedTuple

PlaceKind = Literal[
    "source",  # Elements that are read one by one.
    "constant",  # An input that a thread evaluates again and again.
    "files",
    "thread",
    "queue",
    "buffer",  # Holds elements that leave in another order than they came.
    "tray",  # Holds the parts of one element, while it is put together or taken apart.
    "cache",
    "stage",  # Holds nothing.
    "output",
    "bin",  # Holds what is never delivered.
]
ThreadRole = Literal["producer", "reader", "worker", "prefetch", "process"]
# A source may be a worker's copy of a dataset, and an output that of a DataLoader.
LoaderRole = Literal["copy", "sampler", "loader"]
BinRole = Literal["rejected", "twice", "never"]
Role = Literal["", "inputs", "slot", "calls"] | ThreadRole | LoaderRole | BinRole
Storage = Literal["", "fifo", "padding", "shuffle", "names", "producer", "sliding", "order"]
ENDLESS, UNTOLD = -1, -2  # The total of a source that has no end, or whose end was not reached.


class Caption(NamedTuple):
    """What a place says of itself when it stands for a part of a larger, real pipeline."""

    op: str = ""  # Replaces its title.
    real: str = ""  # The real size, such as "10,000", where the drawn one is smaller.
    spec: str | None = None  # Replaces its lines of dtype and shape. "" shows none.


@dataclass
class Place:
    kind: PlaceKind
    op: str = ""  # The call that built it, such as `shuffle(4)`.
    _: KW_ONLY
    inputs: list[str] = field(default_factory=list)
    panel: str = ""  # Places that share a panel share a heading, like the threads of one runner.
    parent: str | None = None  # A slot's is its stage, and an inner dataset's is its slot.
    name: str = ""  # The program's variable for it.
    line: int | None = None  # Where the dataset was built, for the output of a dataset.
    spec: str = ""  # The dtype and shape of what leaves it, one component on each line.
    real: str = ""  # Its size in the real pipeline, if it is drawn smaller.
    role: Role = ""
    storage: Storage = ""
    capacity: int | None = None  # A negative one is unbounded.
    min_after_dequeue: int | None = None
    total: int = 0  # The elements of a source or a constant, or ENDLESS or UNTOLD.
    block_length: int = 1  # How many elements a slot gives in one turn.
    many: bool = False  # A constant is cut into several examples.
    number: int = 0  # A thread's or a slot's, from 1. A worker process's, from 0.
    batches: bool = False  # Batches are put together in it.
    taker: Literal["main", "runner"] = "main"  # Which thread takes from an output.
    beside: str = ""  # The place that a bin belongs to.
