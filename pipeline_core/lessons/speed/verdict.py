"""What holds the GPU up, and the smallest change that ends it. Each claim is tried in a run."""

from collections.abc import Callable
from math import ceil
from typing import Literal, NamedTuple

from pipeline_core.lessons.settings import Values
from pipeline_core.lessons.speed import timing
from pipeline_core.lessons.speed.figures import figures
from pipeline_core.lessons.speed.program import (
    MOST_CAPACITY,
    MOST_CORES,
    MOST_PREFETCH,
    MOST_THREADS,
    SLOW_EVERY,
    is_sampled,
    threads_setting,
    uses_queues,
)
from pipeline_core.lessons.speed.sample import mean_map_cost, period, sample
from pipeline_core.picture.timeline import lanes
from pipeline_core.trace.timeline import MILLISECOND

Bottleneck = Literal[
    "training", "fill", "map", "read", "threads", "cores", "turns", "capacity", "uneven", "bursts"
]
# With more threads than the useful ones, training is the limit, nothing is saved, they only serve
# as a buffer, or they were not tried.
MoreThreads = Literal["training", "useless", "buffer", "untried"]

_NEGLIGIBLE = 0.01  # Of the time spent training.
_LONG_FILL = 0.2  # Of the whole time.


class Verdict(NamedTuple):
    bottleneck: Bottleneck
    rate: float  # The examples a second of the stage that is named, or else of the slowest.
    gpu_rate: float
    change: Values  # It ends the waiting, or else shortens it most. Empty if none does either.
    useful_threads: int
    more_threads: MoreThreads


def stall(values: Values) -> float:
    """The GPU's waiting between steps, as a share of its training."""
    if is_sampled(values):
        return max(0, period(values) / float(values["train_ms"] * MILLISECOND) - 1)
    found = sample(values)
    return found.waiting_between_steps / found.training


def keeps_up(values: Values, allowed: float = 0) -> bool:
    """Whether its stall is as good as none, or as good as the `allowed` one."""
    return stall(values) <= allowed + _NEGLIGIBLE * (1 + allowed)


def verdict(values: Values) -> Verdict:
    gpu_rate = lanes.per_second(values["batch_size"], values["train_ms"] * MILLISECOND)
    stage, rate = _slowest_stage(values)
    bottleneck: Bottleneck = stage
    if keeps_up(values):
        change = _smaller_buffer(values)
        bottleneck = "fill" if change else "training"
    else:
        change = _smallest_change(values)
        if _lacks_cores(values):
            bottleneck = "cores"
        elif values["slowdown"] > 1 and keeps_up(values | {"slowdown": 1}):
            bottleneck = "uneven"
        elif rate >= gpu_rate * (1 - _NEGLIGIBLE):
            bottleneck = _besides_rate(values)
    if bottleneck != "fill" and (enough := _enough_threads(values)):
        return Verdict(bottleneck, rate, gpu_rate, change, enough, "training")
    return Verdict(bottleneck, rate, gpu_rate, change, *_quickest_threads(values))


def _besides_rate(values: Values) -> Bottleneck:
    """Why the GPU waits for stages that are quick enough."""
    name = "capacity" if uses_queues(values) else "prefetch"
    if not keeps_up(values | {name: _guesses(values)[name][1]}):
        return "bursts"
    return "capacity" if uses_queues(values) else "turns"


def _lacks_cores(values: Values) -> bool:
    asked = (values[threads_setting(values)] or 1) + values["readers"]
    return bool(asked > values["cores"] and keeps_up(values | {"cores": MOST_CORES}))


def _slowest_stage(values: Values) -> tuple[Literal["map", "read", "threads"], float]:
    """Its name, and the examples a second that its threads make while they work."""
    found = sample(values)
    if not (stages := lanes.stages(found)):
        return "map", float("inf")
    slowest = max(stages, key=lambda stage: stage.time_per_thread)
    calls = sum(map(len, slowest.lanes))
    if uses_queues(values):
        calls //= bool(values["read_ms"]) + bool(values["map_ms"])
    rate = lanes.per_second(calls, slowest.time_per_thread)
    if uses_queues(values):
        return "threads", rate
    return "read" if slowest.name.line == timing.READ else "map", rate


def _threads_for(cost: float, values: Values) -> int:
    """A first guess, which saves most of the runs that a search would take."""
    return int(min(MOST_THREADS, max(1, ceil(values["batch_size"] * cost / values["train_ms"]))))


def _threads_guess(values: Values) -> int:
    return _threads_for(mean_map_cost(values) + values["read_ms"] * uses_queues(values), values)


