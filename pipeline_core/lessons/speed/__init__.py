"""Why the GPU waits: a pipeline whose reading, `map` and training step each take time.

This file has the lesson's settings, and the others are:

    program    the program for each choice of settings
    timing     runs those settings for their time alone
    sample     the pace of data of real size, from its first batches
    figures    the time of the epochs, from a whole run or from a sample
    verdict    the bottleneck, and the smallest change that removes it
"""

from pipeline_core.lessons.lesson import Comparison, Control, Lesson
from pipeline_core.lessons.settings import Cost, Flag, Number, OneOf, Values, chance
from pipeline_core.lessons.speed.program import (
    MOST_CAPACITY,
    MOST_CORES,
    MOST_PREFETCH,
    MOST_THREADS,
    is_sampled,
    program,
    uses_queues,
)

_MOST_MILLISECONDS = 60_000
_DATA_ONLY = ("num_parallel_calls", "deterministic", "readers", "prefetch", "cache", "buffer_size")


def unused(values: Values) -> list[str]:
    if uses_queues(values):
        races, own = values["num_threads"] > 1, [*_DATA_ONLY, "apply_default_optimizations"]
    else:
        is_parallel = (values["num_parallel_calls"] or 1) > 1
        races, own = is_parallel and not values["deterministic"], ["num_threads", "capacity"]
        own += ["deterministic"] * (not is_parallel) + ["readers"] * (not values["read_ms"])
    own += ["example_kb"] * (not is_sampled(values))
    return own + ["scheduler", "schedule_seed"] * (not races)


def _threads(values: Values) -> list[int]:
    return [1, 2, 4, 8, 16] if is_sampled(values) else [1, 2, 4, 8]


_TWO_THREADS = {"map_ms": 200, "train_ms": 200, "num_parallel_calls": 2, "prefetch": 1}

LESSON = Lesson(
    "speed",
    (
        OneOf("api", "data", ("data", "queues")),
        Number("n", 16, 1, 10**9),
        Number("batch_size", 4, 1, 512),
        Number("epochs", 1, 1, 3),
        Cost("read_ms", 0, 0, _MOST_MILLISECONDS),
        Cost("map_ms", 100, 0, _MOST_MILLISECONDS),
        Cost("train_ms", 400, 0.1, _MOST_MILLISECONDS),
        Number("slowdown", 1, 1, 50),
        Number("num_parallel_calls", None, 1, MOST_THREADS, optional=True),
        Flag("deterministic", True),
        Number("readers", 1, 1, MOST_THREADS),
        Number("prefetch", None, 1, MOST_PREFETCH, optional=True),
        Flag("cache", False),
        Number("buffer_size", None, 1, 10**9, optional=True),
        Number("num_threads", 1, 1, MOST_THREADS),
        Number("capacity", 4, 1, MOST_CAPACITY),
        Number("cores", 8, 1, MOST_CORES),
        Flag("apply_default_optimizations", False),
        Number("example_kb", 150, 1, 10**6),
        *chance(),
    ),
    program,
    unused,
    {
        "serial": {},
        "prefetch": {"prefetch": 1},
        "threads": _TWO_THREADS,
        "slow_example": {"train_ms": 200, "slowdown": 6, "num_parallel_calls": 4, "prefetch": 1},
        "queue_runners": {"api": "queues", "map_ms": 200, "train_ms": 200, "num_threads": 2},
        "million": {"n": 10**6, "batch_size": 64, "read_ms": 0.2, "map_ms": 5, "train_ms": 90}
        | {"num_parallel_calls": 2, "prefetch": 1, "buffer_size": 10_000},
    },
    (
        Comparison("num_parallel_calls", _threads),
        Comparison("num_threads", _threads),
        Comparison("prefetch", lambda values: [None, 1, 2, 4]),
        Comparison("capacity", lambda values: [1, values["batch_size"], 4 * values["batch_size"]]),
        Comparison("deterministic", lambda values: [True, False]),
        Comparison("buffer_size", lambda v: [None, *(max(2, v["n"] // d) for d in (4, 2, 1))]),
        Comparison("cache", lambda values: [False, True]),
    ),
    (
        Control("map_ms", "thread"),
        Control("num_parallel_calls", "thread"),
        Control("num_threads", "thread"),
        Control("prefetch", "queue"),
        Control("capacity", "queue"),
        Control("train_ms", "output"),
    ),
    inputs=lambda values: {"clock": "on", "draws": "timeline"},
)
