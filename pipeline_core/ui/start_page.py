"""The first page: what this is, a run that plays by itself, and which lesson answers what."""

import streamlit as st

from pipeline_core.lessons.articles import RESULTS
from pipeline_core.lessons.links import LESSONS
from pipeline_core.lessons.view import View
from pipeline_core.ui import address, player, shell


def show() -> None:
    text = address.text()
    with st.container(key="welcome", gap="xxsmall"):
        st.title(text("start.title"), anchor=False)
        st.markdown(text("start.lead"))
        address.warn([problem.describe(text) for problem in address.read()[1]])
    view = View(RESULTS["y1"].link, text.lang)
    player.show(view, player.load(view), demo=True)
    st.header(text("start.questions"), anchor=False)
    with st.container(key="questions", horizontal=True):
        for route in (*LESSONS, "playground", "mixing", "examples"):
            with st.container(border=True, width=305, height="stretch", gap="xxsmall"):
                page = address.page_of(route)
                label = f"**{text(f'nav.{route}')}** →"
                st.page_link(page, label=label, query_params=shell.query_for(route))
                st.markdown(text(f"{route}.question"))
    st.caption(text("start.truth"))
