"""A lesson's presets and controls. Each change rewrites the URL."""

from typing import Any

import streamlit as st

from pipeline_core.engine.philox import MAX_SEED
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.settings import Choice, Flag, Number, Order, Setting
from pipeline_core.text import Text
from pipeline_core.ui import address

_LONGEST_SLIDER = 100


def heading(link: Link, text: Text) -> None:
    with st.container(
        key="title", horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        st.title(text(f"{link.lesson.route}.title"), anchor=False, width="content")
        _presets(link, text)


def _presets(link: Link, text: Text) -> None:
    lesson = link.lesson
    key = f"{lesson.route}_preset"
    st.session_state[key] = next((n for n in lesson.presets if lesson.preset(n) == link), None)
    st.pills(
        text("controls.presets"),
        list(lesson.presets),
        format_func=lambda name: text(f"{lesson.route}.presets.{name}.title"),
        key=key,
        on_change=lambda: address.go(
            lesson.preset(name) if (name := st.session_state[key]) else link
        ),
        label_visibility="collapsed",
    )


def show(link: Link, text: Text) -> None:
    unused = link.lesson.unused(link.values)
    settings = [setting for setting in link.lesson.settings if setting.name not in unused]
    sliders = [s for s in settings if isinstance(s, Number) and s.high <= _LONGEST_SLIDER]
    if orders := [setting for setting in settings if isinstance(setting, Order)]:
        with st.container(key="orders", horizontal=True, gap="medium"):
            for order in orders:
                _order(link, order, text)
    with st.container(key="sliders", horizontal=True, gap="medium"):
        for slider in sliders:
            _slider(link, slider, text)
    with st.container(key="switches", horizontal=True, vertical_alignment="center"):
        for setting in settings:
            if setting not in (*sliders, *orders) and setting.name not in link.chance:
                _switch(link, setting, text)
        if "schedule_seed" not in unused:
            st.space("stretch")
            chance(link, text)


def bound(link: Link, setting: Setting, text: Text) -> dict[str, Any]:
    """The arguments that tie a widget to one setting."""
    route = link.lesson.route
    key = f"{route}_{setting.name}"
    st.session_state[key] = link.values[setting.name]
    own = f"{route}.help.{setting.name}"

    def changed() -> None:
        # The URL is read afresh, since two widgets can change in one rerun.
        now = address.view(link.lesson)[0].link
        address.go(now.changed(**{setting.name: st.session_state[key]}))

    return {
        "label": setting.name,
        "key": key,
        "help": text(own if own in text else f"help.{setting.name}"),
        "on_change": changed,
    }


def field(link: Link, setting: Setting, text: Text) -> None:
    """One setting with its label above it, for a form of large numbers."""
    if isinstance(setting, Number):
        st.number_input(
            min_value=setting.low, max_value=setting.high, width=98, **bound(link, setting, text)
        )
    else:
        _switch(link, setting, text, labelled=True)


def _slider(link: Link, setting: Number, text: Text) -> None:
    tied = bound(link, setting, text)
    if setting.optional:
        # A slider's value cannot be None, so the stop below the lowest number stands for it.
        none, key, changed = setting.low - 1, tied["key"], tied["on_change"]
        st.session_state[key] = st.session_state[key] or none

        def translated() -> None:
            st.session_state[key] = None if st.session_state[key] == none else st.session_state[key]
            changed()

        tied["on_change"] = translated
        st.select_slider(
            options=range(none, setting.high + 1),
            format_func=lambda n: text(f"none.{setting.name}") if n == none else str(n),
            **tied,
        )
    else:
        st.slider(min_value=setting.low, max_value=setting.high, **tied)


def _switch(link: Link, setting: Setting, text: Text, labelled: bool = False) -> None:
    if isinstance(setting, Flag):
        st.toggle(**bound(link, setting, text))
    elif isinstance(setting, Choice):
        st.segmented_control(
            options=setting.options,
            format_func=lambda option: text(f"option.{option}"),
            required=True,
            label_visibility="visible" if labelled else "collapsed",
            **bound(link, setting, text),
        )
    elif isinstance(setting, Number):
        st.number_input(
            min_value=setting.low,
            max_value=setting.high,
            value=None if setting.optional else "min",
            placeholder="None",
            width="stretch" if labelled else 165,
            **bound(link, setting, text),
        )


def chance(link: Link, text: Text) -> None:
    names = set(link.chance) - set(link.lesson.unused(link.values))
    settings = [setting for setting in link.lesson.settings if setting.name in names]
    following = link.changed(schedule_seed=(link.values["schedule_seed"] + 1) % (MAX_SEED + 1))
    # A pasted program always has a scheduler, though it may have no threads.
    kind = "run" if link.pasted else "race" if "scheduler" in names else "shuffle"
    with st.container(horizontal=True, width="content", gap="xsmall", wrap=False):
        label = text(f"controls.another_{kind}")
        st.button(label, key="another", on_click=address.go, args=(following,))
        with st.popover(text("controls.schedule"), key="schedule"):
            for setting in settings:
                _switch(link, setting, text, labelled=True)


def _order(link: Link, setting: Order, text: Text) -> None:
    """The stages as chips: the arrows between them swap neighbours, and a click removes one."""
    name, stages = setting.name, list(link.values[setting.name])

    def button(label: str, key: str, hint: str, order: list[str], **style: Any) -> None:
        target = link.changed(**{name: tuple(order)})
        st.button(
            label,
            key=f"{key}_{name}",
            help=hint or None,
            on_click=address.go,
            args=(target,),
            **style,
        )

    with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall"):
        st.markdown(f"**{name} =**", width="content")
        for index, stage in enumerate(stages):
            if index:
                swapped = [*stages[: index - 1], stage, stages[index - 1], *stages[index + 1 :]]
                button("⇄", f"swap{index}", text("controls.swap"), swapped, type="tertiary")
            rest = [other for other in stages if other != stage]
            button(f"{text(f'option.{stage}')} ×", f"remove_{stage}", text("controls.remove"), rest)
        for stage in setting.options:
            if stage not in stages:
                label = f"\\+ {text(f'option.{stage}')}"
                button(label, f"add_{stage}", "", [*stages, stage], type="tertiary")
