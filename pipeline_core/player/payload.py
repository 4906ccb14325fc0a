"""One run as the data that the player needs, with or without a server."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from pipeline_core.diagnosis import notes as diagnosis
from pipeline_core.lessons import playground
from pipeline_core.lessons.view import View
from pipeline_core.picture.scene import Anchor, Room, Scene
from pipeline_core.player import panes
from pipeline_core.player.markup import inline_svg
from pipeline_core.player.rendered_run import compared, render
from pipeline_core.search.steering import steerable
from pipeline_core.text import Text, catalogue

_PINNED_WIDTH: dict[Room, int] = {"desk": 640, "phone": 400, "projector": 900, "editor": 760}


def payload(view: View, rooms: Sequence[Room] = ("desk",)) -> dict[str, Any]:
    """It holds a stage for each of the `rooms`."""
    link, lang = view.link, view.lang
    rendered = {room: render(link, lang, view.manual, room) for room in rooms}
    shown = rendered[rooms[0]]
    run, scene = shown.run, shown.scene
    is_certain = run.outcome == "ok" and not (run.racy or run.small)
    is_timeline = playground.shown_timeline(link) is not None
    return {
        "link": str(link),
        "options": view.options,
        "lang": lang,
        "tag": catalogue(lang)["language_tag"],
        "step": view.step,
        "pasted": link.pasted,
        # Someone who runs their own code wants its result first.
        "opening": shown.last if link.pasted else 0,
        "stages": {room: _stage(view, each.scene, room) for room, each in rendered.items()},
        "legend": [(inline_svg(sign.svg, sign.size), sign.words) for sign in scene.legend],
        "moments": [moment._asdict() for moment in scene.moments],
        "code": panes.code(link),
        "lines": panes.lines_that_matter(link, {m.line for m in scene.moments if m.line}),
        "output": panes.output(
            run.stdout, scene.printed, sorted({moment.printed for moment in scene.moments})
        ),
        "racy": run.racy and run.finished and not run.small,
        "small": run.small,
        "verdict": shown.verdict,
        "badge": Text(lang)("badge.one_of", count=1) if is_certain else "",
        "steerable": steerable(run) and not is_timeline,
        "manual": view.manual,
        "edit": None if link.pasted else str(playground.link_to_edit(link)),
        "raised": diagnosis.raised(run),
        "error": shown.error and shown.error._asdict(),
        "hang": shown.hang and shown.hang._asdict(),
        "words": words(lang),
        "terms": _terms(lang),
    }


def _stage(view: View, scene: Scene, room: Room) -> dict[str, Any]:
    pinned = compared(view, _PINNED_WIDTH[room])
    return {
        "size": scene.size,
        "sprites": [[s.svg, s.keyframes, s.follows, s.label] for s in scene.sprites],
        "menus": {step: asdict(menu) for step, menu in scene.menus.items()},
        "anchors": [
            {"lane": a.lane, "names": _names(a), "x": a.at.x, "y": a.at.y} for a in scene.anchors
        ],
        "pinned": pinned and pinned._asdict(),
    }


def _names(anchor: Anchor) -> list[str]:
    """What a Control may call this part of the stage."""
    place = anchor.place
    feeds = place.role == "producer" or place.storage in ("names", "producer")
    if feeds or place.kind in ("source", "constant", "files"):
        return ["input"]
    return [place.kind, place.role]


def words(lang: str) -> dict[str, str]:
    """All that the scripts say by themselves."""
    others = {
        "no_step": "problem.step",
        "counting": "badge.counting",
        "export_title": "export.title",
    }
    return entries(lang, "player.") | {name: catalogue(lang)[key] for name, key in others.items()}


@lru_cache
def entries(lang: str, table: str) -> dict[str, str]:
    pairs = catalogue(lang).items()
    return {key.removeprefix(table): said for key, said in pairs if key.startswith(table)}


@lru_cache
def _terms(lang: str) -> list[tuple[str, str]]:
    """Each term's forms and its meaning. Long ones, such as "queue runner", come first."""
    terms = entries(lang, "term.")
    names = [key.removesuffix(".words") for key in terms if key.endswith(".words")]
    pairs = [(terms[f"{name}.words"], terms[f"{name}.means"]) for name in names]
    return sorted(pairs, key=lambda pair: -len(pair[0].partition("|")[0]))
