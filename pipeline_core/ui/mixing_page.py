"""Choosing a buffer_size for a dataset of real size."""

from dataclasses import replace
from html import escape

import numpy as np
import streamlit as st

from pipeline_core import workers
from pipeline_core.lessons import batch
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.mixing import LESSON, described, uploaded
from pipeline_core.mixing import buffer_sizes, report
from pipeline_core.mixing import score as mixing
from pipeline_core.mixing.buffer_sizes import Trial
from pipeline_core.mixing.labelling import labelling
from pipeline_core.mixing.score import Overview, Scenario
from pipeline_core.text import Text
from pipeline_core.ui import address, cards, jobs, mixing_rows, upload_panel
from pipeline_core.ui import mixing_charts as charts
from pipeline_core.ui import mixing_controls as controls


def show() -> None:
    text = address.text()
    view, found = address.view(LESSON)
    link = upload_panel.attached(view.link)
    intro, right = cards.columns()
    if not st.context.is_embedded:
        with intro:
            _introduce(link, text)
    screen = right.container(key="mixing_screen")
    top, lower = cards.card(screen, "mixing"), screen.container(key="mixing_lower")
    rows, program = cards.card(lower, "rows"), cards.card(lower, "program")
    advice = right.container()
    with top:
        label = controls.settings(link, text)
        problems = [problem.describe(text) for problem in (*found, *controls.refused())]
        # A container of their own keeps the charts in place when the warnings come and go.
        notes = st.container(key="mixing_notes")
    with notes:
        address.warn(problems + upload_panel.problems_with(link, text))
    with program:
        _show_program(link, text)
    with right:
        upload_panel.panel(link, text)
    with cards.card(right, "explanation"):
        st.header(text("mixing.explanation_title"), anchor=False)
        st.markdown(f"{text('mixing.definition')}\n\n{text('mixing.explanation')}")
    try:
        with notes:
            scenario = _scenario(link, label, text)
            caveat = report.warning(scenario, text)
            address.warn([caveat] if caveat else [], "label")
        data, pipe = scenario.data, scenario.pipeline
        overview = jobs.call(workers.PROGRAMS, mixing.overview, data, pipe, private=bool(data.own))
        trials = _trials(scenario)
        with top:
            _show_charts(scenario, overview, text)
            _show_verdict(scenario, trials, text)
        with rows:
            mixing_rows.show(scenario, trials, text)
        with program:
            st.markdown(text("mixing.first_records" if link.uploads else "mixing.prints"))
            st.code(str(np.array(overview.first)), language=None, wrap_lines=True)
        if not caveat:
            with cards.card(advice, "advice"):
                _advise(link, scenario, overview.score, text)
    except workers.WorkerError as error:
        notes.error(text(error.key))
    except ValueError as problem:
        notes.warning(text(str(problem), examples=mixing.MAX_EXAMPLES, classes=mixing.MAX_CLASSES))


def _introduce(link: Link, text: Text) -> None:
    cards.heading(text("mixing.kicker"), text("mixing.title"))
    cards.steps([text(f"mixing.guide.{part}") for part in ("why", "score", "size", "shards")])
    # The presets describe other datasets, and would say nothing about the visitor's own.
    if not link.uploads:
        st.markdown(text("mixing.presets_lead"))
        controls.presets(link, text)
        values = link.values
        each = report.memory(values["bytes_per_example"])
        st.caption(text(f"mixing.assumed.{values['stored']}", count=values["shards"], memory=each))
    with st.container(key="page_foot"):
        address.link_to(batch.LESSON.link(), text("mixing.next"))


def _scenario(link: Link, label: str | None, text: Text) -> Scenario:
    if link.uploads is None:
        return described(link.values)
    if label is None:
        raise ValueError("uploads.no_label")
    contents = jobs.Unkeyed(link.uploads.contents.values())
    with jobs.progress_bar(text("uploads.reading")) as progress:
        found = jobs.call(
            workers.LONG_JOBS, labelling, contents, label, progress=progress, private=True
        )
    return uploaded(link.values, label, found)


def _trials(scenario: Scenario) -> dict[int, Trial]:
    """The round sizes are a job of their own, so that a change of buffer_size finds them cached."""
    data, pipe = scenario.data, replace(scenario.pipeline, buffer_size=1)

    def tried(sizes: list[int]) -> dict[int, Trial]:
        private = bool(data.own)
        return jobs.call(workers.PROGRAMS, buffer_sizes.trials, data, pipe, sizes, private=private)

    found, held = tried(buffer_sizes.round_sizes(data.n)), scenario.pipeline.buffer_size
    return found if min(held, data.n) in found else found | tried([held])


def _show_charts(scenario: Scenario, found: Overview, text: Text) -> None:
    figures = st.container(key="mixing_charts")
    groups = report.legend(scenario)
    with st.container(key="mixing_key", horizontal=True, vertical_alignment="center"):
        st.container(key="legend").html(charts.legend(groups, scenario.data.classes, text))
        which = st.segmented_control(
            text("mixing.which"),
            ("spread", "first"),
            default="spread",
            required=True,
            format_func=lambda name: text(f"mixing.batches.{name}"),
            label_visibility="collapsed",
        )
    specs = {"order_title": charts.positions(found, scenario.data.n, text)}
    for name in "this", "perfect":
        specs[f"mix.{name}"] = charts.classes(found.mixes[which, name], groups, text)
    for title, spec in specs.items():
        with figures.container():
            st.markdown(f"**{text(f'mixing.{title}')}**")
            st.vega_lite_chart(spec, width="stretch", height="stretch")


def _show_verdict(scenario: Scenario, trials: dict[int, Trial], text: Text) -> None:
    held = min(scenario.pipeline.buffer_size, scenario.data.n)
    verdict = text(
        "mixing.verdict",
        score=trials[held].score,
        memory=report.memory(held * scenario.bytes_per_example),
        classes=trials[held].classes_per_batch,
        perfect=trials[scenario.data.n].classes_per_batch,
    )
    st.container(key="score").markdown(verdict)


def _show_program(link: Link, text: Text) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.markdown(f"**{text('mixing.program')}**", width="content")
        st.popover(text("mixing.whole_program"), type="tertiary").code(link.program)
    lines = [line for line in link.program.splitlines() if line.startswith(("dataset", "print"))]
    # A shuffle of the shards may come first, and may read the same as that of the buffer.
    marked = max(index for index, line in enumerate(lines) if ".shuffle(" in line)
    rows = (
        f"<mark>{escape(line)}</mark>" if index == marked else f"<span>{escape(line)}</span>"
        for index, line in enumerate(lines)
    )
    st.html(f'<code class="program-lines">{"".join(rows)}</code>')


def _advise(link: Link, scenario: Scenario, score: float, text: Text) -> None:
    st.header(text("mixing.advice_title"), anchor=False)
    data, pipe, each = scenario.data, scenario.pipeline, scenario.bytes_per_example
    left, right = st.columns([3, 2], gap="medium")
    with right:
        controls.distance(link, text)
    target = 1 - link.values["distance"] / 100
    with left, jobs.progress_bar(text("mixing.sweeping")) as progress:
        # The sweep sets the buffer's size itself, so a change of it must not repeat the sweep.
        arguments = data, replace(pipe, buffer_size=1), target
        found = jobs.call(
            workers.LONG_JOBS, mixing.sweep, *arguments, progress=progress, private=bool(data.own)
        )
    left.vega_lite_chart(
        charts.sweep(found.curves, target, (pipe.buffer_size, score), each, text), width="stretch"
    )
    right.container(key="advice").markdown(report.advice(scenario, found, target, text))
