"""Mounts the player. It runs in the browser, and calls back only for what needs Python."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from pipeline_core import workers
from pipeline_core.lessons import playground, searching
from pipeline_core.lessons.view import View
from pipeline_core.paths import asset
from pipeline_core.player.payload import payload, player_script, player_styles
from pipeline_core.ui import address, downloads, jobs, long_values

_LONGEST_QR = 2000  # Characters. A denser code cannot be read from a screen.


def load(view: View) -> dict[str, Any]:
    """Raises ValueError if a schedule does not fit."""
    links = [link for link in (view.link, view.pin) if link]
    pool = workers.PROGRAMS if any(link.untrusted for link in links) else workers.LESSONS
    private = any(link.uploads for link in links)
    narrow = st.session_state.get("narrow", False)
    data = jobs.call(pool, payload, replace(view, step=None), narrow, private=private)
    return data | {"step": view.step}


def show(view: View, data: dict[str, Any], demo: bool = False) -> None:
    """A demo plays by itself, and leaves the URL alone."""
    # Components belong to the running server, so this registers once or changes nothing.
    player = st.components.v2.component(
        "player", html=asset("player.html"), css=player_styles(), js=player_script()
    )
    key = f"player_{'demo' if demo else view.link.lesson.route}"

    def called() -> None:
        request = st.session_state[key]["request"] or {}
        if request.get("do") == "narrow":
            st.session_state["narrow"] = True
        elif address.is_outdated(view.link):
            return
        elif request.get("do") == "pin":
            address.show(replace(view, pin=None if view.pin else view.link, step=request["step"]))
        elif request.get("do") == "manual":
            address.show(replace(view, manual=not view.manual, step=request["step"]))
        elif request.get("do") == "choose":
            _choose(view, int(request["index"]), int(request["answer"]))
        st.session_state[f"{key}_request"] = request

    asked = st.session_state.pop(f"{key}_request", {})
    if asked.get("do") == "edit":  # A plain link would start a session without the uploads.
        target = View(playground.link_to_edit(view.link), view.lang)
        st.switch_page(address.page_of("playground"), query_params=target.query)
    files = view.link.uploads.contents if view.link.uploads else {}
    extra: dict[str, Any] = {
        "files": str(hash(tuple(files.items()))),  # One link can stand for other files than before.
        "demo": demo,
        "cue": st.session_state.get("cue", 0),
        "qr": _qr(asked["url"]) if asked.get("do") == "qr" else None,
    }
    if (query := long_values.shortened(view.query)) != view.query:
        extra["address"] = f"{view.link.lesson.route}?{urlencode(query)}"
        extra["words"] = data["words"] | {"copied": data["words"]["copied_too_long"]}
    player(key=key, data=data | extra, on_request_change=called)
    if asked.get("do") == "export":
        downloads.dialog(replace(view, step=asked["step"]), len(data["moments"]) - 1)


def _choose(view: View, index: int, answer: int) -> None:
    link = view.link
    if link.untrusted:
        schedule, step = workers.PROGRAMS.call(searching.choose, link, index, answer)
    else:
        schedule, step = searching.choose(link, index, answer)
    address.show(replace(view, link=link.changed(schedule=schedule), step=step))
    st.session_state["cue"] = st.session_state.get("cue", 0) + 1


def _qr(url: str) -> dict[str, str]:
    import segno

    if len(url) > _LONGEST_QR:
        return {"url": url, "image": ""}
    code = segno.make_qr(url, error="l")
    return {"url": url, "image": code.svg_data_uri(light="white", omitsize=True)}
