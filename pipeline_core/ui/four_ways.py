"""The picture of what one example is, from four real runs."""

from functools import cache
from html import escape

import streamlit as st

from pipeline_core.lessons.examples import EXAMPLES
from pipeline_core.picture.four_ways import batch_shape, inputs_and_batch
from pipeline_core.text import Text
from pipeline_core.ui.player import asset

_CSS = asset("stage.css") + asset("four_ways.css")
_JS = """
export default ({ data, parentElement }) => {
  parentElement.querySelector(".ways").innerHTML = data.html;
};
"""


def show(text: Text) -> None:
    st.header(text("four_ways.title"), anchor=False)
    st.markdown(text("four_ways.note"))
    figure = st.components.v2.component(
        "four_ways", html='<div class="ways"></div>', css=_CSS, js=_JS
    )
    figure(key="four_ways", data={"html": _html(text.lang)})


@cache
def _html(lang: str) -> str:
    text, figures = Text(lang), []
    for name in ("x1", "x2", "y1", "y2"):
        link = EXAMPLES[name].link
        trace = link.run().trace
        assert trace is not None
        picture, size = inputs_and_batch(trace, text)
        count, shape = batch_shape(trace)
        title = f"{link.lesson.route}, enqueue_many={link.values['enqueue_many']}"
        note = escape(text(f"four_ways.{name}"))
        figures.append(
            f"<figure><figcaption><code>{title}</code>{note}</figcaption>"
            f'<div class="scroll"><svg class="stage" role="img" aria-label="{note}" '
            f'viewBox="0 0 {size.w} {size.h}" '
            f'style="max-width:{size.w * 1.15:.0f}px;min-width:{size.w * 0.93:.0f}px">'
            f"{picture}</svg></div>"
            f"<p>{text('four_ways.result', count=count, shape=shape)}</p></figure>"
        )
    return "".join(figures)
