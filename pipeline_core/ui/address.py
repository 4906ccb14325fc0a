"""The URL is the page's only state. Controls write to it, and every rerun reads from it.

A request carries the URL that the browser had when it was sent, which may be out of date by the
time it is served. So the session keeps a copy, which only a run of the whole page renews.
"""

from collections.abc import Iterable, Mapping
from urllib.parse import urlencode

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from pipeline_core.lessons.lesson import Lesson, Link
from pipeline_core.lessons.links import Problem, parse_query, view_of
from pipeline_core.lessons.settings import LANG, THEME, Setting, Values
from pipeline_core.lessons.view import View
from pipeline_core.paths import ROOT
from pipeline_core.text import Text
from pipeline_core.ui import long_values


def renew() -> None:
    """Take the request's URL. Every navigation, Back and Forward too, runs the whole page."""
    st.session_state["query"] = _requested()


def _requested() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _write(query: Mapping[str, str | list[str]]) -> None:
    # One write, so that the Back button undoes one whole change.
    st.query_params.from_dict(query)
    renew()


def _pairs() -> list[tuple[str, str]]:
    query: dict[str, list[str]] = st.session_state["query"]
    # The player writes the step into the URL by itself.
    if query | {"step": []} != _requested() | {"step": []}:
        _write(query)
    return [(name, long_values.restored(value)) for name in query for value in query[name]]


def read(settings: Iterable[Setting] = ()) -> tuple[Values, list[Problem]]:
    return parse_query(settings, _pairs())


def view(lesson: Lesson) -> tuple[View, list[Problem]]:
    return view_of(lesson, _pairs())


def of_page(lesson: Lesson) -> str:
    """The page's address as it was given, but without a step, which changes no data."""
    pairs = [(name, value) for name, value in _pairs() if not (name == "step" and value.isdigit())]
    return f"{lesson.route}?{urlencode(pairs)}"


def text() -> Text:
    return Text(read()[0].get("lang", LANG.default))


def preferences() -> dict[str, str]:
    """The language and the theme, which go with the visitor from page to page."""
    values = read()[0]
    chosen = [each for each in (LANG, THEME) if values.get(each.name, each.default) != each.default]
    return {each.name: values[each.name] for each in chosen}


def prefer(setting: Setting, value: str) -> None:
    query = {name: old for name, old in st.session_state["query"].items() if name != setting.name}
    _write(query if value == setting.default else query | {setting.name: value})


def show(target: View) -> None:
    _write(long_values.shortened(target.query))


def current(lesson: Lesson) -> Link:
    """The link in the URL."""
    return view(lesson)[0].link


def page_of(route: str) -> StreamlitPage:
    return st.Page(ROOT / "pages" / f"{route}.py")


def warn(messages: list[str]) -> None:
    """The messages may quote the link, so they are shown as text, never as Markdown."""
    if messages:
        st.container(key="problems").text("\n".join(dict.fromkeys(messages)))
