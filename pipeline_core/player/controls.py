"""A lesson's settings and presets, as data for the component's controls."""

from typing import Any

from pipeline_core.lessons.lesson import Control, Link
from pipeline_core.lessons.playground import shown_timeline
from pipeline_core.lessons.settings import UPLOAD, Cost, Flag, Number, OneOf, Setting
from pipeline_core.lessons.view import View
from pipeline_core.player import timeline
from pipeline_core.text import Text


def settings(view: View) -> dict[str, Any]:
    link, text = view.link, Text(view.lang)
    lesson, unused = link.lesson, {*link.lesson.unused(link.values), UPLOAD.name}
    if link.pasted and not link.run().racy:
        unused |= {*link.chance}
    shown = [
        control(link, setting, text)
        for setting in lesson.settings
        if setting.name not in unused and isinstance(setting, Number | Cost | Flag | OneOf)
    ]
    main = [each for each in lesson.controls if each.setting not in unused]
    if link.pasted and (found := shown_timeline(link)):
        costs = list(timeline.costs(link, found, text))
        shown = [cost for cost, _ in costs] + shown
        main = [Control(cost["name"], "") for cost, is_main in costs if is_main]
    return {
        "controls": shown,
        "main": [each._asdict() for each in main],
        # A pasted program has its presets above its editor.
        "presets": [] if link.pasted else presets(link, text),
        "another": None if "schedule_seed" in unused else _another(link, text),
    }


def control(link: Link, setting: Setting, text: Text, label: str = "") -> dict[str, Any]:
    name, own_help = setting.name, f"{link.lesson.route}.help.{setting.name}"
    # A setting that is no argument of TensorFlow's is named in words.
    label = label or (text(f"label.{name}") if f"label.{name}" in text else name)
    found = {
        "name": name,
        "kind": type(setting).__name__,
        "label": label,
        "help": text(own_help if own_help in text else f"help.{name}"),
        "value": setting.write(link.values[name]),
    }
    if isinstance(setting, Number | Cost):
        none = text(f"none.{name}") if isinstance(setting, Number) and setting.optional else ""
        accepts = text("problem.typed", name=label, accepts=setting.accepts(text))
        return found | {"low": setting.low, "high": setting.high, "none": none, "accepts": accepts}
    if isinstance(setting, OneOf):
        return found | {"options": {each: text(f"option.{each}") for each in setting.options}}
    return found


def presets(link: Link, text: Text) -> list[dict[str, Any]]:
    lesson, found = link.lesson, []
    for name, values in lesson.presets.items():
        preset = lesson.link(**values, upload=link.values.get("upload"))
        title = text(f"{lesson.route}.presets.{name}.title")
        found.append({"title": title, "link": str(preset), "current": str(preset) == str(link)})
    return found


def _another(link: Link, text: Text) -> str:
    """The title of the button that draws the next schedule seed."""
    # A pasted program always has a scheduler, though it may have no threads.
    races = "scheduler" not in link.lesson.unused(link.values)
    kind = "run" if link.pasted else "race" if races else "shuffle"
    return text(f"controls.another_{kind}")
