"""The one function that gives the component its data, whichever host asks for it."""

import json
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NotRequired, TypedDict

from pipeline_core.lessons import searching
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import ROUTES, view_at
from pipeline_core.lessons.uploads import Uploads
from pipeline_core.lessons.view import View
from pipeline_core.picture.scene import Room
from pipeline_core.player import (
    controls,
    guide,
    mixing_screen,
    panel_list,
    playground,
    speed,
    what_if,
)
from pipeline_core.player.payload import payload
from pipeline_core.records.description import printable
from pipeline_core.simulation import ScheduleError
from pipeline_core.text import Text


class Request(TypedDict):
    address: str  # A link, with any of a View's parameters.
    room: Room
    choose: NotRequired[tuple[int, int]]  # A position in the schedule, and the learner's answer.


def answer(request: Request, uploads: Uploads | None = None) -> str:
    """As much of the address as can be shown. `problems` says what is wrong with the rest."""
    return encoded(dict(ChainMap(*answer_in_parts(request, [request["room"]], uploads))))


def answer_in_parts(
    request: Request, rooms: Sequence[Room], uploads: Uploads | None = None
) -> Iterator[dict[str, Any]]:
    """First all that one run gives. A lesson then has a second part, which takes further runs."""
    view, problems = _usable(request["address"], uploads)
    if view.link.lesson.route == "mixing":
        yield mixing_screen.shown(view) | {"problems": problems}
        return
    if "choose" in request:
        schedule, step = searching.choose(view.link, *request["choose"])
        view = replace(view, link=view.link.changed(schedule=schedule), step=step)
    link, text = view.link, Text(view.lang)
    data = _in_rooms(view, rooms) | {"problems": problems, "settings": controls.settings(view)}
    data["panels"] = panel_list.of_run(link, text)
    if data["racy"]:
        data["counted"] = str(View(searching.any_schedule(link), view.lang))
    if link.pasted:
        yield data | playground.shown(view)
        return
    yield data | {"guide": guide.shown(view)}
    bottleneck = speed.shown(link, text) if speed.is_speed(link) else None
    yield {"what_if": what_if.shown(view), "bottleneck": bottleneck}


def answer_without_run(request: Request, reason: str) -> str:
    """For a link whose run gave no result. Its program must still be in the editor, and its files
    must still be removable. It is not run."""
    view = view_at(request["address"])[0]
    empty = replace(view, link=ROUTES["playground"].link(code=""), pin=None)
    data = _in_rooms(empty, [request["room"]]) | playground.without_run(view, reason)
    data |= {"link": str(view.link), "options": view.options, "problems": []}
    return encoded(data | {"panels": panel_list.of_files(view.link, Text(view.lang))})


def _in_rooms(view: View, rooms: Sequence[Room]) -> dict[str, Any]:
    """At a desk, the stage of a pasted program has only the room beside its editor."""
    laid_out: list[Room] = ["editor" if view.link.pasted and r == "desk" else r for r in rooms]
    data = payload(view, laid_out)
    return data | {"stages": dict(zip(rooms, data["stages"].values(), strict=True))}


def encoded(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def _usable(address: str, uploads: Uploads | None) -> tuple[View, list[str]]:
    view, found = view_at(address)
    text = Text(view.lang)
    problems = [problem.describe(text) for problem in found]
    link, pin = view.link.given(uploads), view.pin and view.pin.given(uploads)
    try:
        if pin and pin.values.get("schedule"):
            pin.run()
    except ScheduleError as error:
        pin = None
        problems.append(f"pin: {error.describe(text)}")
    try:
        if link.values.get("schedule"):
            link.run()
    except ScheduleError as error:
        link = link.changed()
        problems.append(error.describe(text))
    problems += [text("problem.ignored")] * bool(problems)
    return replace(view, link=link, pin=pin), problems + _problems_with_files(link, uploads, text)


def _problems_with_files(link: Link, uploads: Uploads | None, text: Text) -> list[str]:
    if not link.values.get("upload"):
        return []
    if uploads is None:
        return [text("uploads.lacking")]
    skipped = uploads.skipped_by(link.lesson.route)
    said = []
    for reason in dict.fromkeys(skipped.values()):
        names = ", ".join(printable(name) for name in skipped if skipped[name] == reason)
        said.append(text(f"uploads.skipped.{reason}", names=names))
    return said + [text("uploads.none_left")] * (len(skipped) == len(uploads.files))
