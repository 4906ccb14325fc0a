"""What every page has: routing, the navigation bar and the theme."""

from contextvars import ContextVar

import streamlit as st

from pipeline_core.documents import PAGES
from pipeline_core.paths import ASSETS, ROOT, asset
from pipeline_core.player.scripts import bundle
from pipeline_core.ui import address, jobs, navigation

_routing: ContextVar[bool] = ContextVar("routing", default=False)


def main() -> None:
    address.renew()
    text = address.text()
    pages = {
        route: st.Page(
            ROOT / "pages" / f"{route}.py", title=text(f"nav.{route}"), default=route == "start"
        )
        for route in PAGES
    }
    page = st.navigation(list(pages.values()), position="hidden")
    st.set_page_config(f"{page.title} · Batchscope", str(ASSETS / "icon.svg"), layout="wide")
    st.html(f"<style>{asset('page.css')}</style>")
    if not st.context.is_embedded:
        theme = st.components.v2.component("theme", js=bundle("theme.js"))
        with st.container(key="unseen_theme"):
            theme(key="apply_theme", data={"theme": address.preferences().get("theme")})
        navigation.show(pages, page, text)
    elif name := address.preferences().get("theme"):
        # An embedded page has no menu to set the theme with, and shows little but the component.
        background = st.get_option(f"theme.{name}.backgroundColor")
        st.html(f"<style>div.stApp {{color-scheme: {name}; background: {background}}}</style>")
    token = _routing.set(True)
    try:
        page.run()
        jobs.serve()
    finally:
        _routing.reset(token)


def ensure() -> None:
    """On a cold server, Streamlit answers a deep link by running that page without app.py."""
    if not _routing.get():
        main()
        st.stop()
