"""The simulated clock against a real one, on random pipelines whose only costs are sleeps."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median

from checks.bench.figure import Figure
from checks.pipelines import timed
from checks.reference import ask
from pipeline_core import run
from pipeline_core.lessons.speed import timing
from pipeline_core.lessons.speed.figures import figures
from pipeline_core.paths import ROOT

_KINDS = (
    ("tf.data", timed.dataset, 80, 10),
    ("queue runners", timed.queues, 30, 10),
    ("AUTOTUNE", timed.autotuned, 20, None),  # It is only an estimate, so it has no target.
    ("DataLoader", timed.loader, 30, 10),
)
_RACES = 20  # Which thread gets a slow example is a race, in TensorFlow as well.


def _above(errors: list[float]) -> str:
    return f"{sum(error > 10 for error in errors)} of {len(errors)} above 10%"


def clock(tensorflow: str) -> Iterator[Figure]:
    pythons = {"tensorflow": Path(tensorflow), "torch": ROOT / ".venv-torch" / "bin" / "python"}
    for name, generate, count, most in _KINDS:
        sources = [generate(Random(f"{name}/{number}")) for number in range(count)]
        errors, closest = [], []
        for source, results in ask(pythons, sources, "--repeat=2", "--patience=6").items():
            real = min(result.seconds for result in results)
            races = [run(source, schedule_seed=seed).seconds or 0 for seed in range(_RACES)]
            errors.append(100 * abs(races[0] / real - 1))
            closest.append(min(100 * abs(seconds / real - 1) for seconds in races))
        yield Figure(f"clock, {name}: median error, %", median(errors), _above(errors), most=most)
        yield Figure(f"clock, {name}: worst error, %", max(errors))
        yield Figure(f"clock, {name}: worst in the closest race, %", max(closest), _above(closest))


def sample(tensorflow: str) -> Iterator[Figure]:
    """What /speed makes of a sample, against the simulation of all the examples."""
    for name, slowdowns in ("even costs", [1]), ("uneven costs", [3, 10, 30]):
        errors = []
        for number in range(100):
            dice = Random(f"{name}/{number}")
            sizes = {"n": [6000], "batch_size": [8, 32, 50, 64, 256, 512], "slowdown": slowdowns}
            values = timed.speed_link(dice, **sizes).values
            errors.append(100 * abs(figures(values).total / timing.timeline(values).end - 1))
        yield Figure(f"sample, {name}: median error, %", median(errors), _above(errors))
        yield Figure(f"sample, {name}: worst error, %", max(errors))
