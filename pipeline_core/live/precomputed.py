"""The answers that the live site has ready, so that it shows them at once and without Python."""

import gzip
from collections import ChainMap
from dataclasses import replace
from functools import cache
from hashlib import sha256
from typing import Any

from pipeline_core import panels
from pipeline_core.lessons.guides import guide_of
from pipeline_core.lessons.links import ROUTES, query_of, route_of
from pipeline_core.lessons.presets import ARTICLE_LINKS
from pipeline_core.lessons.view import View
from pipeline_core.panels.job import Job, JobRequest, Visitor
from pipeline_core.picture.scene import LESSON_ROOMS
from pipeline_core.player.screen import answer_in_parts, encoded

# The form of /mixing has no fields at first, and then this one.
_WHICH: list[list[tuple[str, str]]] = [[], [("which", "spread")]]


def packed(value: object) -> bytes:
    return gzip.compress(encoded(value).encode(), mtime=0)


def views_of(route: str, lang: str) -> list[View]:
    """Its defaults, its presets, the runs of the articles and the parts of its guide."""
    lesson = ROUTES[route]
    links = [lesson.link(), *map(lesson.preset, lesson.presets)]
    views = [
        View(link, lang)
        for link in links + [a for a in ARTICLE_LINKS.values() if a.lesson is lesson]
    ]
    for number, part in enumerate(guide_of(route) if lesson.comparisons else (), 1):
        view = View(part.link(lesson), lang, manual=part.manual, part=number)
        # The tour's links name their part themselves.
        views.append(replace(view, part=None) if "part" in view.link.query else view)
    return list(dict.fromkeys(views))


class Answers:
    """`assets/scripts/precomputed.js` writes the same keys, and reads the files."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # Of the file for each key.
        self.files: dict[str, bytes] = {}

    def add(self, request: JobRequest, contents: object) -> str:
        address, data = request["address"], packed(contents)
        key = (
            request["name"],
            route_of(address),
            sorted(query_of(address)),
            request.get("fields", []),
        )
        self.names[encoded(key)] = name = f"answers/{sha256(data).hexdigest()[:16]}.bin"
        self.files[name] = data
        return name

    def add_job(self, request: JobRequest) -> None:
        updates = list(panels.updates(Job(request, Visitor(), lambda label, share: None)))
        assert not any("error" in update for update in updates), updates
        self.add(request, {"updates": updates})


@cache
def of_page(route: str, lang: str) -> Answers:
    answers = Answers()
    answers.add_job({"name": "vega", "address": "mixing"})
    answers.add_job({"name": "templates", "address": f"mixing?lang={lang}"})
    # A screen holds only what differs from an earlier one of its link, or else from the first.
    bases: dict[str, tuple[str, dict[str, Any]]] = {}
    for view in views_of(route, lang):
        parts = answer_in_parts({"address": str(view), "room": "desk"}, LESSON_ROOMS)
        screen = dict(ChainMap(*parts))
        name, base = bases.get(screen["link"]) or bases.get(route) or ("", {})
        changes = {
            key: screen.get(key) for key in base | screen if screen.get(key) != base.get(key, ...)
        }
        name = answers.add(
            {"name": "screen", "address": str(view)}, {"base": name, "screen": changes}
        )
        bases.setdefault(screen["link"], (name, screen))
        if results := screen.get("results"):
            answers.add_job({"name": "advice", "address": results["advice"]})
            for fields in _WHICH:
                answers.add_job({"name": "mixing", "address": results["mixing"], "fields": fields})
    return answers
