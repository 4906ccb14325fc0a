"""Below the TFRecord lesson: queues against tf.data, and the three ways into a training step."""

from functools import cache

import streamlit as st

from pipeline_core.lessons.tfrecord import WAYS
from pipeline_core.simulation import run
from pipeline_core.text import Text


@cache
def _output(way: str) -> str:
    return run(WAYS[way]).stdout


def show(text: Text) -> None:
    st.header(text("tfrecord.table_title"), anchor=False)
    st.markdown(text("tfrecord.table"))
    st.header(text("tfrecord.ways.title"), anchor=False)
    st.markdown(text("tfrecord.ways.note"))
    for column, way in zip(st.columns(len(WAYS), border=True), WAYS, strict=True):
        column.markdown(text(f"tfrecord.ways.{way}"))
        column.code(WAYS[way], wrap_lines=True)
        column.caption(text("player.prints"))
        column.code(_output(way), language=None)
