"""The picture of what one example is, on a page."""

from functools import partial

import streamlit as st

from pipeline_core.export.formats import STILLS, export_four_ways
from pipeline_core.export.four_ways_sheet import ROUTE
from pipeline_core.player.four_ways import Way, ways
from pipeline_core.text import Text
from pipeline_core.ui import figures


def show(text: Text) -> None:
    st.header(text("four_ways.title"), anchor=False)
    st.markdown(text("four_ways.note"))
    figures.show(f'<div class="ways">{"".join(map(_figure, ways(text.lang)))}</div>', ROUTE)
    with st.container(horizontal=True):
        for kind, mime in STILLS.items():
            st.download_button(
                text("export.picture", kind=kind.upper()),
                partial(export_four_ways, text.lang, kind),
                f"{ROUTE}.{kind}",
                mime,
                on_click="ignore",
            )


def _figure(way: Way) -> str:
    picture = figures.scrolling_svg(way.svg, way.size, way.note)
    return f"<figure>{way.caption}{picture}<p>{way.result}</p></figure>"
