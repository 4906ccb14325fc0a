"""The results of /mixing: its charts, verdict and rows, and the advice on a size."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate

import numpy as np

from pipeline_core.charts import mixing as charts
from pipeline_core.lessons import mixing
from pipeline_core.mixing import buffer_sizes, report
from pipeline_core.mixing.buffer_sizes import Trial
from pipeline_core.mixing.score import Scenario, overview, sweep
from pipeline_core.panels.charts import for_browser, legend
from pipeline_core.panels.job import Job, Update
from pipeline_core.player import elements
from pipeline_core.player.markup import Content, Html, joined, paragraphs, phrase, tag
from pipeline_core.text import Text

_BATCHES = "spread", "first"


def _scenario(job: Job) -> Scenario:
    return mixing.scenario(job.link, partial(job.long, "uploads.reading", mixing.read_labels))


def results(job: Job) -> Iterator[Update]:
    text, scenario = job.text, _scenario(job)
    which = "first" if job.value("which") == "first" else "spread"
    found, trials = job.quick(overview, scenario.data, scenario.pipeline), _trials(job, scenario)
    classes, caveat = charts.classes(scenario, found, which, text), report.warning(scenario, text)
    grouped = [(text("mixing.grouped"), "")] * (
        scenario.data.classes > len(report.legend(scenario))
    )
    labels = {name: text(f"mixing.batches.{name}") for name in _BATCHES}
    prints = phrase(text("mixing.first_records" if job.link.uploads else "mixing.prints"))
    parts = {
        "warning": elements.note("warning", caveat) if caveat else "",
        "charts": for_browser([*charts.order(scenario, found, text).charts, *classes.charts]),
        "key": joined(
            legend([*classes.legend, *grouped]),
            elements.options(
                "which", labels, which, aria_label=text("mixing.which"), data_submits=True
            ),
            elements.export_button("summary", text),
        ),
        "score": _verdict(scenario, trials, text),
        "rows": _rows(scenario, trials, text),
        "prints": joined(tag("p", prints), tag("pre", str(np.array(found.first)))),
    }
    yield {"parts": parts}


def _trials(job: Job, scenario: Scenario) -> dict[int, Trial]:
    """The round sizes are tried apart, so that a change of buffer_size finds them cached."""
    tried = partial(
        job.quick, buffer_sizes.trials, scenario.data, replace(scenario.pipeline, buffer_size=1)
    )
    found, held = tried(buffer_sizes.round_sizes(scenario.data.n)), scenario.pipeline.buffer_size
    return found if min(held, scenario.data.n) in found else found | tried([held])


def _verdict(scenario: Scenario, trials: dict[int, Trial], text: Text) -> Html:
    held = min(scenario.pipeline.buffer_size, scenario.data.n)
    verdict = text(
        "mixing.verdict",
        score=trials[held].score,
        memory=report.memory(scenario.bytes_held(held)),
        classes=trials[held].classes_per_batch,
        perfect=trials[scenario.data.n].classes_per_batch,
    )
    return paragraphs(verdict)


def _rows(scenario: Scenario, trials: dict[int, Trial], text: Text) -> Html:
    """One row for each size of buffer, which a click sets."""
    n, current = scenario.data.n, scenario.pipeline.buffer_size
    colours = [colour for _, colour in report.legend(scenario)]
    columns = ("size", "score", "memory", "batches")
    headings = [text(f"mixing.rows.{name}", count=len(trials[n].batches)) for name in columns]
    rows = [tag("div.size-row.soft", _cells(*headings), aria_hidden="true")]
    for size in buffer_sizes.offered_sizes(n, current):
        trial, memory = trials[min(size, n)], report.memory(scenario.bytes_held(size))
        score, kind = f"{trial.score:.0%}", "current" if size == current else "choose"
        cells = _cells(
            f"{size:,}", score, memory, (_batch(each, colours) for each in trial.batches)
        )
        label = text(f"mixing.rows.{kind}", size=size, score=score, memory=memory)
        change = {"data_setting": "buffer_size", "value": size}
        rows.append(
            tag(f"button.size-row.{kind}", cells, type="button", aria_label=label, **change)
        )
    return joined(paragraphs(text("mixing.rows.title")), tag("div.size-rows", rows))


def _cells(size: str, score: str, memory: str, batches: Content) -> list[Html]:
    return [tag("b", size), tag("span", score), tag("span", memory), tag("div", batches)]


def _batch(counts: list[int], colours: list[str]) -> Html:
    """A box in which each group of classes has a stripe as wide as its share."""
    stripes = ", ".join(
        f"{colour} 0 {end / sum(counts):.2%}"
        for colour, count, end in zip(colours, counts, accumulate(counts), strict=False)
        if count
    )
    return tag("i", style=f"background: linear-gradient(to right, {stripes})")


def advice(job: Job) -> Iterator[Update]:
    text, scenario, target = job.text, _scenario(job), mixing.target(job.link)
    if report.warning(scenario, text):
        yield {"parts": {"charts": "", "advice": ""}}
        return
    data, pipeline = scenario.data, scenario.pipeline
    # The sweep sets the buffer's size itself, so a change of it must not repeat the sweep.
    found = job.long("mixing.sweeping", sweep, data, replace(pipeline, buffer_size=1), target)
    curves = charts.sweep(scenario, found, target, job.quick(overview, data, pipeline).score, text)
    said = tag("div.summary", paragraphs(report.advice(scenario, found, target, text)))
    export = elements.export_button("sweep", text)
    yield {"parts": {"charts": for_browser(curves.charts), "advice": joined(said, export)}}
