"""A lesson's presets and controls. Each change rewrites the URL."""

from functools import partial
from typing import Any

import streamlit as st

from pipeline_core.engine.philox import MAX_SEED
from pipeline_core.lessons.lesson import Lesson, Link
from pipeline_core.lessons.settings import Flag, Number, OneOf, Order, Setting
from pipeline_core.text import Text
from pipeline_core.ui import address

_LONGEST_SLIDER = 100


def heading(link: Link, text: Text) -> None:
    with st.container(
        key="title", horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        st.title(text(f"{link.lesson.route}.title"), anchor=False, width="content")
        # These presets describe other datasets, and would say nothing about the visitor's own.
        if not (link.uploads and link.lesson.route == "mixing"):
            _presets(link, text)


def _presets(link: Link, text: Text) -> None:
    lesson = link.lesson
    upload = {"upload": link.values.get("upload"), "uploads": link.uploads}
    presets = {name: lesson.link(**values, **upload) for name, values in lesson.presets.items()}

    def chosen(name: str | None) -> None:
        if name:
            address.go(presets[name])

    shown = next((name for name, preset in presets.items() if preset == link), None)
    st.pills(
        text("controls.presets"),
        list(lesson.presets),
        format_func=lambda name: text(f"{lesson.route}.presets.{name}.title"),
        label_visibility="collapsed",
        # Under one key, a request from before a change would look like a click on the old preset.
        **address.bind(f"{lesson.route}_preset_{shown}", shown, chosen),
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
                _control(link, setting, text)
        if "schedule_seed" not in unused:
            st.space("stretch")
            chance(link, text)


def widget_arguments(
    link: Link, setting: Setting, text: Text, none: int | None = None
) -> dict[str, Any]:
    """The arguments that tie a widget to one setting. In the widget, `none` stands for None."""
    route, name, shown = link.lesson.route, setting.name, link.values[setting.name]
    own = f"{route}.help.{name}"

    def changed(value: Any) -> None:
        address.change(link.lesson, **{name: None if value == none else value})

    binding = address.bind(f"{route}_{name}", none if shown is None else shown, changed)
    return binding | {"label": name, "help": text(own if own in text else f"help.{name}")}


def field(link: Link, setting: Setting, text: Text) -> None:
    """One setting with its label above it, for a form of large numbers."""
    if isinstance(setting, Number):
        st.number_input(
            min_value=setting.low,
            max_value=setting.high,
            width=98,
            **widget_arguments(link, setting, text),
        )
    else:
        _control(link, setting, text, labelled=True)


def _slider(link: Link, setting: Number, text: Text) -> None:
    if setting.optional:
        # A slider's value cannot be None, so the stop below the lowest number stands for it.
        none = setting.low - 1
        st.select_slider(
            options=range(none, setting.high + 1),
            format_func=lambda n: text(f"none.{setting.name}") if n == none else str(n),
            **widget_arguments(link, setting, text, none),
        )
    else:
        st.slider(
            min_value=setting.low, max_value=setting.high, **widget_arguments(link, setting, text)
        )


def _control(link: Link, setting: Setting, text: Text, labelled: bool = False) -> None:
    if isinstance(setting, Flag):
        st.toggle(**widget_arguments(link, setting, text))
    elif isinstance(setting, OneOf):
        st.segmented_control(
            options=setting.options,
            format_func=lambda option: text(f"option.{option}"),
            required=True,
            label_visibility="visible" if labelled else "collapsed",
            **widget_arguments(link, setting, text),
        )
    elif isinstance(setting, Number):
        st.number_input(
            min_value=setting.low,
            max_value=setting.high,
            value=None if setting.optional else "min",
            placeholder="None",
            width="stretch" if labelled else 165,
            **widget_arguments(link, setting, text),
        )


def chance(link: Link, text: Text) -> None:
    names = set(link.chance) - set(link.lesson.unused(link.values))
    settings = [setting for setting in link.lesson.settings if setting.name in names]
    # A pasted program always has a scheduler, though it may have no threads.
    kind = "run" if link.pasted else "race" if "scheduler" in names else "shuffle"
    with st.container(horizontal=True, width="content", gap="xsmall", wrap=False):
        label = text(f"controls.another_{kind}")
        st.button(label, key="another", on_click=_next_seed, args=(link.lesson,))
        with st.popover(text("controls.schedule"), key="schedule"):
            for setting in settings:
                _control(link, setting, text, labelled=True)


def _next_seed(lesson: Lesson) -> None:
    seed = address.current(lesson).values["schedule_seed"]
    address.change(lesson, schedule_seed=(seed + 1) % (MAX_SEED + 1))


def _order(link: Link, setting: Order, text: Text) -> None:
    """The stages as chips: the arrows between them swap neighbours, and a click removes one."""
    name, stages = setting.name, list(link.values[setting.name])

    def button(label: str, key: str, hint: str, order: list[str], **style: Any) -> None:
        change = partial(address.change, link.lesson, **{name: tuple(order)})
        st.button(label, key=f"{key}_{name}", help=hint or None, on_click=change, **style)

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
