"""A visitor's own program: the editor, what the run has to say about it, and the player."""

from functools import partial
from typing import Any

import streamlit as st

from pipeline_core import workers
from pipeline_core.diagnosis.notes import Note
from pipeline_core.engine.limits import MAX_SOURCE
from pipeline_core.interpreter.fragments import check_values
from pipeline_core.interpreter.notebooks import MAX_NOTEBOOK
from pipeline_core.lessons import samples
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import parse_link
from pipeline_core.lessons.playground import LESSON, assignments, with_program, with_samples
from pipeline_core.paths import asset
from pipeline_core.player.scripts import bundle
from pipeline_core.text import BadInput, Text
from pipeline_core.ui import address, lesson_page, long_values, player, upload_panel

_MOST_STAND_INS = 24
_CHALLENGES = set(map(samples.unpaired, range(2, 7)))


def show() -> None:
    text = address.text()
    _live(text)
    if not st.context.is_embedded:
        st.container(key="prose").markdown(text("playground.explanation"), anchors=False)


@st.fragment
def _live(text: Text) -> None:
    link = upload_panel.attached(address.current(LESSON))
    own = long_values.shortened(LESSON.link(**link.values | {"upload": False}).query)
    st.session_state["query_of_playground"] = own  # The navigation bar leads back to it.
    _heading(link, text)
    left, right = st.columns([3, 2], gap="small")
    try:
        with right, st.spinner(text("playground.running")):
            screen = player.load(address.of_page(LESSON))
    except (workers.WorkerError, ValueError) as error:
        with left:
            _editor(link, None, text)
            upload_panel.panel(link, text)
        with right:
            said = str(error) if isinstance(error, ValueError) else text(error.key)
            address.note("error", "failed", said)
        return
    view, link, data = screen.view, screen.view.link, screen.data
    with left:
        _editor(link, data["line"], text)
    with right.container(gap="xsmall"):
        problems = data["problems"] + upload_panel.problems_with(link, text)
        problems += st.session_state.pop("rejected", [])
        address.warn(
            problems + [text("playground.too_long_for_a_link")] * long_values.are_needed(view.query)
        )
        _challenge(link, data, text)
        _stand_ins(link, data, text)
        _notes(link, data, text)
    goal = text("quiz.right") if link.program in _CHALLENGES and data["mixed_up"] else ""
    player.show(screen, problems=[], goal=goal and f"✓ {goal}")
    lesson_page.panels(screen, text)


def _heading(link: Link, text: Text) -> None:
    upload = {"upload": link.values["upload"], "uploads": link.uploads}
    presets = {name: LESSON.link(**values, **upload) for name, values in LESSON.presets.items()}

    def chosen(name: str | None) -> None:
        if name:
            address.go(presets[name])

    shown = next((name for name, preset in presets.items() if preset == link), None)
    with st.container(
        key="title", horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        st.title(text("playground.title"), anchor=False, width="content")
        st.pills(
            text("player.presets"),
            list(presets),
            format_func=lambda name: text(f"playground.presets.{name}.title"),
            label_visibility="collapsed",
            # Under one key, a request from before a change would seem to click the old preset.
            **address.bind(f"playground_preset_{shown}", shown, chosen),
        )


def _editor(link: Link, line: int | None, text: Text) -> None:
    def ran() -> None:
        if typed := st.session_state["editor"]["code"]:
            try:
                address.go(with_program(address.current(LESSON), typed["text"]))
            except BadInput as error:
                st.session_state["rejected"] = [error.describe(text)]

    css = asset("stage.css") + asset("editor.css")
    editor = st.components.v2.component(
        "editor", html=asset("editor.html"), css=css, js=bundle("editor.js")
    )
    names = "name", "run", "open", "restore", "hint", "edited", "too_long", "too_large"
    limits = {"size": MAX_SOURCE // 1000, "megabytes": MAX_NOTEBOOK // 10**6}
    data = {
        "code": link.program,
        "line": line,
        "limits": {"program": MAX_SOURCE, "file": MAX_NOTEBOOK},
        "words": {name: text(f"editor.{name}", **limits) for name in names},
    }
    editor(key="editor", data=data, on_code_change=ran)


def _challenge(link: Link, data: dict[str, Any], text: Text) -> None:
    if link.program in _CHALLENGES:
        kind = "right" if data["mixed_up"] else "info"
        address.note(kind, "challenge", text(f"quiz.labels.{kind}"))


def _stand_ins(link: Link, data: dict[str, Any], text: Text) -> None:
    def changed(name: str, typed: object) -> None:
        if address.is_outdated(link):
            return
        values = assignments(address.current(LESSON).values["set"]) | {name: str(typed).strip()}
        values = {name: value for name, value in values.items() if value}
        try:
            check_values(values)
        except ValueError:
            st.session_state["rejected"] = [
                text("playground.bad_value", name=name, given=values[name])
            ]
        else:
            address.change(LESSON, set=tuple(f"{name}={value}" for name, value in values.items()))

    if not data["stand_ins"]:
        return
    st.caption(text("playground.stand_ins"))
    with st.container(key="stand_ins", horizontal=True, gap="xsmall"):
        for stand_in in data["stand_ins"][:_MOST_STAND_INS]:
            name, value = stand_in["name"], stand_in["text"]
            whole = stand_in["whole"] and value.isascii() and value.isdigit() and len(value) < 15
            # Labels are Markdown, in which only a leading underscore begins emphasis.
            key, label = f"stand_in_{whole}_{name}", f"`{name}`" if name[0] == "_" else name
            binding = address.bind(key, int(value) if whole else value, partial(changed, name))
            if whole:
                st.number_input(label, step=1, width=132, **binding)
            else:
                st.text_input(label, width=270, **binding)


def _notes(link: Link, data: dict[str, Any], text: Text) -> None:
    notes = [Note(**note) for note in data["notes"]]
    serious = [note for note in notes if note.kind in ("error", "warning")]
    for index, note in enumerate(serious):
        with address.note(note.kind, index, note.title, note.advice):
            if note.lesson:
                address.link_to(parse_link(note.lesson), text("playground.lesson"))
    if missing := [name for name in data["missing_files"] if name not in link.values["sample"]]:
        with address.note(
            "info", "missing", text("playground.missing", names=", ".join(missing)[:300])
        ):
            if (names := with_samples(link, missing).values["sample"]) != link.values["sample"]:
                use = partial(address.change, LESSON, sample=names)
                st.button(text("playground.use_samples"), key="use_samples", on_click=use)
    quiet = [note.title for note in notes if note.kind in ("assumed", "tally")]
    if used := [name for name in link.values["sample"] if name in data["used_files"]]:
        quiet.insert(0, text("playground.sampled", names=", ".join(used)[:300]))
    if quiet:
        address.note("info", "quiet", "\n".join(quiet))
