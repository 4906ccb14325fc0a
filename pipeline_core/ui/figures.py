"""Shows still pictures on a page, in the styles of the player's diagram."""

from html import escape

import streamlit as st

from pipeline_core.paths import asset
from pipeline_core.picture.svg import Size
from pipeline_core.player.scripts import bundle

_HTML = '<div class="figures"></div>'


def show(html: str, key: str) -> None:
    css, js = asset("stage.css") + asset("ways.css"), bundle("static_html.js")
    component = st.components.v2.component("figures", html=_HTML, css=css, js=js)
    component(key=key, data={"html": html})


def scrolling_svg(shapes: str, size: Size, description: str) -> str:
    """It scrolls sideways where shrinking would make its text too small."""
    return (
        '<div class="scroll" tabindex="0"><svg class="stage" role="img" '
        f'aria-label="{escape(description)}" viewBox="0 0 {size.w} {size.h}" '
        f'style="max-width:{size.w * 1.15:.0f}px;min-width:{size.w * 0.93:.0f}px">'
        f"{shapes}</svg></div>"
    )
