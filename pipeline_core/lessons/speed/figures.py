"""How long the lesson's epochs take: from a whole run, or at real size from a steady sample."""

from typing import NamedTuple

from pipeline_core.lessons.settings import Values
from pipeline_core.lessons.speed.program import is_sampled, threads_setting, uses_queues
from pipeline_core.lessons.speed.sample import first_wait, period, sample
from pipeline_core.trace.timeline import MILLISECOND


class Figures(NamedTuple):
    """Times are in nanoseconds, for all the epochs together."""

    total: float
    training: float
    between_steps: float  # The GPU's waiting, apart from that for the first batch of an epoch.
    first_wait: float

    @property
    def waiting(self) -> float:
        return self.total - self.training


def figures(values: Values) -> Figures:
    if not is_sampled(values):
        found = sample(values)
        first = found.requests[0].delivered
        return Figures(found.end, found.training, found.waiting_between_steps, first)
    n, size, epochs = values["n"], values["batch_size"], values["epochs"]
    step = values["train_ms"] * MILLISECOND
    wait = max(0, period(values) - step)  # Before each step.
    if uses_queues(values):  # Their epochs run into each other.
        start, training = first_wait(values, 0), -(-n * epochs // size) * step
        between = wait * (n * epochs / size - 1)
        return Figures(start + training + between, training, between, start)
    # The examples that fill the shuffle's buffer are waited for at the start, and not again.
    buffered = min(values["buffer_size"] or 1, n - size + 1) - 1
    start, loaded = first_wait(values, buffered), 1 if values["cache"] else epochs
    training, between = -(-n // size) * step * epochs, wait * ((n - buffered) / size - 1) * loaded
    return Figures(start * loaded + training + between, training, between, start)


def examples_in_buffers(values: Values) -> int:
    """The most that the buffers hold, with the batch that is being trained on."""
    n, size, calls = values["n"], values["batch_size"], values[threads_setting(values)] or 1
    if uses_queues(values):
        return int(min(n, values["capacity"] + calls + size))
    # A buffer after the cache shares its examples with that cache, until they are batched.
    kept = n if values["cache"] else min(n, (values["buffer_size"] or 0) + calls)
    batches = 1 + (values["prefetch"] or values["apply_default_optimizations"])
    return int(kept + batches * size)
