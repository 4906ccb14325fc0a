"""The Altair charts as figures. vl-convert draws them, with the Vega that the pages use."""

import re
from collections.abc import Sequence
from functools import cache, partial

from pipeline_core.charts import runs
from pipeline_core.charts.chart import Chart, ChartSet
from pipeline_core.export import fonts, tables
from pipeline_core.export.figure import Figure
from pipeline_core.export.sheet import NARROWEST, Sheet
from pipeline_core.lessons import searching
from pipeline_core.lessons.view import View
from pipeline_core.picture import svg
from pipeline_core.picture.legend import HEIGHT
from pipeline_core.picture.scene import Sign
from pipeline_core.picture.svg import Point, Size
from pipeline_core.player.markup import plain
from pipeline_core.progress import Progress
from pipeline_core.search.outcomes import sample
from pipeline_core.text import BadInput, Text

_GAP = 20
_SECONDS = 150
_SVG = re.compile(r'<svg[^>]* width="([\d.]+)" height="([\d.]+)"[^>]*>(.*)</svg>', re.S)


def of_run(view: View, name: str, progress: Progress) -> Figure:
    link, text = view.link, Text(view.lang)
    if name != "frequencies":
        found = runs.CHARTS[name](link, view.lang)
        return figure(text(f"charts.{name}.question"), found, view.lang)
    program, scheduler = searching.any_schedule(link).with_inputs, link.values["scheduler"]
    sampled = sample(program, scheduler, searching.SEEDS, _SECONDS, progress)
    # A sample that was cut short would depend on the machine's speed.
    if sampled.runs < searching.SEEDS:
        raise BadInput("export.slow_sample", {"runs": searching.SEEDS, "seconds": _SECONDS})
    return figure(text("outcomes.title"), runs.frequencies(sampled, scheduler, text), view.lang)


def figure(title: str, found: ChartSet, lang: str, beside: bool = False) -> Figure:
    if not found.charts:
        raise ValueError(found.note)
    draw = partial(drawn, found.charts, found.legend, lang, beside)
    return Figure(title, plain(found.note), draw, partial(tables.of_charts, found))


def drawn(
    charts: Sequence[Chart], legend: Sequence[tuple[str, str]], lang: str, beside: bool
) -> tuple[str, Size]:
    """The charts stand one below the other, or else `beside` each other."""
    page = Sheet(max(NARROWEST, 320 * len(charts) * beside), bare=True)
    width = (page.room + _GAP) // len(charts) - _GAP if beside else page.room
    for row in [charts] if beside else ([chart] for chart in charts):
        places = [Point(index * (width + _GAP), page.y) for index in range(len(row))]
        top, heights = 24 * any(chart.title for chart in row), []
        for chart, at in zip(row, places, strict=True):
            shapes, size = _rendered(chart, lang, width)
            page.shapes.append(svg.text(at.plus(Point(0, 10)), chart.title, "name"))
            page.shapes.append(svg.group(at.plus(Point(0, top)), shapes, "chart"))
            heights.append(size.h)
        page.y += top + max(heights) + 8
    page.legend(signs(legend))
    return "".join(page.shapes), page.size


def signs(legend: Sequence[tuple[str, str]]) -> list[Sign]:
    swatch = '<rect y="2" width="14" height="14" rx="3" fill="{}"/>'.format
    return [
        Sign(colour and swatch(colour), Size(14 * bool(colour), HEIGHT), name)
        for name, colour in legend
    ]


@cache
def _register_fonts() -> None:
    import vl_convert

    vl_convert.register_font_directory(str(fonts.FACES[0].path.parent))


def _rendered(chart: Chart, lang: str, width: int) -> tuple[str, Size]:
    # These two take more than a second to load, and most exports have no chart.
    import vl_convert

    from pipeline_core.charts.templates import templates

    _register_fonts()
    spec = {**templates(lang)[chart.template], **chart.filling, "width": width}
    spec["config"] = spec["config"] | {"font": f"'{fonts.SANS}', '{fonts.HAN}'"}
    found = _SVG.fullmatch(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
    assert found
    # The descriptions of single marks would be most of the file.
    shapes = re.sub(r' aria-\w+="[^"]*"', "", found[3])
    return shapes, Size(round(float(found[1])), round(float(found[2])))
