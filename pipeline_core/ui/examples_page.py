"""For each article: its results beside the simulated ones, then what it gets wrong."""

from urllib.parse import urlsplit

import streamlit as st

from pipeline_core.lessons.articles import (
    ARTICLES,
    ERRATA,
    RESULTS,
    SOURCES,
    ArticleResult,
    name_of,
)
from pipeline_core.lessons.lesson import Link
from pipeline_core.text import Text
from pipeline_core.ui import address, cards


def show() -> None:
    text = address.text()
    holds = {name: result.holds(result.link.run()) for name, result in RESULTS.items()}
    intro, right = cards.columns()
    if not st.context.is_embedded:
        with intro:
            cards.heading(text("examples.kicker"), text("examples.title"))
            facts = {"agree": sum(holds.values()), "total": len(holds), "errors": len(ERRATA)}
            st.markdown(text("examples.lead", **facts))
            cards.steps(
                [f"[{text(f'examples.topics.a{each}')}](#article-{each})" for each in ARTICLES]
            )
            st.caption(text("examples.remarks"))
    with right:
        address.warn([problem.describe(text) for problem in address.read()[1]])
    for article in ARTICLES:
        with cards.card(right, f"article_{article}"):
            _heading(article, text)
            for name, result in RESULTS.items():
                if result.article == article:
                    _result(name, result, holds[name], text)
        with cards.card(right, f"errata_{article}"):
            st.subheader(text("examples.errata_title", name=name_of(article, text)), anchor=False)
            for name, (source, link) in ERRATA.items():
                if source == article:
                    _erratum(name, link, text)


def _heading(article: str, text: Text) -> None:
    """The article's own title, above its translation in any other language."""
    original, translated = (said(f"examples.titles.a{article}") for said in (Text("zh"), text))
    with st.container(key=f"article_title_{article}"):
        st.caption(name_of(article, text))
        st.header(original, anchor=f"article-{article}")
        if translated != original:
            st.markdown(translated)
        if sources := SOURCES.get(article):
            first, second = (f"[{urlsplit(url).hostname}]({url})" for url in sources)
            st.caption(text("examples.sources", first=first, second=second))


def _result(name: str, result: ArticleResult, holds: bool, text: Text) -> None:
    row = st.container(key=f"article_row_result_{name}")
    with row.container():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f"**{text(f'examples.results.{name}.title')}**", width="content")
            verdict = "differs" if not holds else "confirmed" if result.claim else "matches"
            st.badge(text(f"examples.{verdict}"), color="green" if holds else "red")
            st.space("stretch")
            address.link_to(result.link, text("examples.watch"))
        st.markdown(text(f"examples.results.{name}.note"))
    theirs, ours = row.container(), row.container()
    if result.claim:
        theirs.caption(text("examples.claimed"))
        theirs.markdown(text(f"examples.results.{name}.claim"))
    else:
        theirs.caption(text("examples.published" if result.published else "examples.measured"))
        theirs.code(result.printed, language=None, wrap_lines=True)
    ours.caption(text("examples.simulated"))
    ours.code(result.link.run().stdout, language=None, wrap_lines=True)


def _erratum(name: str, link: Link, text: Text) -> None:
    row = st.container(key=f"article_row_erratum_{name}")
    for part in "claim", "truth":
        with row.container():
            st.caption(text(f"examples.{part}"))
            st.markdown(text(f"examples.errata.{name}.{part}"))
    with row:
        address.link_to(link, text("examples.watch"))
