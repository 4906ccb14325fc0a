"""A lesson's comparison as a figure: "What if … were…", or the differences to a pinned run."""

from collections.abc import Iterator, Sequence
from functools import partial

from pipeline_core import training
from pipeline_core.charts.chart import Row
from pipeline_core.export import tables
from pipeline_core.export.figure import Figure
from pipeline_core.export.sheet import NARROWEST, Sheet
from pipeline_core.lessons import tour
from pipeline_core.lessons.lesson import Comparison, Link
from pipeline_core.lessons.playground import shown_timeline
from pipeline_core.lessons.view import View
from pipeline_core.picture import svg
from pipeline_core.picture.comparison import Line
from pipeline_core.picture.svg import Point, Size
from pipeline_core.picture.timeline import bars
from pipeline_core.player import comparison_rows, speed, thread_times
from pipeline_core.player.comparison_rows import DrawnRow
from pipeline_core.player.rendered_run import compared, render
from pipeline_core.text import Text
from pipeline_core.trace.timeline import MILLISECOND

_PAD, _GAP, _LINE = 8, 8, 22
_LONGEST_LINE = 860
_BAR = 340  # A lesson's timeline has the whole width here, and not a third of the screen.


def figure(view: View) -> Figure:
    link, text = view.link, Text(view.lang)
    if view.pin and (pinned := compared(view, _LONGEST_LINE)):
        runs = {text("compare.pinned"): view.pin, text("compare.current"): link}

        def both() -> list[Row]:
            return [{"run": name} | row for name, run in runs.items() for row in _data(run)]

        return Figure(text("player.pinned"), pinned.caption, lambda: pinned[:2], both)
    comparison = comparison_rows.chosen(view)
    assert comparison
    rows = comparison_rows.rows(link, comparison, text)
    name = comparison_rows.name_of(comparison.setting, text)
    kind = "times" if speed.is_speed(link) else "training" if tour.trains(link) else "batches"
    note = text(f"figure.rows.{kind}", name=name)
    note += text("figure.rows.output", output=comparison.output) * bool(comparison.output)
    note += text("figure.rows.races") * any(row.race for row in rows)
    if comparison.timed:
        note += text("figure.rows.bars", milliseconds=thread_times.MILLISECONDS)
    if speed.is_speed(link):
        wide = bars.of_runs([speed.times(row.link) for row in rows], text, _BAR)
        rows = [r._replace(lines=[Line("", [b], False)]) for r, b in zip(rows, wide, strict=True)]
    title = text("player.what_if", name=name)
    # The first sign says what the colours mean.
    legend = [] if kind == "times" else render(link, view.lang).scene.legend[:1]
    draw, table = partial(_drawn, rows, text), partial(_table, rows, comparison)
    return Figure(title, note, draw, table, legend, comparison.setting)


def _table(rows: Sequence[DrawnRow], comparison: Comparison) -> Iterator[Row]:
    for row in rows:
        own: Row = {comparison.setting: row.value} | ({"race": row.race} if row.race else {})
        if comparison.timed:
            own["last_batch_ms"] = thread_times.last_batch_at(row.link.program) / MILLISECOND
        data = list(_data(row.link, comparison.output)) or [{}]
        yield from (own | each | ({"ending": row.ending} if row.ending else {}) for each in data)


def _data(link: Link, output: str = "") -> Iterator[Row]:
    if tour.trains(link):
        yield {"accuracy_percent": training.final_accuracy(link.run().stdout)}
    elif shown_timeline(link):
        total, busy = speed.times(link)
        yield {"total_ms": total / MILLISECOND, "training_ms": busy / MILLISECOND}
    else:
        yield from tables.of_examples(link, output)


def _drawn(rows: Sequence[DrawnRow], text: Text) -> tuple[str, Size]:
    races = [text("what_if.race", number=row.race) if row.race else "" for row in rows]
    titles = max(svg.text_width(row.title, "heading code") for row in rows)
    left = titles + max(svg.text_width(f"  {race}", "caption") for race in races) + 2 * _GAP
    bodies = [_lines(row) for row in rows]
    right = left + max(size.w for _, size in bodies) + 3 * _GAP
    page = Sheet(right + max(row.bar[1].w if row.bar else -3 * _GAP for row in rows), bare=True)
    for row, race, (shapes, size) in zip(rows, races, bodies, strict=True):
        if page.shapes:
            page.shapes.append(svg.line(Point(0, page.y), Point(page.room, page.y), "rule"))
        middle = page.y + _PAD + size.h // 2
        page.shapes += [
            svg.text(Point(titles, middle), row.title, "heading code", "end"),
            svg.text(Point(titles + _GAP, middle), race, "caption"),
            svg.group(Point(left, page.y + _PAD), shapes),
        ]
        if row.bar:
            page.shapes.append(svg.group(Point(right, middle - row.bar[1].h // 2), row.bar[0]))
        page.y += size.h + 2 * _PAD
    return "".join(page.shapes), page.size


def _lines(row: DrawnRow) -> tuple[str, Size]:
    """Each line's name, then its batches, which wrap."""
    indent = max(
        (svg.text_width(f"{line.name} ", "caption code") for line in row.lines if line.name),
        default=0,
    )
    shapes, y, widest = [], 0, 0
    for line in row.lines:
        more = [(svg.text(Point(0, _LINE // 2), "…", "caption"), Size(14, _LINE))] * line.shortened
        x, height = indent, max(size.h for _, size in line.shapes)
        shapes.append(svg.text(Point(0, y + height // 2), line.name, "caption code"))
        for shape, size in (*line.shapes, *more):
            if x > indent and x + size.w > NARROWEST:
                x, y = indent, y + height + _GAP // 2
            shapes.append(svg.group(Point(x, y + (height - size.h) // 2), shape))
            x, widest = x + size.w + _GAP, max(widest, x + size.w)
        y += height + _GAP // 2
    if row.ending:
        shapes.append(svg.text(Point(0, y + _LINE // 2), row.ending, "caption failed"))
        y, widest = y + _LINE + _GAP // 2, max(widest, svg.text_width(row.ending, "name"))
    return "".join(shapes), Size(widest, y - _GAP // 2)
