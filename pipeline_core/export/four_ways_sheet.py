"""The picture of what one example is, from four real runs."""

from pipeline_core.export.figure import bare
from pipeline_core.export.options import FOUR_WAYS, Options
from pipeline_core.export.sheet import Sheet
from pipeline_core.lessons.articles import RESULTS
from pipeline_core.picture import svg
from pipeline_core.picture.svg import Point, Size
from pipeline_core.player.four_ways import Way, ways
from pipeline_core.text import Text

_GAP, _PAD, _LINE = 12, 16, 22


def sheet(lang: str, theme: str | None, options: Options) -> Sheet:
    text, rows = Text(lang), (ways(lang)[:2], ways(lang)[2:])
    widths = [
        2 * _PAD + max(max(way.size.w, svg.text_width(way.note, "name")) for way in column)
        for column in zip(*rows, strict=True)
    ]
    page, note = Sheet(sum(widths) + _GAP, theme), options.caption or text("four_ways.note")
    if not options.bare:
        page.paragraph(text("four_ways.title"), "title")
        page.paragraph(note, "sentence")
    for row in rows:
        page.y += _GAP
        height = max(way.size.h for way in row) + 3 * _LINE + 3 * _PAD
        for way, x, width in zip(row, (0, widths[0] + _GAP), widths, strict=True):
            panel = _panel(way, Size(width, height))
            page.shapes.append(svg.group(Point(page.margin + x, page.y), panel))
        page.y += height
    if options.bare:
        return bare(
            "".join(page.shapes), page.size, theme, None if options.caption is None else note
        )
    page.y += 10
    size = RESULTS["x1"].link.values["batch_size"]
    page.paragraph(f"Batchscope · /{FOUR_WAYS} · batch_size={size}", "caption")
    return page


def _panel(way: Way, size: Size) -> str:
    return (
        svg.rect(Point(0, 0), size, "pane", 12)
        + svg.text(Point(_PAD, _PAD + 6), way.title, "heading code")
        + svg.text(Point(_PAD, _PAD + 6 + _LINE), way.note, "name")
        + svg.group(Point(_PAD, (size.h + _LINE - way.size.h) // 2), way.svg)
        + svg.text(Point(_PAD, size.h - _PAD - 4), way.result, "name")
    )
