"""The URL is the page's only state. Controls write to it, and every rerun reads from it."""

from collections.abc import Iterable

import streamlit as st

from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import Problem, parse_query
from pipeline_core.lessons.settings import LANG, Setting, Values
from pipeline_core.paths import ROOT
from pipeline_core.text import Text


def read(settings: Iterable[Setting] = ()) -> tuple[Values, list[Problem]]:
    pairs = [(name, value) for name in st.query_params for value in st.query_params.get_all(name)]
    return parse_query(settings, pairs)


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


def go(link: Link) -> None:
    # One write, so that the Back button undoes one whole change.
    st.query_params.from_dict(link.query | language_query())


def link_to(link: Link, label: str) -> None:
    page = st.Page(ROOT / "pages" / f"{link.lesson.route}.py")
    st.page_link(page, label=label, query_params=link.query | language_query())


def warn(messages: list[str]) -> None:
    """They quote the link, so they are shown as text, never as Markdown."""
    if messages:
        st.container(key="problems").text("\n".join(dict.fromkeys(messages)))
