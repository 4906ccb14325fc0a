"""The picture of what one example is, on a page."""

from functools import partial
from html import escape

import streamlit as st

from pipeline_core.export.formats import STILLS, export_four_ways
from pipeline_core.export.four_ways_sheet import ROUTE, Way, ways
from pipeline_core.paths import asset
from pipeline_core.text import Text

_JS = """
export default ({ data, parentElement }) => {
  parentElement.querySelector(".ways").innerHTML = data.html;
};
"""


def show(text: Text) -> None:
    st.header(text("four_ways.title"), anchor=False)
    st.markdown(text("four_ways.note"))
    css = asset("stage.css") + asset("four_ways.css")
    figure = st.components.v2.component(ROUTE, html='<div class="ways"></div>', css=css, js=_JS)
    figure(key=ROUTE, data={"html": "".join(map(_figure, ways(text.lang)))})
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
    note, (width, height) = escape(way.note), way.size
    return (
        f"<figure><figcaption><code>{way.title}</code>{note}</figcaption>"
        f'<div class="scroll" tabindex="0"><svg class="stage" role="img" aria-label="{note}" '
        f'viewBox="0 0 {width} {height}" '
        f'style="max-width:{width * 1.15:.0f}px;min-width:{width * 0.93:.0f}px">'
        f"{way.svg}</svg></div><p>{way.result}</p></figure>"
    )
