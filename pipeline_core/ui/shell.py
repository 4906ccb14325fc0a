"""What every page has: routing, the navigation bar and the choice of language."""

from contextvars import ContextVar

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from pipeline_core.lessons.links import LESSONS, ROUTES
from pipeline_core.lessons.settings import UPLOAD
from pipeline_core.paths import ASSETS, ROOT, asset
from pipeline_core.text import LANGUAGES, Text
from pipeline_core.ui import address, upload_panel

_ROUTES = ("start", *LESSONS, "playground", "mixing", "examples")
_routing: ContextVar[bool] = ContextVar("routing", default=False)


def main() -> None:
    address.renew()
    text = address.text()
    pages = {
        route: st.Page(
            ROOT / "pages" / f"{route}.py", title=text(f"nav.{route}"), default=route == "start"
        )
        for route in _ROUTES
    }
    page = st.navigation(list(pages.values()), position="hidden")
    st.set_page_config(f"{page.title} · Batchscope", str(ASSETS / "icon.svg"), layout="wide")
    st.html(f"<style>{asset('page.css')}{asset('cards.css')}</style>")
    if not st.context.is_embedded:
        _nav(pages, page, text)
    token = _routing.set(True)
    try:
        page.run()
    finally:
        _routing.reset(token)


def _nav(pages: dict[str, StreamlitPage], page: StreamlitPage, text: Text) -> None:
    with st.container(key="nav", horizontal=True, vertical_alignment="center", gap="xxsmall"):
        st.markdown("**Batchscope**", width="content")
        with st.container(
            key="routes", horizontal=True, vertical_alignment="center", gap="xxsmall"
        ):
            for route, target in pages.items():
                with st.container(key="here" if target is page else f"to_{route}", width="content"):
                    st.page_link(target, query_params=query_for(route, target is page))
        _language(text)


def query_for(route: str, here: bool = False) -> dict[str, str]:
    """The visitor's language, files and own program go with them from page to page."""
    query: dict[str, str] = {} if here else st.session_state.get(f"query_of_{route}", {})
    if upload_panel.held() and route in ROUTES and UPLOAD in ROUTES[route].settings:
        query = query | {UPLOAD.name: "true"}
    return query | address.language_query()


def ensure() -> None:
    """On a cold server, Streamlit answers a deep link by running that page without app.py."""
    if not _routing.get():
        main()
        st.stop()


def _language(text: Text) -> None:
    st.segmented_control(
        text("language"),
        LANGUAGES,
        required=True,
        format_func=lambda lang: Text(lang)("language_name"),
        label_visibility="collapsed",
        **address.bind("lang", text.lang, address.set_language),
    )
