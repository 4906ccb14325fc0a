"""A figure without steps, such as a comparison or a chart, and the picture that frames it."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pipeline_core.charts.chart import Row
from pipeline_core.export import raster
from pipeline_core.export.options import Options
from pipeline_core.export.sheet import Sheet
from pipeline_core.lessons.view import View
from pipeline_core.picture import svg
from pipeline_core.picture.scene import Sign
from pipeline_core.picture.svg import Point, Size

_NARROWEST, _NARROWEST_BARE = 520, 320  # Text needs so much room.


class Figure(NamedTuple):
    title: str
    note: str  # It says how to read the figure, or what it shows.
    draw: Callable[[], tuple[str, Size]]
    rows: Callable[[], Iterable[Row]]
    legend: Sequence[Sign] = ()
    varied: str = ""  # It shows several values of this setting, so the link's own is not named.


def sheet(view: View, figure: Figure, options: Options) -> Sheet:
    shapes, size = figure.draw()
    if options.bare:
        return bare(
            shapes, size, view.theme, figure.note if options.caption == "" else options.caption
        )
    page = Sheet(max(size.w, _NARROWEST), view.theme)
    page.paragraph(figure.title, "title")
    page.y += 10
    page.shapes.append(svg.group(Point(page.margin, page.y), shapes))
    page.y += size.h + 12
    page.legend(figure.legend)
    page.y += 8 * bool(figure.legend)
    page.paragraph(options.caption or figure.note, "sentence")
    settings = (f"{k}={shown}" for k, shown in view.link.settings.items() if k != figure.varied)
    page.footer("  ".join(settings), f"/{view.link.lesson.route}")
    return page


def bare(shapes: str, size: Size, theme: str | None, caption: str | None) -> Sheet:
    """Just what the shapes paint, on a transparent ground."""
    corner, size = raster.painted_area(shapes, size)
    page = Sheet(max(size.w, _NARROWEST_BARE) if caption else size.w, theme, bare=True)
    page.figure(svg.group(Point(-corner.x, -corner.y), shapes), size)
    if caption:
        page.y += 12
        page.paragraph(caption, "sentence")
    return page
