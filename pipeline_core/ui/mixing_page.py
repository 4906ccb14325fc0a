"""Choosing a buffer_size for a dataset of real size."""

from itertools import groupby
from typing import NamedTuple

import streamlit as st

from pipeline_core import workers
from pipeline_core.analysis import mixing
from pipeline_core.analysis.labelling import labelling
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.mixing import LESSON, pipeline
from pipeline_core.text import Text
from pipeline_core.ui import address, controls, jobs, uploads
from pipeline_core.ui import mixing_charts as charts

_FORMS = {
    "dataset": ("n", "classes", "shards", "bytes_per_example", "stored"),
    "pipeline": ("cycle_length", "buffer_size", "batch_size", "seed", "shuffle_shards"),
}
_MUCH = 10**9  # Bytes.
_SETTINGS = {setting.name: setting for setting in LESSON.settings}


class _Subject(NamedTuple):
    data: mixing.Data
    pipeline: mixing.Pipeline
    class_names: tuple[str, ...]
    bytes_per_example: int


def show() -> None:
    text = address.text()
    view, found = address.view(LESSON)
    link = uploads.attached(view.link)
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
    address.warn([problem.describe(text) for problem in found] + uploads.complaints(link, text))
    results, rest = st.container(), st.container()
    with rest:
        st.header(text("mixing.program"), anchor=False)
        st.code(link.program)
        uploads.panel(link, text)
        st.container(key="prose").markdown(text("mixing.explanation"), anchors=False)
    with results:
        try:
            subject = _own(link, label, text) if link.uploads else _described(link)
            _advise(link, subject, _survey(subject, text), text)
        except workers.Exhausted:
            st.error(text("problem.exhausted"))
        except ValueError as problem:
            st.warning(text(str(problem), examples=mixing.MAX_EXAMPLES, classes=mixing.MAX_CLASSES))


def _choose_label(link: Link, text: Text) -> str | None:
    if not link.uploads:
        return None
    features = [f for file in link.uploads.files for f in file.inspection.features]
    usable = {f.name for f in features if not f.sequence and f.dtype != "float32"}
    names = sorted(usable, key=lambda name: ("label" not in name.lower(), name))
    if link.values["label"] not in names:
        link = link.changed(label=names[0] if names else None)
    chosen: str | None = st.selectbox(
        options=names, width=360, **controls.bound(link, _SETTINGS["label"], text)
    )
    return chosen


def _described(link: Link) -> _Subject:
    values = link.values
    if max(values["classes"], values["shards"]) > values["n"]:
        raise ValueError("mixing.too_few")
    data = mixing.Data(values["n"], values["classes"], values["stored"] == "by_class")
    names = tuple(map(str, range(data.classes)))
    return _Subject(data, pipeline(values), names, values["bytes_per_example"])


def _own(link: Link, label: str | None, text: Text) -> _Subject:
    if label is None or link.uploads is None:
        raise ValueError("uploads.no_label")
    contents = jobs.Unnamed(link.uploads.contents.values())
    with jobs.progress_bar(text("uploads.reading")) as progress:
        found = jobs.call(
            workers.CHORES, labelling, contents, label, progress=progress, private=True
        )
    data = mixing.Data(sum(found.shard_sizes), len(found.names), own=found.labels, feature=label)
    return _Subject(
        data, pipeline(link.values, found.shard_sizes), found.names, found.bytes_per_example
    )


def _survey(subject: _Subject, text: Text) -> float:
    """The score, never without the order that it sums up."""
    data, pipe = subject.data, subject.pipeline
    found = jobs.call(workers.PROGRAMS, mixing.overview, data, pipe, private=bool(data.own))
    memory = charts.memory(min(pipe.buffer_size, data.n) * subject.bytes_per_example)
    with st.container(key="score", gap="xxsmall"):
        st.markdown(
            text(
                "mixing.score",
                score=found.score,
                memory=memory,
                first=" ".join(map(str, found.first[:6])),
            )
        )
        st.caption(text("mixing.definition"))
    order, this, perfect = st.columns(3, gap="small")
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
    count = min(mixing.GROUPS, data.classes)
    grouped = groupby(enumerate(subject.class_names), lambda item: item[0] * count // data.classes)
    members = [[name for _, name in group] for _, group in grouped]
    groups = [names[0] if len(names) == 1 else f"{names[0]}–{names[-1]}" for names in members]
    for column, name in (this, "this"), (perfect, "perfect"):
        column.markdown(f"**{text(f'mixing.mix.{name}')}**")
        column.vega_lite_chart(
            charts.classes(found.mixes[which, name], groups, text), width="stretch"
        )
    return found.score


def _advise(link: Link, subject: _Subject, score: float, text: Text) -> None:
    st.header(text("mixing.advice_title"), anchor=False)
    data, pipe, each = subject.data, subject.pipeline, subject.bytes_per_example
    left, right = st.columns([3, 2], gap="medium")
    with right:
        bound = controls.bound(link, _SETTINGS["distance"], text)
        bound["label"] = text("mixing.distance")
        st.slider(min_value=1, max_value=90, format="%d%%", **bound)
    target = 1 - link.values["distance"] / 100
    with left, jobs.progress_bar(text("mixing.sweeping")) as progress:
        # The sweep sets these itself, so a change of them must not repeat it.
        arguments = data, pipe.for_sweep(), target
        curves = jobs.call(
            workers.CHORES, mixing.sweep, *arguments, progress=progress, private=bool(data.own)
        )
    left.vega_lite_chart(
        charts.sweep(curves, target, (pipe.buffer_size, score), each, text), width="stretch"
    )
    lines = [text("mixing.advice.lead", target=target)]
    for name, curve in curves.items():
        shards = len(curve.pipeline.shard_sizes)
        facts = {
            "size": curve.enough,
            "memory": charts.memory(curve.enough * each),
            "shards": shards,
        }
        key = "resharded" if shards != len(pipe.shard_sizes) else name
        lines.append(text(f"mixing.advice.{key}", cycle=curve.pipeline.cycle_length, **facts))
    smallest = min(curve.enough for curve in curves.values())
    if smallest < pipe.batch_size:
        lines.append(text("mixing.advice.classes_only"))
    elif smallest * each > _MUCH:
        lines.append(text("mixing.advice.rewrite"))
    right.container(key="advice").markdown("\n".join(lines))
