"""The pace of a pipeline of real size, from a run of a few batches.

A large batch is run as a smaller one that still keeps all the threads busy. Where whole batches are
prepared ahead, the training step shrinks with it. Elsewhere the step stays, since the examples that
were left out would all have been waited for.
"""

from math import lcm

from pipeline_core.lessons.settings import Values
from pipeline_core.lessons.speed import timing
from pipeline_core.lessons.speed.program import (
    SLOW_EVERY,
    first_examples,
    is_sampled,
    threads_setting,
    uses_queues,
)
from pipeline_core.trace.timeline import MILLISECOND, Timeline

_ROUNDS = 2  # Each thread works on at least so many of the examples that are measured.
_LONGEST_CYCLE = 128  # Examples.


def mean_map_cost(values: Values) -> float:
    return float(values["map_ms"] * (1 + (values["slowdown"] - 1) / SLOW_EVERY))


def _threads(values: Values) -> list[int]:
    """How many decode, and how many read."""
    readers = values["readers"] if values["read_ms"] and not uses_queues(values) else 0
    return [values[threads_setting(values)] or 1, readers]


def _cycle(values: Values) -> int | None:
    """After how many batches the pipeline does the same again, if that is soon."""
    size, slow = values["batch_size"], SLOW_EVERY if values["slowdown"] > 1 else 1
    examples = lcm(size, slow, *(min(count, values["cores"]) or 1 for count in _threads(values)))
    return int(examples // size) if examples <= max(size, _LONGEST_CYCLE) else None


def _measured_batches(values: Values) -> int:
    size, cycle = values["batch_size"], _cycle(values)
    least = _ROUNDS * max(_threads(values)) if cycle else _LONGEST_CYCLE
    return int((cycle or 1) * -(-least // ((cycle or 1) * size)))


def _warm_up_batches(values: Values) -> int:
    """Slow examples, and threads that share too few cores, take a while to settle."""
    unsettled = values["slowdown"] > 1 or sum(_threads(values)) > values["cores"]
    return 1 + (_measured_batches(values) if unsettled else 0)


def _smaller(values: Values) -> Values:
    """The same pipeline with a smaller batch."""
    size, threads = values["batch_size"], _threads(values)
    rounds = lcm(*(min(count, values["cores"]) or 1 for count in threads))
    if values["slowdown"] > 1:  # In a shorter batch, one slow example would weigh too much.
        rounds = _LONGEST_CYCLE
    held = 0 if _works_a_batch_ahead(values) or not uses_queues(values) else values["capacity"]
    small = rounds * -(-(held + 2 * threads[0] + 4 * threads[1]) // rounds)
    if 2 * small > size:
        return values
    if not _works_a_batch_ahead(values):
        return values | {"batch_size": small}
    return values | {"batch_size": small, "train_ms": values["train_ms"] * small / size}


def _works_a_batch_ahead(values: Values) -> bool:
    if uses_queues(values):
        return bool(values["capacity"] >= values["batch_size"])
    return bool(values["prefetch"] or values["apply_default_optimizations"])


def sample(values: Values) -> Timeline:
    """The whole run, if that is short."""
    return _first_batches(_smaller(values)) if is_sampled(values) else timing.timeline(values)


def period(values: Values) -> float:
    """The time from one step to the next, once the pipeline is under way."""
    small = _smaller(values)
    left_out = values["batch_size"] - small["batch_size"]
    if _works_a_batch_ahead(values) or not left_out:
        return float(_period(small) * values["batch_size"] / small["batch_size"])
    return float(_period(small) + left_out * time_per_example(values))


def time_per_example(values: Values) -> float:
    """The pipeline's pace while nothing holds it back."""
    small = _smaller(values) | {"train_ms": 0}
    return float(_period(small) / small["batch_size"])


def first_wait(values: Values, buffered: int) -> float:
    """For the first batch, and for so many more examples to fill a shuffle's buffer."""
    small = _smaller(values)
    more = buffered + values["batch_size"] - small["batch_size"]
    return float(_first_batches(small).requests[0].delivered + more * time_per_example(values))


def _first_batches(values: Values) -> Timeline:
    """They go on past those that are measured, as far as threads get ahead of a slow example."""
    size, threads = values["batch_size"], max(_threads(values))
    ahead = min(_LONGEST_CYCLE, threads + (threads - 1) * values["slowdown"] + 1)
    n = size * (_warm_up_batches(values) + _measured_batches(values)) + ahead
    if values["slowdown"] == 1:  # A large queue would still be filling when the sample ends.
        values = values | {"capacity": min(values["capacity"], size + threads)}
    return timing.timeline(first_examples(values, n))


def _period(values: Values) -> float:
    found, batches = _first_batches(values), _measured_batches(values)
    first, *measured = found.requests[_warm_up_batches(values) - 1 :][: batches + 1]
    start, end = first.delivered, measured[-1].delivered
    if _cycle(values) or all(request.asked == request.delivered for request in measured):
        return (end - start) / batches
    # Threads finish in bursts, so the work that they did says more than the batches that came out.
    cost, work = mean_map_cost(values) + values["read_ms"], found.work
    if values["map_ms"] and not uses_queues(values):
        cost, work = mean_map_cost(values), [w for w in work if w.stage.line == timing.DECODE]
    done = sum(max(0, min(w.end, end) - max(w.start, start)) for w in work) / (cost * MILLISECOND)
    return float(max(values["train_ms"] * MILLISECOND, values["batch_size"] * (end - start) / done))
