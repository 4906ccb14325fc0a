"""Every preset of a lesson and every result of an article, with its title and its point."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline_core.lessons.articles import ERRATA, RESULTS, name_of
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import LESSONS
from pipeline_core.text import Text

ARTICLE_LINKS = {name: result.link for name, result in RESULTS.items()} | {
    name: link for name, (_, link) in ERRATA.items()
}


class Preset(NamedTuple):
    route: str  # Of the page that offers it.
    name: str
    title: str
    point: str  # What to watch for.
    link: Link


def all_presets(text: Text) -> Iterator[Preset]:
    for route, lesson in LESSONS.items():
        for name in lesson.presets:
            key = f"{route}.presets.{name}"
            yield Preset(
                route, name, text(f"{key}.title"), text(f"{key}.point"), lesson.preset(name)
            )
    for name, result in RESULTS.items():
        title = f"{name_of(result.article, text)}: {text(f'examples.results.{name}.title')}"
        yield Preset("examples", name, title, text(f"examples.points.{name}"), result.link)


def presets(text: Text) -> dict[Link, str]:
    """One title for each link. A preset that is also an article's result names both."""
    titles: dict[Link, str] = {}
    for route, _, title, _, link in all_presets(text):
        title = f"{text(f'nav.{route}')}: {title}" if route in LESSONS else title
        titles[link] = f"{titles[link]} ({title})" if link in titles else title
    return titles


def point(link: Link, text: Text) -> str | None:
    """What to watch for, if the link is one of /examples or a preset."""
    lesson = link.lesson
    keys = [f"examples.points.{name}" for name, found in ARTICLE_LINKS.items() if found == link]
    keys += [
        f"{lesson.route}.presets.{name}.point"
        for name in lesson.presets
        if lesson.preset(name) == link
    ]
    return next((text(key) for key in keys if key in text), None)
