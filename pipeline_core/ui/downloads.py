"""The dialog that exports what the player shows."""

from dataclasses import replace

import streamlit as st

from pipeline_core.lessons.view import View
from pipeline_core.text import Text
from pipeline_core.ui import background

_SCALES = (1, 2, 3, 4)


def dialog(view: View, last: int) -> None:
    # Without a new key and a rerun on closing, it would open with its last step and picture.
    st.session_state["exports"] = st.session_state.get("exports", 0) + 1
    opened = st.dialog(Text(view.lang)("export.title"), width="medium", on_dismiss="rerun")
    opened(_contents)(view, last)


def _contents(view: View, last: int) -> None:
    from pipeline_core.export.formats import FORMATS, STILLS, export

    text = Text(view.lang)
    with st.container(horizontal=True, gap="medium"):
        kind = st.segmented_control(
            text("export.format"),
            list(FORMATS),
            default="png",
            required=True,
            format_func=str.upper,
        )
        scale = 1
        if kind in STILLS:
            # Someone who has not begun to step wants the result.
            key = f"export_step_{st.session_state['exports']}"
            step = st.number_input("step", 0, last, view.step or last, key=key, width=130)
            view = replace(view, step=step)
        if kind == "png":
            scale = st.segmented_control(
                text("export.scale"), _SCALES, default=1, required=True, format_func="{}×".format
            )
    st.caption(text(f"export.{kind}"))
    private = any(link and link.uploads for link in (view.link, view.pin))
    data = background.result(
        "export", text("export.working"), text, export, view, kind, scale, private=private
    )
    if data is None:
        return
    name = view.link.lesson.route + (f"-{view.step}" if kind in STILLS else "")
    with st.container():
        label = text(
            "export.download", name=f"{name}.{kind}".replace("_", "\\_"), size=-(-len(data) // 1000)
        )
        st.download_button(
            label,
            data,
            f"{name}.{kind}",
            FORMATS[kind],
            type="primary",
            on_click="ignore",
            key="download",
        )
        if kind != "html":
            st.image(data.decode() if kind == "svg" else data, width="stretch")
