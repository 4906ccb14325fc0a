"""The one parser of links, for the pages and the command line."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from pipeline_core.lessons import batch, batch_join, queue_runners, shuffle, stage_order, tfrecord
from pipeline_core.lessons.lesson import Lesson, Link
from pipeline_core.lessons.settings import LANG, STEP, Setting, Values
from pipeline_core.text import Text

LESSONS = {
    module.LESSON.route: module.LESSON
    for module in (batch, batch_join, shuffle, stage_order, queue_runners, tfrecord)
}
_STREAMLITS_OWN = ("embed", "embed_options")


@dataclass(frozen=True)
class Problem:
    """A parameter that could not be used."""

    name: str
    given: str
    setting: Setting | None  # None if there is no such parameter.
    conflict: bool = False

    def describe(self, text: Text) -> str:
        if self.setting is None:
            return text("problem.unknown", name=self.name[:40])
        if self.conflict:
            return text("problem.conflict", name=self.name)
        accepts = self.setting.accepts(text)
        return text("problem.value", name=self.name, given=self.given[:40], accepts=accepts)


def parse_query(
    settings: Iterable[Setting], pairs: Iterable[tuple[str, str]]
) -> tuple[Values, list[Problem]]:
    known = {setting.name: setting for setting in (*settings, LANG, STEP)}
    values: Values = {}
    problems = []
    for name, given in pairs:
        if name in known:
            try:
                value = known[name].parse(given.strip())
            except ValueError:
                problems.append(Problem(name, given, known[name]))
                continue
            if values.setdefault(name, value) != value:
                problems.append(Problem(name, given, known[name], conflict=True))
        elif name not in _STREAMLITS_OWN:
            problems.append(Problem(name, given, None))
    return values, problems


def lesson_of(address: str) -> Lesson | None:
    return LESSONS.get(urlsplit(address.strip()).path.rstrip("/").rpartition("/")[2])


def parse_link(address: str) -> Link:
    """A link, whole or from its route on. Raises ValueError naming whatever is wrong."""
    lesson, text = lesson_of(address), Text("en")
    if lesson is None:
        raise ValueError(text("problem.route", given=address[:80], routes=", ".join(LESSONS)))
    pairs = parse_qsl(urlsplit(address.strip()).query, keep_blank_values=True)
    values, problems = parse_query(lesson.settings, pairs)
    if problems:
        raise ValueError(" ".join(problem.describe(text) for problem in problems))
    return lesson.link(**values)
