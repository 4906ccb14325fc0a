"""Hosts the component: passes its requests to `screen.answer`, and keeps the URL in step."""

import json
import time
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import urlencode

import streamlit as st

from pipeline_core import workers
from pipeline_core.lessons.lesson import Lesson
from pipeline_core.lessons.links import ROUTES, query_of, route_of, view_of
from pipeline_core.lessons.view import View
from pipeline_core.paths import asset
from pipeline_core.player.screen import Request, answer
from pipeline_core.player.scripts import player_script, player_styles
from pipeline_core.ui import address, downloads, jobs, long_values, upload_panel

_LONGEST_QR = 2000  # Characters. A denser code cannot be read from a screen.


class Screen(NamedTuple):
    view: View  # As much of the address as could be shown.
    data: dict[str, Any]
    json: str  # The same data. As one string, it costs Streamlit nothing to pass on.


def load(place: str, choose: tuple[int, int] | None = None) -> Screen:
    """The answer for an address. Raises WorkerError, or ValueError if its files cannot be used."""
    lesson = ROUTES[route_of(place)]
    uploads = upload_panel.held() if "upload" in place else None
    pool = workers.PROGRAMS if uploads or lesson.link().pasted else workers.LESSONS
    request: Request = {"address": place, "room": st.session_state.get("room", "desk")}
    if choose:
        request["choose"] = choose
    encoded = jobs.call(pool, answer, request, uploads, private=uploads is not None)
    data = json.loads(encoded)
    view = view_of(lesson, [*query_of(data["link"]), *data["options"].items()])[0]
    pin = view.pin and upload_panel.attached(view.pin)
    return Screen(replace(view, link=upload_panel.attached(view.link), pin=pin), data, encoded)


def show(screen: Screen, demo: bool = False, **extra: Any) -> None:
    """A demo plays by itself, and leaves the URL alone. `extra` is added to the data."""
    view, lesson = screen.view, screen.view.link.lesson
    key = f"player_{'demo' if demo else lesson.route}"
    request = st.session_state.pop(f"{key}_request", {})
    if request.get("do") == "go" and (route := route_of(request["address"])) != lesson.route:
        # A plain link would start a session without the uploads.
        st.switch_page(address.page_of(route), query_params=dict(query_of(request["address"])))
    files = view.link.uploads.contents if view.link.uploads else {}
    extra |= {
        "files": str(hash(tuple(files.items()))),  # One link can stand for other files than before.
        "demo": demo,
        "embedded": st.context.is_embedded,
        "step": None if demo else address.view(lesson)[0].step,
        "cue": st.session_state.get("cue", 0),
        "answered": st.session_state.get("answered"),
        "sent": time.monotonic(),  # After Back, the component needs a call even for equal data.
        "qr": _qr(request["url"]) if request.get("do") == "qr" else None,
    }
    if (query := long_values.shortened(view.query)) != view.query:
        extra["kept"] = f"{lesson.route}?{urlencode(query)}"

    def called() -> None:
        asked = st.session_state[key]["request"]
        # After it has interrupted a run, Streamlit calls back again for the same request.
        if asked and asked["id"] != st.session_state.get("answered"):
            st.session_state.update({"answered": asked["id"], "room": asked["room"]})
            st.session_state[f"{key}_request"] = asked
            _navigate(lesson, asked)

    # Components belong to the running server, so this registers once or changes nothing.
    player = st.components.v2.component(
        "player", html=asset("player/player.html"), css=player_styles(), js=player_script()
    )
    player(key=key, data={"screen": screen.json, "host": extra}, on_request_change=called)
    if request.get("do") == "export":
        downloads.dialog(replace(view, step=request["step"]), len(screen.data["moments"]) - 1)


def _navigate(lesson: Lesson, request: dict[str, Any]) -> None:
    if route_of(request.get("address", "")) != lesson.route:
        return
    target = view_of(lesson, query_of(request["address"]))[0]
    if not address.is_outdated(target.link):
        choice = request.get("choose")
        address.show(load(request["address"], tuple(choice)).view if choice else target)


def _qr(url: str) -> dict[str, str]:
    import segno

    if len(url) > _LONGEST_QR:
        return {"url": url, "image": ""}
    code = segno.make_qr(url, error="l")
    return {"url": url, "image": code.svg_data_uri(light="white", omitsize=True)}
