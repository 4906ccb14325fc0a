"""The one parser of links, for the pages and the command line."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from urllib.parse import parse_qsl, urlsplit

from pipeline_core.lessons.lesson import Lesson, Link
from pipeline_core.lessons.settings import LANG, STEP, THEME, Flag, Number, OneOf, Setting, Values
from pipeline_core.lessons.view import View
from pipeline_core.text import BadInput, Text


class _Lessons(Mapping[str, Lesson]):
    """Each lesson is in the module of its route, which a command imports only if it needs it."""

    def __init__(self, *routes: str) -> None:
        self._routes = routes

    def __getitem__(self, route: str) -> Lesson:
        if route not in self._routes:
            raise KeyError(route)
        lesson: Lesson = import_module(f"{__package__}.{route}").LESSON
        return lesson

    def __iter__(self) -> Iterator[str]:
        return iter(self._routes)

    def __len__(self) -> int:
        return len(self._routes)


LESSONS = _Lessons(
    "batch",
    "batch_join",
    "shuffle",
    "stage_order",
    "speed",
    "queue_runners",
    "tfrecord",
    "dataloader",
    "sharding",
)
ROUTES = _Lessons(*LESSONS, "playground", "mixing", "tour")
MOST_PARTS = 7  # Of a guide.
KEPT = re.compile("kept-[0-9a-f]{32}")  # Stands for a long value that only a server holds.
_STREAMLITS_OWN = ("embed", "embed_options")


@dataclass(frozen=True)
class Problem:
    """A parameter that could not be used."""

    name: str
    given: str
    setting: Setting | None  # None if there is no such parameter.
    conflict: bool = False
    error: BadInput | None = None  # It names the part of a long value that is wrong.

    def describe(self, text: Text) -> str:
        if self.error:
            return self.error.describe(text)
        if self.setting is None:
            return text("problem.unknown", name=self.name[:40])
        if KEPT.fullmatch(self.given):
            return text("problem.forgotten")
        if self.conflict:
            return text("problem.conflict", name=self.name)
        accepts = self.setting.accepts(text)
        return text("problem.value", name=self.name, given=self.given[:40], accepts=accepts)


@dataclass(frozen=True)
class Pin(Setting):
    """Another link to the same lesson."""

    lesson: Lesson

    def parse(self, text: str) -> Link:
        if lesson_of(text) is not self.lesson:
            raise ValueError
        return parse_link(text)

    def accepts(self, text: Text) -> str:
        return text("accepts.pin", route=self.lesson.route)


def parse_query(
    settings: Iterable[Setting], pairs: Iterable[tuple[str, str]]
) -> tuple[Values, list[Problem]]:
    known = {setting.name: setting for setting in (*settings, LANG, THEME, STEP)}
    values: Values = {}
    problems = []
    for name, given in pairs:
        if name in known:
            try:
                if KEPT.fullmatch(given):
                    raise ValueError
                value = known[name].parse(given.strip())
            except ValueError as error:
                named = error if isinstance(error, BadInput) and name == "costs" else None
                problems.append(Problem(name, given, known[name], error=named))
                continue
            if values.setdefault(name, value) != value:
                problems.append(Problem(name, given, known[name], conflict=True))
        elif name not in _STREAMLITS_OWN:
            problems.append(Problem(name, given, None))
    return values, problems


def route_of(address: str) -> str:
    return (
        address.strip()
        .partition("?")[0]
        .partition("#")[0]
        .rstrip("/")
        .rpartition("/")[2]
        .removesuffix(".html")
    )


def lesson_of(address: str) -> Lesson | None:
    return ROUTES.get(route_of(address))


def view_of(lesson: Lesson, pairs: Iterable[tuple[str, str]]) -> tuple[View, list[Problem]]:
    options = [Pin("pin", None, lesson), Flag("manual", False)]
    if compared := tuple(comparison.setting for comparison in lesson.comparisons):
        options += [OneOf("compare", None, compared), Number("part", None, 1, MOST_PARTS)]
    values, problems = parse_query((*lesson.settings, *options), pairs)
    names = [setting.name for setting in (*options, LANG, THEME, STEP)]
    own = {name: values[name] for name in names if name in values}
    return View(lesson.link(**values), **own), problems


def query_of(address: str) -> list[tuple[str, str]]:
    # A link that was copied out of a page's source has its ampersands escaped.
    # On the live site, a program's link has its query behind a "#", which is sent to no server.
    query = urlsplit(address.strip().replace("#?", "?", 1)).query.replace("&amp;", "&")
    return parse_qsl(query, keep_blank_values=True)


def view_at(address: str) -> tuple[View, list[Problem]]:
    """As much of the address as is valid, if its route is."""
    return view_of(ROUTES[route_of(address)], query_of(address))


def parse_link(address: str) -> Link:
    return parse_view(address).link


def parse_view(address: str) -> View:
    """A link, whole or from its route on. Raises ValueError naming whatever is wrong."""
    lesson, text = lesson_of(address), Text("en")
    if lesson is None:
        raise ValueError(text("problem.route", given=address[:80], routes=", ".join(ROUTES)))
    view, problems = view_of(lesson, query_of(address))
    if problems:
        raise ValueError(" ".join(problem.describe(text) for problem in problems))
    return view
