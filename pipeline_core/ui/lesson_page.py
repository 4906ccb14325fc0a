"""The page of one lesson. The stage is sent first, and charts are built only when opened."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from pipeline_core import workers
from pipeline_core.lessons.lesson import Lesson, Link
from pipeline_core.lessons.questions import QUESTIONS
from pipeline_core.lessons.view import View
from pipeline_core.player.rendered_run import compared_settings
from pipeline_core.simulation import ScheduleError
from pipeline_core.text import Text
from pipeline_core.ui import (
    address,
    controls,
    figures,
    jobs,
    player,
    quiz,
    search_panels,
    upload_panel,
)

HEAD_START = 0.1  # Seconds by which a changed stage goes out before its controls.


def show(lesson: Lesson, extra: Callable[[Text], None] | None = None) -> None:
    text = address.text()
    _live(lesson, text)
    if st.context.is_embedded:
        return
    st.container(key="prose").markdown(text(f"{lesson.route}.explanation"), anchors=False)
    if extra:
        extra(text)


@st.fragment  # A control reruns this part only.
def _live(lesson: Lesson, text: Text) -> None:
    try:
        view, data, problems = from_url(lesson, text)
    except workers.WorkerError as error:
        st.error(text(error.key))
        upload_panel.panel(address.view(lesson)[0].link, text)
        return
    link = view.link
    above = st.container(gap="xsmall")
    player.show(view, data | quiz.goal(link, text))
    _let_the_stage_paint(link)
    with above:
        controls.heading(link, text)
    with above.container(key="controls", gap="xxsmall"):
        controls.show(link, text)
        address.warn(problems)
    panels(link, data, text)


def _let_the_stage_paint(link: Link) -> None:
    """Sent together, the stage would wait for the browser to redraw every control."""
    route, before = st.session_state.get("on_stage", ("", ""))
    st.session_state["on_stage"] = (link.lesson.route, str(link))
    if route == link.lesson.route and before != str(link):
        time.sleep(HEAD_START)


def panels(link: Link, data: dict[str, Any], text: Text) -> None:
    """What stands under the player. Each panel costs nothing until it is opened."""
    with st.container(gap="xsmall"):
        if not st.context.is_embedded:
            if link.lesson.route in QUESTIONS and not link.untrusted:
                search_panels.panel("quiz", quiz.show, link, text)
            search_panels.panel("outcomes", search_panels.outcomes, link, text)
            search_panels.panel("explain", search_panels.explain, link, text)
            if "upload" in link.values:
                upload_panel.panel(link, text)
            if not link.untrusted:
                _charts(link, data, text)
        if data["racy"]:
            search_panels.badge(link, text)


def from_url(lesson: Lesson, text: Text) -> tuple[View, dict[str, Any], list[str]]:
    """As much of the URL as can be shown, the player's data, and what is wrong with the rest."""
    view, found = address.view(lesson)
    view = replace(view, link=upload_panel.attached(view.link))
    problems = [problem.describe(text) for problem in found]
    if view.pin:
        view = replace(view, pin=upload_panel.attached(view.pin))
        try:
            player.load(View(view.pin or view.link, view.lang))
        except ScheduleError as error:
            view = replace(view, pin=None)
            problems.append(f"pin: {error.describe(text)}")
    try:
        data = player.load(view)
    except ScheduleError as error:
        view = replace(view, link=view.link.changed())
        data = player.load(view)
        problems.append(error.describe(text))
    last = len(data["moments"]) - 1
    if view.step and view.step > last:
        problems.append(text("problem.step", given=view.step, last=last))
    problems += [text("problem.ignored")] * bool(problems)
    return view, data, problems + upload_panel.problems_with(view.link, text)


def _charts(link: Link, data: dict[str, Any], text: Text) -> None:
    def panel(name: str) -> Any:
        key = f"chart_{link.lesson.route}_{name}"
        return st.expander(text(f"charts.{name}.title"), key=key, on_change="rerun")

    for comparison in link.lesson.comparisons:
        if (opened := panel(comparison.setting)).open:
            figure = jobs.call(None, compared_settings, link, text.lang, comparison)
            with opened:
                st.markdown(figure.caption)
                html = figures.scrolling_svg(figure.svg, figure.size, figure.gist)
                figures.show(html, f"comparison_{comparison.setting}")
    for name, applies in ("positions", data["shuffles"]), ("activity", data["threads"]):
        if applies and (opened := panel(name)).open:
            # Altair and pandas take a second to import, which the stage should not wait for.
            from pipeline_core.ui import charts

            note, specs = jobs.call(None, getattr(charts, name), link, text.lang)
            opened.markdown(note)
            for spec in specs:
                opened.vega_lite_chart(spec, width="stretch")
