"""The score and the first three charts of /mixing, as one picture."""

from collections.abc import Iterator
from itertools import groupby

from pipeline_core.export.sheet import Sheet, wrap
from pipeline_core.lessons.mixing import described
from pipeline_core.lessons.view import View
from pipeline_core.mixing.report import legend, verdict, warning
from pipeline_core.mixing.score import GRID, Mix, Overview, overview
from pipeline_core.picture import svg
from pipeline_core.picture.scene import Phrase
from pipeline_core.picture.svg import Point, Size
from pipeline_core.text import Text

_SIDE, _GAP = 300, 30


def sheet(view: View) -> Sheet:
    """Raises ValueError if the settings contradict each other."""
    text, page = Text(view.lang), Sheet(3 * _SIDE + 2 * _GAP)
    try:
        scenario = described(view.link.values)
    except ValueError as problem:
        raise ValueError(text(str(problem))) from None
    found, groups = overview(scenario.data, scenario.pipeline), legend(scenario)
    page.paragraph(text("mixing.title"), "title")
    page.paragraph(
        verdict(scenario, found, text, ", ").replace("**", "").replace("`", ""), "sentence"
    )
    if caveat := warning(scenario, text):
        page.lines(wrap([Phrase(caveat)], "sentence", page.room - _GAP), "sentence", band="alarm")
    page.paragraph(text("mixing.definition"), "caption")
    charts = [("order_title", "order", _positions(found, min(GRID, scenario.data.n)))]
    charts += [
        (f"mix.{name}", "mix", _classes(found.mixes["spread", name], groups))
        for name in ("this", "perfect")
    ]
    shapes = ""
    for index, (title, axes, marks) in enumerate(charts):
        chart = svg.text(Point(0, -16), text(f"mixing.{title}"), "name") + "".join(marks)
        chart += svg.rect(Point(0, 0), Size(_SIDE, _SIDE), "wire", 0)
        chart += svg.text(Point(0, _SIDE + 14), text(f"mixing.axes.{axes}"), "caption")
        shapes += svg.group(Point(index * (_SIDE + _GAP), 40), chart)
    for index, (name, colour) in enumerate(groups):
        at = Point(_SIDE + _GAP + index % 5 * 126, _SIDE + 78 + index // 5 * 20)
        shapes += f'<rect x="{at.x}" y="{at.y - 6}" width="12" height="12" fill="{colour}"/>'
        shapes += svg.text(at.plus(Point(17, 0)), name, "caption")
    page.figure(shapes, Size(page.room, _SIDE + 120))
    page.paragraph(view.link.caption, "caption code")
    page.paragraph("Batchscope · /mixing", "caption")
    return page


def _mark(x: float, y: float, width: float, height: float, paint: str) -> str:
    """Measured in shares of the chart's side, from its lower left corner."""
    box = {"x": x, "y": 1 - y - height, "width": width, "height": height}
    sides = " ".join(f'{name}="{share * _SIDE:.2f}"' for name, share in box.items())
    return f'<rect {sides} {paint} shape-rendering="crispEdges"/>'


def _positions(found: Overview, bands: int) -> Iterator[str]:
    most = max(count for _, _, count in found.cells)
    for output, stored, count in found.cells:
        paint = f'fill="#3b7ddd" opacity="{(count / most) ** 0.5:.2f}"'
        yield _mark(output / bands, stored / bands, 1 / bands, 1 / bands, paint)


def _classes(mixes: list[Mix], groups: list[tuple[str, str]]) -> Iterator[str]:
    width = 1 / len({mix.batch for mix in mixes})
    for column, (_, parts) in enumerate(groupby(mixes, lambda mix: mix.batch)):
        y = 0.0
        for mix in parts:
            yield _mark(column * width, y, width, mix.share, f'fill="{groups[mix.group][1]}"')
            y += mix.share
