"""The first page: what this is, a run that plays by itself, and which lesson answers what."""

import streamlit as st

from pipeline_core.ui import address, navigation, player


def show() -> None:
    text = address.text()
    with st.container(key="hero", horizontal=True, vertical_alignment="center", gap="large"):
        with st.container(gap="xxsmall"):
            st.title(text("start.title"), anchor=False)
            st.markdown(text("start.lead"))
        with st.container(key="take_tour", width="content"):
            _link("tour", text("start.tour"))
    address.warn([problem.describe(text) for problem in address.read()[1]])
    player.show(player.load(f"shuffle?lang={text.lang}"), demo=True)
    for group, routes in list(navigation.GROUPS.items())[1:]:
        st.header(text(f"start.{group}.title"), anchor=False)
        st.markdown(text(f"start.{group}.who"))
        with st.container(key=f"questions_{group}", horizontal=True):
            for route in routes:
                with st.container(border=True, width=305, height="stretch", gap="xxsmall"):
                    _link(route, f"**{text(f'nav.{route}')}** →")
                    st.markdown(text(f"{route}.question"))
    st.caption(text("start.truth"))


def _link(route: str, label: str) -> None:
    st.page_link(address.page_of(route), label=label, query_params=navigation.query_for(route))
