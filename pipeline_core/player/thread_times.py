"""The other side of more threads, for the rows of a comparison: the batches come sooner."""

from functools import lru_cache

from pipeline_core.engine.limits import MAX_CORES
from pipeline_core.lessons.lesson import Link
from pipeline_core.picture.svg import Size
from pipeline_core.picture.timeline import bars, units
from pipeline_core.simulation import run
from pipeline_core.text import Text

MILLISECONDS = 100  # Each thread that fills the batches' queue takes so long for an example.
_BAR = 90


@lru_cache(maxsize=512)
def last_batch_at(program: str) -> int:
    """0 if the program gets no batch."""
    lines = enumerate(program.splitlines(), 1)
    line = next(number for number, code in lines if code.startswith("batch = "))
    timeline = run(program, costs={f"threads@{line}": MILLISECONDS}, cores=MAX_CORES).timeline
    assert timeline
    return max((request.delivered for request in timeline.requests), default=0)


def bars_of(links: list[Link], text: Text) -> list[tuple[str, Size] | None]:
    times = [last_batch_at(link.program) for link in links]
    drawn = (bars.bar(t / (max(times) or 1), 0, _BAR, units.duration(t, text)) for t in times)
    return [bar if time else None for time, bar in zip(times, drawn, strict=True)]
