"""Choosing a buffer_size for a dataset of real size."""

from dataclasses import replace

import streamlit as st

from pipeline_core import workers
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.mixing import LESSON, described, uploaded
from pipeline_core.mixing import report
from pipeline_core.mixing import score as mixing
from pipeline_core.mixing.labelling import labelling
from pipeline_core.mixing.score import Scenario
from pipeline_core.records.feature_choice import label_names
from pipeline_core.text import Text
from pipeline_core.ui import address, controls, jobs, upload_panel
from pipeline_core.ui import mixing_charts as charts

_FORMS = {
    "dataset": ("n", "classes", "shards", "bytes_per_example", "stored"),
    "pipeline": ("cycle_length", "buffer_size", "batch_size", "seed", "shuffle_shards"),
}
_SETTINGS = {setting.name: setting for setting in LESSON.settings}


def show() -> None:
    text = address.text()
    view, found = address.view(LESSON)
    link = upload_panel.attached(view.link)
    controls.heading(link, text)
    for column, (form, names) in zip(
        st.columns([8, 7], border=True, gap="small"), _FORMS.items(), strict=True
    ):
        column.markdown(f"**{text(f'mixing.{form}')}**")
        with column.container(key=form, horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            for name in names:
                if name not in LESSON.unused(link.values):
                    controls.field(link, _SETTINGS[name], text)
            if form == "dataset":
                label = _choose_label(link, text)
    address.warn(
        [problem.describe(text) for problem in found] + upload_panel.problems_with(link, text)
    )
    results, rest = st.container(), st.container()
    with rest:
        st.header(text("mixing.program"), anchor=False)
        st.code(link.program)
        upload_panel.panel(link, text)
        st.container(key="prose").markdown(text("mixing.explanation"), anchors=False)
    with results:
        try:
            scenario = (
                _uploaded_scenario(link, label, text) if link.uploads else described(link.values)
            )
            caveat = report.warning(scenario, text)
            address.warn([caveat] if caveat else [], "label")
            score = _show_score(scenario, text)
            if not caveat:
                _advise(link, scenario, score, text)
        except workers.WorkerError as error:
            st.error(text(error.key))
        except ValueError as problem:
            st.warning(text(str(problem), examples=mixing.MAX_EXAMPLES, classes=mixing.MAX_CLASSES))


def _choose_label(link: Link, text: Text) -> str | None:
    if not link.uploads:
        return None
    names = label_names(link.uploads.inspections)
    if link.values["label"] not in names:
        link = link.changed(label=names[0] if names else None)
    chosen: str | None = st.selectbox(
        options=names, width=360, **controls.widget_arguments(link, _SETTINGS["label"], text)
    )
    return chosen


def _uploaded_scenario(link: Link, label: str | None, text: Text) -> Scenario:
    if label is None or link.uploads is None:
        raise ValueError("uploads.no_label")
    contents = jobs.Unkeyed(link.uploads.contents.values())
    with jobs.progress_bar(text("uploads.reading")) as progress:
        found = jobs.call(
            workers.LONG_JOBS, labelling, contents, label, progress=progress, private=True
        )
    return uploaded(link.values, label, found)


def _show_score(scenario: Scenario, text: Text) -> float:
    """Shows the score beside charts of the order that it sums up, and returns it."""
    data, pipe = scenario.data, scenario.pipeline
    found = jobs.call(workers.PROGRAMS, mixing.overview, data, pipe, private=bool(data.own))
    with st.container(key="score", gap="xxsmall"):
        st.markdown(report.verdict(scenario, found, text))
        st.caption(text("mixing.definition"))
    order, batches = st.columns([1, 2], gap="small")
    order.markdown(f"**{text('mixing.order_title')}**")
    order.vega_lite_chart(charts.positions(found, data.n, text), width="stretch")
    which = order.segmented_control(
        text("mixing.which"),
        ("spread", "first"),
        default="spread",
        required=True,
        format_func=lambda name: text(f"mixing.batches.{name}"),
        label_visibility="collapsed",
    )
    groups = report.legend(scenario)
    for column, name in zip(batches.columns(2, gap="small"), ("this", "perfect"), strict=True):
        column.markdown(f"**{text(f'mixing.mix.{name}')}**")
        column.vega_lite_chart(
            charts.classes(found.mixes[which, name], groups, text), width="stretch"
        )
    batches.container(key="legend").html(charts.legend(groups))
    return found.score


def _advise(link: Link, scenario: Scenario, score: float, text: Text) -> None:
    st.header(text("mixing.advice_title"), anchor=False)
    data, pipe, each = scenario.data, scenario.pipeline, scenario.bytes_per_example
    left, right = st.columns([3, 2], gap="medium")
    with right:
        bound = controls.widget_arguments(link, _SETTINGS["distance"], text)
        bound["label"] = text("mixing.distance")
        st.slider(min_value=1, max_value=90, format="%d%%", **bound)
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
