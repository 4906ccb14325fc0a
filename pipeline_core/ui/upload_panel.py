"""Taking a visitor's TFRecord files, and describing them."""

import io
from collections.abc import Iterator
from functools import partial

import streamlit as st

from pipeline_core import workers
from pipeline_core.lessons import playground
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.uploads import Upload, Uploads
from pipeline_core.records import description
from pipeline_core.records.inspection import inspect
from pipeline_core.records.parsing_spec import parsing_program
from pipeline_core.records.record_stream import MAX_UPLOAD_INFLATED
from pipeline_core.text import BadInput, Text
from pipeline_core.ui import address, jobs

MAX_FILES = 100


def held() -> Uploads | None:
    uploads: Uploads | None = st.session_state.get("uploads")
    return uploads


def attached(link: Link) -> Link:
    return link.given(held())


def problems_with(link: Link, text: Text) -> list[str]:
    if not link.values.get("upload"):
        return []
    if (uploads := held()) is None:
        return [text("uploads.lacking")]
    skipped = uploads.skipped_by(link.lesson.route)
    said = [
        text(
            f"uploads.skipped.{reason}",
            names=", ".join(
                description.printable(name) for name in skipped if skipped[name] == reason
            ),
        )
        for reason in dict.fromkeys(skipped.values())
    ]
    return said + [text("uploads.none_left")] * (len(skipped) == len(uploads.files))


def panel(link: Link, text: Text) -> None:
    wanted = bool(link.values["upload"])
    with st.expander(text("uploads.title"), expanded=wanted, key=f"own_files_{wanted}"):
        # A new key empties the uploader, so that the files are listed only below it.
        key = f"uploader_{st.session_state.get('upload_round', 0)}"
        note = text("uploads.any_file" if link.pasted else "uploads.records") + text("uploads.note")
        new = st.file_uploader(note, accept_multiple_files=True, key=key)
        if new and _accept(link, [(file.name, file.getvalue()) for file in new], text):
            st.session_state["upload_round"] = st.session_state.get("upload_round", 0) + 1
            st.rerun()
        if uploads := held():
            with st.container(horizontal=True, vertical_alignment="center"):
                switch = partial(address.change, link.lesson, upload=not wanted)
                label = text("uploads.stop" if wanted else "uploads.use")
                st.button(label, on_click=switch)
                if st.button(text("uploads.forget")):
                    _keep(link, ())
            _describe(uploads, link, text)


def _accept(link: Link, new: list[tuple[str, bytes]], text: Text) -> bool:
    """In the playground, a script or a notebook among the files becomes the program."""
    target = address.current(link.lesson)
    programs = [file for file in new if link.pasted and file[0].endswith((".py", ".ipynb"))][:1]
    for name, data in programs:
        try:
            target = playground.with_program(target, data.decode())
        except UnicodeDecodeError:
            address.warn([text("problem.not_utf8", name=name)], "program")
            return False
        except BadInput as error:
            address.warn([error.describe(text)], "program")
            return False
    if files := [file for file in new if file not in programs]:
        if not _accept_files(files, text):
            return False
        target = target.changed(upload=True)
    address.go(target)
    return True


def _accept_files(new: list[tuple[str, bytes]], text: Text) -> bool:
    earlier, contents = held(), dict(new)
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
                found = workers.LONG_JOBS.call(inspect, *arguments, progress=progress)
            files[name] = Upload(name, data, found)
    except workers.WorkerError as error:
        st.error(text(error.key))
        return False
    before = [*(earlier.contents.items() if earlier else ()), *new]
    st.session_state["replaced_files"] = [name for name, data in before if data != total[name]]
    st.session_state["uploads"] = Uploads(tuple(files[name] for name in sorted(files)))
    jobs.forget_private()
    return True


def _keep(link: Link, files: tuple[Upload, ...]) -> None:
    st.session_state["uploads"] = Uploads(files) if files else None
    st.session_state["replaced_files"] = []
    jobs.forget_private()
    address.change(link.lesson, upload=link.values["upload"] and bool(files))
    st.rerun()  # The navigation bar's links say whether there are files.


def _remarks(uploads: Uploads, text: Text) -> Iterator[str]:
    first_with: dict[bytes, str] = {}
    for name, data, found in uploads.files:
        shown = description.printable(name)
        if name in st.session_state.get("replaced_files", ()):
            yield text("uploads.replaced", name=shown)
        if data and first_with.setdefault(data, shown) != shown:
            yield text("uploads.copy", name=shown, other=first_with[data])
        if found.damage and found.damage.problem != "foreign":
            yield f"{shown}: {description.damage(found, text)}"


def _describe(uploads: Uploads, link: Link, text: Text) -> None:
    address.warn(list(_remarks(uploads, text)), "damage")
    files = {file.name: file for file in uploads.files}
    first = next((index for index, found in enumerate(uploads.inspections) if found.records), 0)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(text("uploads.which"), list(files), first, description.printable)
        _, data, found = files.pop(name)
        if st.button(text("uploads.remove")):
            _keep(link, tuple(files.values()))
    if found.damage and found.damage.problem == "foreign":
        st.text(text("uploads.other_kind", count=len(data)))
        return
    st.text("\n".join(description.summary(found, text)))
    if rows := description.table(found, text):
        st.dataframe(rows, hide_index=True)
    elif found.preview:
        st.code("\n".join(found.preview), language=None)
    if found.records:
        st.caption(text("uploads.spec"))
        st.code(parsing_program(found, name))