def _least(is_enough: Callable[[int], bool], low: int, high: int, guess: int) -> int:
    """`high` must be enough. The search tries the guess and its neighbour before it halves."""
    tries = [guess, guess - 1, guess + 1]
    while low < high:
        tried = next((n for n in tries if low <= n < high), (low + high) // 2)
        low, high = (low, tried) if is_enough(tried) else (tried + 1, high)
    return high


def _most_threads(values: Values) -> int:
    """More than this cannot help. Threads that hold a result also serve as a buffer."""
    as_buffer = 0 if uses_queues(values) or values["prefetch"] else values["batch_size"]
    behind_slow = min(values["slowdown"], SLOW_EVERY) * (not uses_queues(values))
    return int(min(MOST_THREADS, 2 * _threads_guess(values) + as_buffer + behind_slow))


def _enough_threads(values: Values) -> int | None:
    """The fewest with which the GPU does not wait between steps, if any number will do."""
    name, most = threads_setting(values), _most_threads(values)
    guess = min(_threads_guess(values), values["cores"])
    for enough in guess, most:
        if keeps_up(values | {name: enough}):
            return _least(lambda count: keeps_up(values | {name: count}), 1, enough, guess)
    return None


def _quickest_threads(values: Values) -> tuple[int, MoreThreads]:
    """The fewest with which the run is as quick as with one for each core."""
    name, most = threads_setting(values), min(MOST_THREADS, values["cores"])

    def is_as_quick(count: int, other: int) -> bool:
        own, others = (figures(values | {name: each}).total for each in (count, other))
        return own <= others * (1 + _NEGLIGIBLE)

    # Beyond the cores, a thread can help only as a buffer for the example that it holds.
    has_room = (
        values["capacity"] >= values["batch_size"] if uses_queues(values) else values["prefetch"]
    )
    if not (has_room and values["slowdown"] == 1) and not is_as_quick(most, MOST_THREADS):
        return most, "buffer"
    least = _least(lambda count: is_as_quick(count, most), 1, most, most)
    return least, "untried" if least == MOST_THREADS else "useless"


def _smaller_buffer(values: Values) -> Values:
    """Only a smaller buffer fills much sooner. A quarter shows what that would save."""
    if uses_queues(values) or (size := min(values["buffer_size"] or 1, values["n"])) < 4:
        return {}
    smaller = {"buffer_size": size // 4}
    before, after = figures(values), figures(values | smaller)
    is_long = before.first_wait > _LONG_FILL * before.total / values["epochs"]
    return smaller if is_long and after.total < before.total * (1 - _NEGLIGIBLE) else {}


def _smallest_change(values: Values) -> Values:
    """Makes every change that could help, and then takes back as much as it can."""
    guesses, allowed = _guesses(values), 0.0
    change = {name: guess for name, (guess, _) in guesses.items()}
    if values["slowdown"] > 1 and not uses_queues(values):
        change["deterministic"] = False
    if not keeps_up(values | change):
        change |= {name: most for name, (_, most) in guesses.items()}
        allowed = 0 if keeps_up(values | change) else stall(values | change)
    if keeps_up(values, allowed):
        return {}
    change = {name: value for name, value in change.items() if value != values[name]}
    for name in list(change):
        rest = {other: value for other, value in change.items() if other != name}
        change = rest if keeps_up(values | rest, allowed) else change
    for name in [name for name in guesses if name in change][::-1]:
        # At real size, each run is dear, and a queue's room is counted in batches.
        unit = values["batch_size"] if name == "capacity" and is_sampled(values) else 1

        def is_enough(units: int, name: str = name, unit: int = unit) -> bool:
            return keeps_up(values | change | {name: units * unit}, allowed)

        low, high = (values[name] or 0) // unit + 1, change[name] // unit
        change[name] = unit * _least(is_enough, low, high, guesses[name][0] // unit)
    return dict(reversed(change.items()))


def _guesses(values: Values) -> dict[str, tuple[int, int]]:
    """A likely value and the highest for each setting. The dearest to change come first."""
    threads, readers = _threads_guess(values), _threads_for(values["read_ms"], values)
    if uses_queues(values):
        found = {
            "cores": (threads + 1, MOST_CORES),
            "num_threads": (threads, _most_threads(values)),
            "capacity": (values["batch_size"], min(MOST_CAPACITY, 4 * values["batch_size"])),
        }
    else:
        found = {
            "cores": (threads + readers * bool(values["read_ms"]), MOST_CORES),
            "readers": (readers, min(MOST_THREADS, 2 * readers - 1)),
            "num_parallel_calls": (threads, _most_threads(values)),
            "prefetch": (1, MOST_PREFETCH if values["slowdown"] > 1 else 1),
        }
    return {
        name: (max(guess, own := values[name] or 0), max(most, own))
        for name, (guess, most) in found.items()
    }
