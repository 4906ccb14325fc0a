"""The one function that gives the component its data, whichever host asks for it."""

import json
from dataclasses import replace
from typing import Any, NotRequired, TypedDict

from pipeline_core.lessons import searching
from pipeline_core.lessons.links import ROUTES, query_of, route_of, view_of
from pipeline_core.lessons.uploads import Uploads
from pipeline_core.lessons.view import View
from pipeline_core.picture.scene import Room
from pipeline_core.player import controls, guide, playground, speed, what_if
from pipeline_core.player.payload import payload
from pipeline_core.simulation import ScheduleError
from pipeline_core.text import Text


class Request(TypedDict):
    address: str  # A link, with any of a View's parameters.
    room: Room
    choose: NotRequired[tuple[int, int]]  # A position in the schedule, and the learner's answer.


def answer(request: Request, uploads: Uploads | None = None) -> str:
    """As much of the address as can be shown. `problems` says what is wrong with the rest."""
    view, problems = _usable(request["address"], uploads)
    if "choose" in request:
        schedule, step = searching.choose(view.link, *request["choose"])
        view = replace(view, link=view.link.changed(schedule=schedule), step=step)
    data = _in_room(view, request["room"])
    data |= {"problems": problems, "settings": controls.settings(view)}
    if view.link.pasted:
        data |= playground.shown(view)
    if view.link.lesson.comparisons:
        data |= {"guide": guide.shown(view), "what_if": what_if.shown(view)}
    if speed.is_speed(view.link):
        data["bottleneck"] = speed.shown(view.link, Text(view.lang))
    return _encoded(data)


def answer_without_run(request: Request, reason: str) -> str:
    """For a program whose run gave no result, which must still be in the editor. It is not run."""
    view = view_of(ROUTES[route_of(request["address"])], query_of(request["address"]))[0]
    empty = replace(view, link=view.link.lesson.link(code=""), pin=None)
    data = _in_room(empty, request["room"])
    data |= {"link": str(view.link), "options": view.options, "problems": []}
    return _encoded(data | playground.without_run(view, reason))


def _in_room(view: View, room: Room) -> dict[str, Any]:
    """At a desk, the stage of a pasted program has only the room beside its editor."""
    laid_out: Room = "editor" if view.link.pasted and room == "desk" else room
    data = payload(view, [laid_out])
    return data | {"stages": {room: data["stages"][laid_out]}}


def _encoded(data: dict[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def _usable(address: str, uploads: Uploads | None) -> tuple[View, list[str]]:
    view, found = view_of(ROUTES[route_of(address)], query_of(address))
    text = Text(view.lang)
    problems = [problem.describe(text) for problem in found]
    link, pin = view.link.given(uploads), view.pin and view.pin.given(uploads)
    try:
        if pin:
            pin.run()
    except ScheduleError as error:
        pin = None
        problems.append(f"pin: {error.describe(text)}")
    try:
        link.run()
    except ScheduleError as error:
        link = link.changed()
        problems.append(error.describe(text))
    return replace(view, link=link, pin=pin), problems + [text("problem.ignored")] * bool(problems)
