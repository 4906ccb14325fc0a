"""Hosts the component: passes its requests to `screen.answer`, and keeps the URL in step."""

import json
import time
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

import streamlit as st

from pipeline_core import workers
from pipeline_core.lessons.lesson import Lesson
from pipeline_core.lessons.links import ROUTES, query_of, route_of, view_of
from pipeline_core.lessons.view import View
from pipeline_core.panels.results import SHARED
from pipeline_core.player import scripts
from pipeline_core.player.edits import edited
from pipeline_core.player.screen import Request, answer, answer_without_run
from pipeline_core.ui import address, long_values, navigation
from pipeline_core.ui.jobs import visitor


class Screen(NamedTuple):
    view: View  # As much of the address as could be shown.
    json: str  # As one string, the data costs Streamlit nothing to pass on.


def load(place: str, choose: tuple[int, int] | None = None) -> Screen:
    """The answer for an address. Raises WorkerError, or ValueError if its files cannot be used."""
    lesson, request = ROUTES[route_of(place)], _request(place)
    uploads = visitor().uploads if "upload" in place else None
    if lesson.route == "mixing":  # Its answer runs nothing.
        return _screen(answer(request, uploads))
    if choose:
        request["choose"] = choose
    pool = workers.PROGRAMS if uploads or lesson.link().pasted else workers.LESSONS
    results = visitor().results if uploads else SHARED
    return _screen(results.get(answer, [request], partial(pool.call, answer, request, uploads)))


def without_run(place: str, reason: str) -> Screen:
    return _screen(answer_without_run(_request(place), reason))


def _request(place: str) -> Request:
    return {"address": place, "room": st.session_state.get("room", "desk")}


def _screen(encoded: str) -> Screen:
    data = json.loads(encoded)
    lesson = ROUTES[route_of(data["link"])]
    return Screen(view_of(lesson, [*query_of(data["link"]), *data["options"].items()])[0], encoded)


def show(screen: Screen, demo: bool = False, **extra: Any) -> None:
    """A demo plays by itself, and leaves the URL alone. `extra` is added to the data."""
    view, lesson = screen.view, screen.view.link.lesson
    key = f"player_{'demo' if demo else lesson.route}"
    if leaving := st.session_state.pop("leaving_for", None):
        navigation.switch_to(leaving)
    extra |= {
        "files": visitor().version,  # One link can stand for other files than before.
        "demo": demo,
        "embedded": st.context.is_embedded,
        "step": None if demo else address.view(lesson)[0].step,
        "answered": st.session_state.get("answered"),
        "sent": time.monotonic(),  # After Back, the component needs a call even for equal data.
    }
    if (query := long_values.shortened(view.query)) != view.query:
        extra["kept"] = f"{lesson.route}?{urlencode(query)}"

    def called() -> None:
        asked = st.session_state[key]["request"]
        # After it has interrupted a run, Streamlit calls back again for the same request.
        if asked and asked["id"] != st.session_state.get("answered"):
            st.session_state.update({"answered": asked["id"], "room": asked["room"]})
            if "address" in asked:
                _navigate(lesson, asked)

    # Components belong to the running server, so this registers once or changes nothing.
    component = scripts.component_of(lesson.route)
    mount = st.components.v2.component(
        component.name, html=component.html, css=component.css, js=component.js
    )
    mount(key=key, data={"screen": screen.json, "host": extra}, on_request_change=called)


def _navigate(lesson: Lesson, request: dict[str, Any]) -> None:
    if route_of(request["address"]) != lesson.route:
        st.session_state["leaving_for"] = request["address"]
        return
    target = view_of(lesson, query_of(request["address"]))[0]
    if choice := request.get("choose"):
        target = load(request["address"], tuple(choice)).view
    elif edit := request.get("edit"):
        target, st.session_state["rejected"] = edited(target, edit)
        if st.session_state["rejected"] and target.link == address.current(lesson):
            return
    address.show(target)
