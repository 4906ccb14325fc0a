"""The page of one lesson. The stage is sent first, and charts are built only when opened."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pipeline_core.lessons.lesson import Lesson, Link
from pipeline_core.text import Text
from pipeline_core.ui import address, controls, player


def show(lesson: Lesson, extra: Callable[[Text], None] | None = None) -> None:
    text = address.text()
    _live(lesson, text)
    with st.container(key="prose"):
        st.markdown(text(f"{lesson.route}.explanation"), anchors=False)
    if extra:
        extra(text)


@st.fragment  # A control reruns this part only.
def _live(lesson: Lesson, text: Text) -> None:
    link, step, problems = _from_url(lesson, text)
    above = st.container(gap="xsmall")
    player.show(link, text, step)
    with above.container(
        key="title", horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        st.title(text(f"{lesson.route}.title"), anchor=False, width="content")
        controls.presets(link, text)
    with above.container(key="controls", gap="xxsmall"):
        controls.show(link, text)
        address.warn(problems)
    _charts(link, text)


def _from_url(lesson: Lesson, text: Text) -> tuple[Link, int, list[str]]:
    values, found = address.read(lesson.settings)
    link, problems = lesson.link(**values), [problem.describe(text) for problem in found]
    try:
        link.run()
    except ValueError as mismatch:
        link = link.changed()
        problems.append(text("problem.schedule", detail=mismatch))
    last = len(player.payload(link, text.lang)["moments"]) - 1
    if values.get("step", 0) > last:
        problems.append(text("problem.step", given=values["step"], last=last))
    if found:
        problems.append(text("problem.ignored"))
    return link, min(values.get("step", 0), last), problems


def _charts(link: Link, text: Text) -> None:
    trace = link.run().trace
    assert trace is not None
    kinds = {place.kind for place in trace.places.values()}
    shuffles = "buffer" in kinds or any(
        "min_after_dequeue" in p.facts for p in trace.places.values()
    )
    # Each chart's function in `charts`, its arguments, and its key in the text catalogue.
    charts: list[tuple[str, tuple[Any, ...], str]] = [
        ("comparison", (comparison,), comparison.setting) for comparison in link.lesson.comparisons
    ]
    charts += [("positions", (), "positions")] if shuffles else []
    charts += [("activity", (), "activity")] if "thread" in kinds else []
    for function, arguments, name in charts:
        key = f"chart_{link.lesson.route}_{name}"
        panel = st.expander(text(f"charts.{name}.title"), key=key, on_change="rerun")
        if panel.open:
            # Altair and pandas take a second to import, which the stage should not wait for.
            from pipeline_core.ui import charts as altair_charts

            panel.markdown(text(f"charts.{name}.note"))
            for spec in getattr(altair_charts, function)(link, text.lang, *arguments):
                panel.vega_lite_chart(spec, width="stretch")
