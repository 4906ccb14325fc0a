"""Each published result beside the simulated one, then what the articles get wrong."""

from itertools import groupby

import streamlit as st

from pipeline_core.lessons.articles import ERRATA, RESULTS, ArticleResult
from pipeline_core.text import Text
from pipeline_core.ui import address


def show() -> None:
    text = address.text()
    runs = {name: example.link.run() for name, example in RESULTS.items()}
    holds = {name: RESULTS[name].holds(run) for name, run in runs.items()}
    with st.container(key="welcome", gap="xxsmall"):
        st.title(text("examples.title"), anchor=False)
        st.markdown(text("examples.lead", agree=sum(holds.values()), total=len(holds)))
        address.warn([problem.describe(text) for problem in address.read()[1]])
    for article, names in groupby(RESULTS, lambda name: RESULTS[name].article):
        title = text("examples.article", number=article)
        st.header(f"{title} · {text(f'examples.topics.a{article}')}", anchor=False)
        for name in names:
            _result(name, RESULTS[name], runs[name].stdout, holds[name], text)
    st.header(text("examples.errata_title"), anchor=False)
    for name, (article, link) in ERRATA.items():
        claim, truth, watch = st.container(border=True).columns(
            [4, 5, 1.3], vertical_alignment="center"
        )
        source = text("examples.article", number=article)
        claim.markdown(f"**{source}** · {text(f'examples.errata.{name}.claim')}")
        truth.markdown(f"**TensorFlow** · {text(f'examples.errata.{name}.truth')}")
        with watch:
            address.link_to(link, text("examples.watch"))


def _result(name: str, example: ArticleResult, stdout: str, holds: bool, text: Text) -> None:
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{text(f'examples.results.{name}.title')}**", width="content")
            verdict = "differs" if not holds else "confirmed" if example.claim else "matches"
            st.badge(text(f"examples.{verdict}"), color="green" if holds else "red")
            st.space("stretch")
            address.link_to(example.link, text("examples.watch"))
        st.markdown(text(f"examples.results.{name}.note"))
        theirs, ours = st.columns(2, gap="small")
        if example.claim:
            theirs.caption(text("examples.claimed"))
            theirs.markdown(text(f"examples.results.{name}.claim"))
        else:
            theirs.caption(text("examples.published" if example.published else "examples.measured"))
            theirs.code(example.printed, language=None, wrap_lines=True)
        ours.caption(text("examples.simulated"))
        ours.code(stdout, language=None, wrap_lines=True)
