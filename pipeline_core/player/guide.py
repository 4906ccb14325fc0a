"""A lesson's guide, as data for the component: its parts, and all of the one that is open."""

from functools import cache
from html import escape
from typing import Any

from pipeline_core.lessons import playground
from pipeline_core.lessons.guides import COURSE, guide_of
from pipeline_core.lessons.guides.part import Part
from pipeline_core.lessons.lesson import Lesson, Link
from pipeline_core.lessons.presets import point
from pipeline_core.lessons.view import View
from pipeline_core.player.four_ways import ways
from pipeline_core.player.markup import inline_svg, paragraphs, phrase
from pipeline_core.text import Text


def _number(view: View) -> int | None:
    """A lesson opens at its first part, unless the link has settings of its own."""
    count = len(guide_of(view.link.lesson.route))
    implied = view.link.values.get("part", None if view.link.query else 1)
    return min(view.part, count) if view.part else implied


def current_part(view: View) -> Part | None:
    number = _number(view)
    return guide_of(view.link.lesson.route)[number - 1] if number else None


def shown(view: View) -> dict[str, Any]:
    link, text, number = view.link, Text(view.lang), _number(view)
    found = _outline(link.lesson, view.lang) | {"number": number}
    if not (number and (part := current_part(view))):
        opening = point(link, text) or text("guide.own_settings")
        return found | {"open": {"text": f"<p>{escape(opening)}</p>"}}
    staged = part.is_on_stage(link)
    progress = {"staged": staged, "goal": part.goal(link) if part.goal and staged else None}
    return found | {"open": _contents(link.lesson, number, view.lang)} | progress


@cache
def _outline(lesson: Lesson, lang: str) -> dict[str, Any]:
    text, route = Text(lang), lesson.route
    following = COURSE[COURSE.index(route) + 1]
    parts = [
        {
            "title": phrase(text(f"guide.{route}.{part.name}.title")),
            "link": str(part.link(lesson)),
            "manual": part.manual,
            "at_end": part.at_end,
        }
        for part in guide_of(route)
    ]
    return {
        "kicker": text(f"guide.{route}.kicker"),
        "title": phrase(text(f"guide.{route}.title")),
        "parts": parts,
        "next": {"title": text("guide.next", name=text(f"nav.{following}")), "link": following},
    }


@cache
def _contents(lesson: Lesson, number: int, lang: str) -> dict[str, Any]:
    """All of a part that does not depend on what the learner has done."""
    text, part = Text(lang), guide_of(lesson.route)[number - 1]
    key, link = f"guide.{lesson.route}.{part.name}", part.link(lesson)
    found: dict[str, Any] = {
        name: paragraphs(text(f"{key}.{name}", **link.values))
        for name in ("text", "task", "done")
        if f"{key}.{name}" in text
    }
    main = {control.setting for control in lesson.controls}
    found["controls"] = [name for name in part.changes if name not in main]
    found["panels"] = {name: text(f"{name}.title") for name in part.panels}
    found["options"] = _options(part, link, text)
    if part.sample:
        sample = playground.LESSON.link(code=part.sample)
        found["sample"] = {"title": text(f"{key}.sample"), "link": str(sample)}
    if part.four_ways:
        found["figure"] = "".join(
            f"<figure>{way.caption}{inline_svg(way.svg, way.size)}</figure>" for way in ways(lang)
        )
    return found


def _options(part: Part, link: Link, text: Text) -> list[dict[str, Any]]:
    if not (prediction := part.prediction):
        return []
    ordered = prediction.kind == "batch"
    return [
        {
            "title": option if ordered else text(f"quiz.endings.{option}"),
            "code": ordered,
            "right": mark.verdict == "right",
            "verdict": text(f"quiz.{mark.verdict}"),
            # An ending's reason would give the answer away.
            "reason": mark.reason(text) if ordered and mark.verdict != "right" else "",
            "link": str(mark.link),
            "step": mark.step,
        }
        for option, mark in zip(prediction.options, prediction.marks(link), strict=True)
    ]
