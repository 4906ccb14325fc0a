"""Charts as parts of a panel, and what a browser needs to draw them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pipeline_core.charts import runs
from pipeline_core.charts.chart import Chart, ChartSet
from pipeline_core.panels.job import Job, Update
from pipeline_core.player import elements
from pipeline_core.player.markup import Html, joined, phrase, tag
from pipeline_core.text import Text


def of_run(job: Job) -> Iterator[Update]:
    found = job.quick(runs.CHARTS[job.name], job.link, job.view.lang)
    yield {"parts": drawn(found, job.name, job.text)}


def drawn(found: ChartSet, figure: str, text: Text) -> dict[str, Any]:
    export = elements.export_button(figure, text) if found.charts else None
    note = joined(tag("p", phrase(found.note), " ", export), legend(found.legend))
    return {"note": note, "charts": for_browser(found.charts)}


def for_browser(charts: Iterable[Chart]) -> list[dict[str, Any]]:
    return [{"template": c.template, "title": c.title, "filling": c.filling} for c in charts]


def legend(entries: Sequence[tuple[str, str]]) -> Html:
    spans = [
        tag("span", colour and tag("i", style=f"background: {colour}"), name)
        for name, colour in entries
    ]
    return tag("div.chart-legend", spans) if spans else Html()


# The live site has no Altair and no vl-convert, so these two are answered when it is built.
def vega(job: Job) -> Iterator[Update]:
    yield {"script": job.quick(_vega_script)}


def templates(job: Job) -> Iterator[Update]:
    yield {"templates": job.quick(_templates, job.view.lang)}


def _vega_script() -> str:
    import vl_convert

    return vl_convert.javascript_bundle()  # type: ignore[call-arg]


def _templates(lang: str) -> dict[str, Any]:
    from pipeline_core.charts.templates import templates

    return templates(lang)
