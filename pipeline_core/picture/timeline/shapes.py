"""The shapes that a timeline shares with its legend and with the bars of a comparison."""

from itertools import groupby
from math import ceil

from pipeline_core.picture import svg
from pipeline_core.picture.svg import Point
from pipeline_core.picture.timeline.layout import Row

_HATCH_PITCH = 9
_LOWEST_LABELLED = 15


def box(left: float, right: float, row: Row, style: str, radius: float = 5) -> str:
    width = max(right - left, 0.5)
    return (
        f'<rect class="{style}" x="{left:g}" y="{row.y}" width="{width:.1f}" height="{row.h}" '
        f'rx="{min(radius, width / 4, row.h / 4):.2g}"/>'
    )


def sliver(left: float, right: float, row: Row) -> str:
    """A piece of a path."""
    width = max(right - left, 0.8)
    return f"M{left:g} {row.y}h{width:.1f}v{row.h}h{-width:.1f}z"


def label(left: float, right: float, row: Row, style: str, *wordings: str) -> str:
    """The first of the wordings that fits."""
    fitting = [words for words in wordings if svg.text_width(words, "cell") + 4 <= right - left]
    if not fitting or row.h < _LOWEST_LABELLED:
        return ""
    return svg.text(Point(round((left + right) / 2), row.middle), fitting[0], style, "middle")


def striped(left: float, right: float, row: Row, colours: list[str]) -> str:
    """An element, with a stripe in the colour of each of its examples."""
    runs = [(colour, len(list(same))) for colour, same in groupby(colours or [""])]
    if len(runs) == 1 or right - left < 2 * len(runs):
        style = "body" if len(runs) > 1 else f"body {runs[0][0]}"
        return box(left, right, row, f"{style} thin" if min(right - left, row.h - 4) < 8 else style)
    stripes, x = [], left + 1
    for colour, count in runs:
        width = (right - left - 2) * count / len(colours)
        stripes.append(box(round(x, 1), x + width, Row(row.y + 1, row.h - 2), f"tint {colour}", 2))
        x += width
    return "".join(stripes) + box(left, right, row, "body outline", 3)


def hatched(left: float, right: float, row: Row, style: str) -> str:
    """Slanting lines that are cut to the box by hand, since a picture file has no patterns."""
    path = ""
    for x in range(_HATCH_PITCH * ceil((left - row.h) / _HATCH_PITCH), ceil(right), _HATCH_PITCH):
        start, end = max(x, left), min(x + row.h, right)
        if end > start:
            path += (
                f"M{start:g} {row.y + row.h - (start - x):g}l{end - start:.1f} {start - end:.1f}"
            )
    return box(left, right, row, f"{style} ground", 0) + f'<path class="{style} hatch" d="{path}"/>'
