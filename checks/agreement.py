"""When the simulator counts as agreeing with a real run."""

import re
from collections.abc import Iterator

from checks.reference import Result
from pipeline_core import Run, run

SCHEDULES = 60  # Tried for a racy program before giving up.

_STRING = re.compile(r"""b'(?:[^'\\]|\\.)*'|b"(?:[^"\\]|\\.)*\"""")
_SHAPE_OR_NUMBER = re.compile(r"(shape=\([^)]*\))|(?<![\w.])-?\d+(\.\d*)?(?:e[-+]\d+)?")


def result_of(simulated: Run) -> Result:
    return Result(simulated.stdout, simulated.outcome, simulated.line, simulated.message)


def form(stdout: str) -> str:
    """The output without its values: brackets, counts, shapes and types remain."""
    text = _STRING.sub("$", stdout)
    text = _SHAPE_OR_NUMBER.sub(lambda m: m[1] or ("~" if m[2] else "#"), text)
    return "".join(text.split())  # NumPy aligns and wraps by the width of the values.


def outline(stdout: str) -> str:
    """The form without its lengths, which padding or a short batch can leave to chance."""
    text, before = re.sub(r"shape=\([^)]*\)|,", "", form(stdout)), ""
    while text != before:
        before, text = text, re.sub(r"(.+?)\1+", r"\1", text)
    return text


def other_runs(source: str, count: int) -> Iterator[Run]:
    for seed in range(count):
        yield run(source, schedule_seed=seed, scheduler="bursty" if seed % 2 else "uniform")


def quotes(simulated: Run, real: Result) -> bool:
    """Is all that the run shows of its error in the real one? Recordings keep no message."""
    parts = simulated.quote.split("…") if real.message else ()
    return all(part.strip() in real.message for part in parts)


def agrees(source: str, simulated: Run, real: Result) -> bool:
    """A certain run must match exactly. A racy one must have a schedule of the same form."""
    if not simulated.racy:
        return result_of(simulated) == real and quotes(simulated, real)
    wanted, alike = form(real.stdout), {}
    for other in other_runs(source, SCHEDULES):
        if (other.outcome, other.line) == (real.outcome, real.line) and quotes(other, real):
            if form(other.stdout) == wanted:
                return True
            alike[form(other.stdout)] = other.stdout
    # Where the lengths themselves vary, there may be too many forms to come upon the right one.
    return len(alike) > 1 and outline(real.stdout) in map(outline, alike.values())
