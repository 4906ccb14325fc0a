"""The presets and settings of /mixing. Each change rewrites the URL."""

import re
from functools import partial
from typing import Any

import streamlit as st

from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import Problem
from pipeline_core.lessons.mixing import LESSON, neighbour
from pipeline_core.lessons.settings import Flag, Number, OneOf
from pipeline_core.records.feature_choice import label_names
from pipeline_core.text import Text
from pipeline_core.ui import address

_SETTINGS = {setting.name: setting for setting in LESSON.settings}
_STEPPERS = "n", "classes", "buffer_size", "batch_size"
_MORE = "stored", "shards", "bytes_per_example", "shuffle_shards", "cycle_length", "seed"
_REFUSED = "mixing_refused"


def presets(link: Link, text: Text) -> None:
    with st.container(key="mixing_presets", horizontal=True, gap="xsmall"):
        for name in LESSON.presets:
            st.button(
                text(f"mixing.presets.{name}.title"),
                key=f"mixing_preset_{name}",
                type="primary" if LESSON.preset(name) == link else "secondary",
                on_click=partial(address.go, LESSON.preset(name)),
            )


def settings(link: Link, text: Text) -> str | None:
    """Returns the chosen feature, if the page reads uploaded files."""
    unused = LESSON.unused(link.values)
    with st.container(key="mixing_settings", horizontal=True, vertical_alignment="center"):
        label = _choose_label(link, text)
        for name in _STEPPERS:
            if name not in unused:
                _stepper(link, name, text)
        with st.popover(text("mixing.more"), type="tertiary", key="mixing_more"):
            for name in _MORE:
                if name not in unused:
                    _field(link, name, text)
    return label


def refused() -> list[Problem]:
    """What was just typed into a stepper, if its setting cannot take it."""
    problems: list[Problem] = st.session_state.pop(_REFUSED, [])
    return problems


def distance(link: Link, text: Text) -> None:
    arguments = _bound(link, "distance", text)
    arguments["label"] = text("mixing.distance")
    st.slider(min_value=1, max_value=90, format="%d%%", **arguments)


def _bound(link: Link, name: str, text: Text) -> dict[str, Any]:
    def changed(value: Any) -> None:
        address.change(LESSON, **{name: value})

    binding = address.bind(f"mixing_{name}", link.values[name], changed)
    return binding | {"label": name, "help": text(f"mixing.help.{name}")}


def _choose_label(link: Link, text: Text) -> str | None:
    if not link.uploads:
        return None
    names = label_names(link.uploads.inspections)
    if link.values["label"] not in names:
        link = link.changed(label=names[0] if names else None)
    chosen: str | None = st.selectbox(options=names, **_bound(link, "label", text))
    return chosen


def _stepper(link: Link, name: str, text: Text) -> None:
    """Streamlit's own steps by 1 and shows no thousands, which is of no use at these sizes."""
    value = link.values[name]

    def step(direction: int) -> None:
        now = address.current(LESSON).values[name]
        address.change(LESSON, **{name: neighbour(name, now, direction)})

    def typed(entry: str) -> None:
        try:
            address.change(LESSON, **{name: _SETTINGS[name].parse(re.sub(r"[,，\s]", "", entry))})
        except ValueError:
            st.session_state[_REFUSED] = [Problem(name, entry, _SETTINGS[name])]

    def button(way: str, direction: int) -> None:
        st.button(
            text(f"mixing.{way}", name=name),
            key=f"mixing_{way}_{name}",
            type="tertiary",
            on_click=partial(step, direction),
            disabled=neighbour(name, value, direction) == value,
        )

    with st.container(key=f"mixing_stepper_{name}"):
        button("lower", -1)
        binding = address.bind(f"mixing_{name}", f"{value:,}", typed)
        st.text_input(name, help=text(f"mixing.help.{name}"), autocomplete="off", **binding)
        button("raise", 1)


def _field(link: Link, name: str, text: Text) -> None:
    setting, arguments = _SETTINGS[name], _bound(link, name, text)
    if isinstance(setting, Flag):
        st.toggle(**arguments)
    elif isinstance(setting, OneOf):
        st.segmented_control(
            options=setting.options,
            format_func=lambda option: text(f"mixing.{name}.{option}"),
            required=True,
            **arguments,
        )
    elif isinstance(setting, Number):
        st.number_input(min_value=setting.low, max_value=setting.high, **arguments)
