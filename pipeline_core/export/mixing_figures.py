"""The charts of /mixing and its comparison of buffer sizes, as figures."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from pipeline_core.charts import mixing as charts
from pipeline_core.charts.chart import Row
from pipeline_core.export import chart_figures, tables
from pipeline_core.export.figure import Figure
from pipeline_core.export.sheet import Sheet
from pipeline_core.lessons import mixing
from pipeline_core.lessons.view import View
from pipeline_core.mixing import buffer_sizes, report
from pipeline_core.mixing.buffer_sizes import Trial
from pipeline_core.mixing.score import Scenario, overview, sweep
from pipeline_core.picture import svg
from pipeline_core.picture.svg import Point, Size
from pipeline_core.player.markup import plain
from pipeline_core.progress import Progress
from pipeline_core.text import Text

_COLUMNS = {"size": 90, "score": 160, "memory": 250}  # Where each ends.
_BATCHES_AT, _BATCH = 270, Size(56, 30)
_GAP = 6


def figure(view: View, name: str, progress: Progress) -> Figure:
    """Raises BadInput if the settings contradict each other."""
    text, scenario = Text(view.lang), mixing.scenario(view.link)
    data, pipeline = scenario.data, scenario.pipeline
    if name == "comparison":
        return _comparison(scenario, text)
    found = overview(data, pipeline)
    order, classes = (
        charts.order(scenario, found, text),
        charts.classes(scenario, found, "spread", text),
    )
    if name == "order":
        untitled = order._replace(charts=[order.charts[0]._replace(title="")])
        return chart_figures.figure(text("mixing.order_title"), untitled, view.lang)
    if name == "classes":
        return chart_figures.figure(text("figure.classes"), classes, view.lang, beside=True)
    if name == "sweep":
        target = mixing.target(view.link)
        curves = charts.sweep(
            scenario, sweep(data, pipeline, target, progress), target, found.score, text
        )
        return chart_figures.figure(text("mixing.advice_title"), curves, view.lang)
    verdict = plain(report.verdict(scenario, found, text))
    note = text("figure.joiner").join(
        [report.warning(scenario, text) or verdict, order.note, classes.note]
    )
    all_three = [*order.charts, *classes.charts]
    draw = partial(chart_figures.drawn, all_three, classes.legend, view.lang, beside=True)

    def rows() -> Iterator[Row]:
        titled = ({"chart": order.charts[0].title} | row for row in tables.of_charts(order))
        return chain(titled, tables.of_charts(classes))

    return Figure(text("mixing.title"), note, draw, rows)


def _comparison(scenario: Scenario, text: Text) -> Figure:
    data, pipeline = scenario.data, scenario.pipeline
    trials = buffer_sizes.trials(
        data, pipeline, buffer_sizes.offered_sizes(data.n, pipeline.buffer_size)
    )
    rows = [
        {"buffer_size": size, "score": trial.score, "bytes": scenario.bytes_held(size)}
        | {"classes_per_batch": trial.classes_per_batch}
        for size, trial in trials.items()
    ]
    title, note = text("player.what_if", name="buffer_size"), text("figure.rows.mixing")
    draw = partial(_drawn, scenario, trials, text)
    return Figure(title, note, draw, lambda: rows, varied="buffer_size")


def _drawn(scenario: Scenario, trials: dict[int, Trial], text: Text) -> tuple[str, Size]:
    groups, count = report.legend(scenario), len(next(iter(trials.values())).batches)
    page = Sheet(_BATCHES_AT + 8 * (_BATCH.w + _GAP), bare=True)
    for name, x in _COLUMNS.items():
        page.shapes.append(svg.text(Point(x, 10), text(f"mixing.rows.{name}"), "caption", "end"))
    page.shapes.append(
        svg.text(Point(_BATCHES_AT, 10), text("mixing.rows.batches", count=count), "caption")
    )
    page.y = 26
    for size, trial in trials.items():
        cells = f"{size:,}", f"{trial.score:.0%}", report.memory(scenario.bytes_held(size))
        for cell, x, style in zip(cells, _COLUMNS.values(), ("name", "", ""), strict=True):
            page.shapes.append(svg.text(Point(x, page.y + _BATCH.h // 2), cell, style, "end"))
        for index, counts in enumerate(trial.batches):
            at = Point(_BATCHES_AT + index * (_BATCH.w + _GAP), page.y)
            page.shapes.append(svg.group(at, "".join(_stripes(counts, groups))))
        page.y += _BATCH.h + _GAP
    page.y += _GAP
    page.legend(chart_figures.signs(charts.legend(scenario, text)))
    return "".join(page.shapes), page.size


def _stripes(counts: list[int], groups: list[tuple[str, str]]) -> Iterator[str]:
    """Each stripe reaches to the right edge, and the next one covers it, so no seam shows."""
    for index, (count, (_, colour)) in enumerate(zip(counts, groups, strict=False)):
        x = _BATCH.w * sum(counts[:index]) / sum(counts)
        box = f'x="{x:.2f}" width="{_BATCH.w - x:.2f}" height="{_BATCH.h}"'
        yield f'<rect {box} fill="{colour}"/>' * bool(count)
    yield svg.rect(Point(0, 0), _BATCH, "wire", 0)
