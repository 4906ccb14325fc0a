"""The navigation bar: the pages in their groups, and the switches for language and theme."""

from functools import partial

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from pipeline_core.documents import GROUPS
from pipeline_core.lessons.links import ROUTES, query_of, route_of
from pipeline_core.lessons.settings import LANG, THEME, UPLOAD
from pipeline_core.text import LANGUAGES, Text
from pipeline_core.ui import address, jobs


def show(pages: dict[str, StreamlitPage], page: StreamlitPage, text: Text) -> None:
    row = partial(st.container, horizontal=True, vertical_alignment="center", gap=None)
    with row(key="nav"):
        with st.container(key="home", width="content"):
            st.page_link(pages["start"], label="**Batchscope**", query_params=query_for("start"))
        with row(key="routes"):
            for group, routes in GROUPS.items():
                with row(key=f"group_{group}", width="content"):
                    if f"nav.{group}" in text:
                        why = text(f"start.{group}.who")
                        st.caption(text(f"nav.{group}"), help=why, width="content")
                    for route in routes:
                        here = pages[route] is page
                        # A container for every link would slow down each change of a setting.
                        parent = st.container(key="here", width="content") if here else st
                        parent.page_link(pages[route], query_params=query_for(route, here))
        _switches(text)


def query_for(route: str, here: bool = False) -> dict[str, str]:
    """The visitor's preferences, files and own program go with them from page to page."""
    query: dict[str, str] = {} if here else st.session_state.get(f"query_of_{route}", {})
    if jobs.visitor().uploads and route in ROUTES and UPLOAD in ROUTES[route].settings:
        query = query | {UPLOAD.name: "true"}
    return query | address.preferences()


def switch_to(target: str, as_the_bar_does: bool = False) -> None:
    """A plain link would start a session without the uploads."""
    route = route_of(target)
    query = query_for(route) if as_the_bar_does else dict(query_of(target))
    st.switch_page(address.page_of(route), query_params=query)


def _switches(text: Text) -> None:
    lang = next(other for other in LANGUAGES if other != text.lang)
    switches = {LANG.name: (LANG, lang, Text(lang)("language_name"))}
    # If the link names no theme, page.css hides the switch for the one that the browser prefers.
    for theme in THEME.options:
        if theme != address.preferences().get(THEME.name):
            switches[f"theme_{theme}"] = THEME, theme, text(f"theme.{theme}")
    for key, (setting, value, label) in switches.items():
        st.button(label, key, type="tertiary", on_click=partial(address.prefer, setting, value))
