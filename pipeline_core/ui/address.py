"""The URL is the page's only state. Controls write to it, and every rerun reads from it."""

from collections.abc import Iterable
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pipeline_core.lessons.lesson import Lesson, Link
from pipeline_core.lessons.links import Problem, parse_query, view_of
from pipeline_core.lessons.settings import LANG, Setting, Values
from pipeline_core.lessons.view import View
from pipeline_core.paths import ROOT
from pipeline_core.text import Text


def _pairs() -> list[tuple[str, str]]:
    return [(name, value) for name in st.query_params for value in st.query_params.get_all(name)]


def read(settings: Iterable[Setting] = ()) -> tuple[Values, list[Problem]]:
    return parse_query(settings, _pairs())


def view(lesson: Lesson) -> tuple[View, list[Problem]]:
    return view_of(lesson, _pairs())


def text() -> Text:
    return Text(read()[0].get("lang", LANG.default))


def language_query() -> dict[str, str]:
    lang = text().lang
    return {} if lang == LANG.default else {"lang": lang}


def set_language(lang: str) -> None:
    if lang == LANG.default:
        st.query_params.pop("lang", None)
    else:
        st.query_params["lang"] = lang


def show(target: View) -> None:
    # One write, so that the Back button undoes one whole change.
    st.query_params.from_dict(target.query)


def go(link: Link, step: int | None = None) -> None:
    """To another run of this lesson, in the same language and with the same pin."""
    show(replace(view(link.lesson)[0], link=link, step=step))


def send_to_player(link: Link, step: int | None = None, manual: bool = False) -> None:
    """From a panel below it: show this run, and scroll up to it."""
    show(replace(view(link.lesson)[0], link=link, step=step or 0, manual=manual))
    st.session_state["cue"] = st.session_state.get("cue", 0) + 1
    st.rerun()


def link_to(link: Link, label: str, manual: bool = False) -> None:
    page = st.Page(ROOT / "pages" / f"{link.lesson.route}.py")
    st.page_link(
        page,
        label=label,
        query_params=View(link, text().lang, 1 if manual else None, manual=manual).query,
    )


def note(kind: str, key: object, title: str, advice: str = "") -> DeltaGenerator:
    """A coloured box. Its words may quote the visitor, so they are never Markdown."""
    box = st.container(key=f"note_{kind}_{key}", gap="xxsmall")
    for words in filter(None, (title, advice)):
        box.text(words)
    return box


def warn(messages: list[str], key: str = "link") -> None:
    """They quote the link, so they are shown as text, never as Markdown."""
    if messages:
        st.container(key=f"problems_{key}").text("\n".join(dict.fromkeys(messages)))
