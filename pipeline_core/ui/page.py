"""What the files in pages/ show: a component, with documents above and below it."""

import streamlit as st

from pipeline_core import documents, workers
from pipeline_core.lessons import playground
from pipeline_core.lessons.lesson import Lesson
from pipeline_core.lessons.links import ROUTES
from pipeline_core.player import scripts
from pipeline_core.text import Text
from pipeline_core.ui import address, long_values, navigation, player


def show(route: str) -> None:
    text = address.text()
    above, below = documents.of_page(route, text.lang)
    if route not in ROUTES:
        address.warn([problem.describe(text) for problem in address.read()[1]])
    _document(above, "above", route, text)
    if route == "start":
        player.show(player.load(f"shuffle?lang={text.lang}"), demo=True)
    elif route == "playground":
        # Outside the fragment, this large script is not sent again with every run.
        with st.container(key="unseen_codemirror"):
            st.components.v2.component("codemirror", js=scripts.codemirror_script())(
                key="codemirror"
            )
        _playground(text)
    elif route in ROUTES:
        _lesson(ROUTES[route], text)
    if not (st.context.is_embedded and route in ROUTES):
        _document(below, "below", route, text)


def _document(html: str, key: str, route: str, text: Text) -> None:
    if not html:
        return
    component = scripts.document()
    mount = st.components.v2.component(
        component.name, html=component.html, css=component.css, js=component.js
    )
    data = {
        "html": html,
        "tag": text("language_tag"),
        "preferences": address.preferences(),
        "embedded": st.context.is_embedded,
    }
    if leaving := mount(key=key, data=data, on_leave_change=lambda: None).leave:
        navigation.switch_to(leaving, as_the_bar_does=route == "start")


@st.fragment  # A control reruns this part only.
def _lesson(lesson: Lesson, text: Text) -> None:
    place = address.of_page(lesson)
    try:
        screen = player.load(place)
    except workers.WorkerError as error:
        screen = player.without_run(place, text(error.key))
    player.show(screen)


@st.fragment
def _playground(text: Text) -> None:
    lesson = playground.LESSON
    own = lesson.link(**address.current(lesson).values | {"upload": False}).query
    # The navigation bar leads back to it.
    st.session_state["query_of_playground"] = long_values.shortened(own)
    place = address.of_page(lesson)
    try:
        with st.container(key="first_run"), st.spinner(text("editor.running")):
            screen = player.load(place)
    except (workers.WorkerError, ValueError) as error:
        screen = player.without_run(
            place, str(error) if isinstance(error, ValueError) else text(error.key)
        )
    rejected = st.session_state.pop("rejected", [])
    too_long = [text("playground.too_long_for_a_link")] * long_values.are_needed(screen.view.query)
    player.show(screen, warnings=too_long + rejected, rejected=bool(rejected))
