"""/mixing as data for its component: all that needs no run. Two panels bring the results."""

from typing import Any

from pipeline_core.lessons import mixing
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.mixing import LESSON
from pipeline_core.lessons.view import View
from pipeline_core.mixing import report
from pipeline_core.player import controls, panel_list
from pipeline_core.player.elements import link_to, source_code
from pipeline_core.player.markup import Html, joined, paragraphs, phrase, tag
from pipeline_core.player.payload import words
from pipeline_core.records.description import printable
from pipeline_core.text import Text

_MAIN = "label", "n", "classes", "buffer_size", "batch_size"
_MORE = "stored", "shards", "bytes_per_example", "shuffle_shards", "cycle_length", "seed"


def shown(view: View) -> dict[str, Any]:
    link, text = view.link, Text(view.lang)
    unused = LESSON.unused(link.values)
    places = {"main": _MAIN, "more": _MORE, "distance": ("distance",)}
    return {
        "link": str(link),
        "options": view.options,
        "lang": view.lang,
        "tag": text("language_tag"),
        "words": words(view.lang),
        "controls": {
            place: [_control(link, name, text) for name in names if name not in unused]
            for place, names in places.items()
        },
        "parts": {
            "intro": _intro(link, text),
            "program": _program(link, text),
            "advice_title": tag("h2", text("mixing.advice_title")),
            "explanation": joined(
                tag("h2", text("mixing.explanation_title")),
                paragraphs(f"{text('mixing.definition')}\n\n{text('mixing.explanation')}"),
            ),
        },
        "results": {
            "mixing": str(View(link.changed(distance=LESSON.link().values["distance"]), view.lang)),
            "advice": str(View(link, view.lang)),
        },
        "panels": panel_list.of_files(link, text),
    }


def _control(link: Link, name: str, text: Text) -> dict[str, Any]:
    setting = next(each for each in LESSON.settings if each.name == name)
    label = text("mixing.distance") if name == "distance" else name
    found = controls.control(link, setting, text, label)
    if name == "label":
        offered = [(feature, printable(feature)) for feature in mixing.labels_offered(link)]
        return found | {"kind": "Menu", "options": offered, "value": mixing.chosen_label(link)}
    return found | {"stops": mixing.STOPS.get(name), "unit": "%" * (name == "distance")}


def _intro(link: Link, text: Text) -> Html:
    steps = (phrase(text(f"mixing.guide.{part}")) for part in ("why", "score", "size", "shards"))
    return joined(
        tag("p.kicker", text("mixing.kicker")),
        tag("h1", text("mixing.title")),
        tag("ol.steps", (tag("li", step) for step in steps)),
        # The presets describe other datasets, and would say nothing about the visitor's own.
        None if link.uploads else _presets(link, text),
        link_to("batch", text("mixing.next"), style="link.onward"),
    )


def _presets(link: Link, text: Text) -> Html:
    values = link.values
    buttons = (
        tag(
            "button",
            preset["title"],
            data_watch=preset["link"],
            aria_pressed=str(preset["current"]).lower(),
        )
        for preset in controls.presets(link, text)
    )
    each = report.memory(values["bytes_per_example"])
    assumed = text(f"mixing.assumed.{values['stored']}", count=values["shards"], memory=each)
    return joined(
        tag("p", text("mixing.presets_lead")), tag("div.presets", buttons), tag("p.soft", assumed)
    )


def _program(link: Link, text: Text) -> Html:
    lines = [line for line in link.program.splitlines() if line.startswith(("dataset", "print"))]
    # A shuffle of the shards may come first, and may read the same as that of the buffer.
    marked = max(index for index, line in enumerate(lines) if ".shuffle(" in line)
    whole = (
        tag("summary.link", text("mixing.whole_program")),
        tag("div", source_code(link.program, text)),
    )
    return joined(
        tag("header", tag("h2", text("mixing.program")), tag("details.more", whole)),
        tag(
            "code.program-lines",
            (tag("mark" if n == marked else "span", line) for n, line in enumerate(lines)),
        ),
    )
