"""Taking a visitor's TFRecord files, and describing them."""

import io
from dataclasses import replace

import streamlit as st

from pipeline_core import workers
from pipeline_core.analysis.inspection import inspect
from pipeline_core.analysis.parsing_spec import parsing_program
from pipeline_core.analysis.record_stream import MAX_UPLOAD_INFLATED
from pipeline_core.export import inspection as words
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.uploads import Upload, Uploads
from pipeline_core.text import Text
from pipeline_core.ui import address, jobs

MAX_FILES = 100


def held() -> Uploads | None:
    uploads: Uploads | None = st.session_state.get("uploads")
    return uploads


def attached(link: Link) -> Link:
    return replace(link, uploads=held()) if link.values.get("upload") else link


def complaints(link: Link, text: Text) -> list[str]:
    if link.uploads is None:
        return [text("uploads.lacking")] if link.values.get("upload") else []
    read = link.uploads.alike()
    partly = link.lesson.route == "tfrecord" and len(read) < len(link.uploads.files)
    return [text("uploads.mixed", names=", ".join(read))] if partly else []


def panel(link: Link, text: Text) -> None:
    wanted = bool(link.values["upload"])
    with st.expander(text("uploads.title"), expanded=wanted, key=f"own_files_{wanted}"):
        # A new key empties the uploader, so that the files are listed only below it.
        key = f"uploader_{st.session_state.get('upload_round', 0)}"
        new = st.file_uploader(text("uploads.note"), accept_multiple_files=True, key=key)
        if new and _take({file.name: file.getvalue() for file in new}, text):
            st.session_state["upload_round"] = st.session_state.get("upload_round", 0) + 1
            address.go(link.changed(upload=True))
            st.rerun()
        if uploads := held():
            with st.container(horizontal=True, vertical_alignment="center"):
                switch = link.changed(upload=not wanted)
                label = text("uploads.stop" if wanted else "uploads.use")
                st.button(label, on_click=address.go, args=(switch,))
                st.button(text("uploads.forget"), on_click=_forget, args=(link,))
            _describe(uploads, text)


def _take(contents: dict[str, bytes], text: Text) -> bool:
    earlier = held()
    files = {file.name: file for file in earlier.files} if earlier else {}
    total = (earlier.contents if earlier else {}) | contents
    most = st.get_option("server.maxUploadSize")
    if len(total) > MAX_FILES or sum(map(len, total.values())) > most * 2**20:
        st.error(text("uploads.too_much", files=MAX_FILES, megabytes=most))
        return False
    try:
        for name, data in contents.items():
            with jobs.progress_bar(text("uploads.reading")) as progress:
                arguments = io.BytesIO(data), False, MAX_UPLOAD_INFLATED
                found = workers.CHORES.call(inspect, *arguments, progress=progress)
            files[name] = Upload(name, data, found)
    except workers.Exhausted:
        st.error(text("problem.exhausted"))
        return False
    st.session_state["uploads"] = Uploads(tuple(files[name] for name in sorted(files)))
    jobs.forget_private()
    return True


def _forget(link: Link) -> None:
    st.session_state.pop("uploads", None)
    jobs.forget_private()
    address.go(link.changed(upload=False))


def _describe(uploads: Uploads, text: Text) -> None:
    damaged = [(f.name, words.damage(f.inspection, text)) for f in uploads.files]
    address.warn([f"{name}: {message}" for name, message in damaged if message], "damage")
    file = uploads.files[0]
    if len(uploads.files) > 1:
        names = list(uploads.contents)
        file = uploads.files[names.index(st.selectbox(text("uploads.which"), names))]
    st.text("\n".join([words.printable(file.name), *words.summary(file.inspection, text)]))
    if rows := words.table(file.inspection, text):
        st.dataframe(rows, hide_index=True)
    elif file.inspection.preview:
        st.code("\n".join(file.inspection.preview), language=None)
    st.caption(text("uploads.spec"))
    st.code(parsing_program(file.inspection, file.name))
