"""A run's time as one small bar, for a row of a comparison."""

from pipeline_core.picture import svg
from pipeline_core.picture.svg import Point, Size
from pipeline_core.picture.timeline import shapes, units
from pipeline_core.picture.timeline.layout import Row
from pipeline_core.text import Text

_ROW = Row(0, 22)
_WIDTH = 130
Times = tuple[float, float]  # A run's whole time, and the part of it that is training.


def bar(training: float, waiting: float, width: int, words: str) -> tuple[str, Size]:
    """Both times are shares of `width`, which all the rows have in common."""
    busy, end = round(training * width, 1), round((training + waiting) * width, 1)
    drawn = shapes.hatched(busy, end, _ROW, "starved") if end > busy else ""
    drawn += shapes.box(0, busy, _ROW, "busy", 2) if training else ""
    drawn += svg.text(Point(round(end) + 6, _ROW.middle), words, "words")
    return drawn, Size(round(end) + 8 + svg.text_width(words, "caption"), _ROW.h)


def of_runs(runs: list[Times], text: Text, width: int = _WIDTH) -> list[tuple[str, Size]]:
    longest = max(total for total, _ in runs) or 1
    found = []
    for total, training in runs:
        time, busy = units.duration(total, text), units.percent(training, total)
        words = text("timeline.row", time=time, busy=busy)
        found.append(bar(training / longest, (total - training) / longest, width, words))
    return found


def compared(runs: dict[str, Times], text: Text) -> tuple[str, Size, str]:
    """Each run's name, above its bar. It also returns the same in words."""
    drawn, pitch = of_runs(list(runs.values()), text), 2 * _ROW.h + 8
    markup = "".join(
        svg.text(Point(0, pitch * index + _ROW.middle), name, "name")
        + svg.group(Point(0, pitch * index + _ROW.h), shape)
        for index, (name, (shape, _)) in enumerate(zip(runs, drawn, strict=True))
    )
    gist = "; ".join(f"{name}: {units.duration(total, text)}" for name, (total, _) in runs.items())
    return markup, Size(max(size.w for _, size in drawn), pitch * len(runs)), gist
