"""Every preset of a lesson and every result of an article, with its title and its point."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline_core.lessons.articles import RESULTS
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import LESSONS
from pipeline_core.text import Text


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
        key, article = f"examples.results.{name}", text("examples.article", number=result.article)
        title = f"{article}: {text(f'{key}.title')}"
        yield Preset("examples", name, title, text(f"{key}.note"), result.link)


def presets(text: Text) -> dict[Link, str]:
    """One title for each link. A preset that is also an article's result names both."""
    titles: dict[Link, str] = {}
    for route, _, title, _, link in all_presets(text):
        title = f"{text(f'nav.{route}')}: {title}" if route in LESSONS else title
        titles[link] = f"{titles[link]} ({title})" if link in titles else title
    return titles


def point(link: Link, text: Text) -> str | None:
    """What to watch for, if the link is a preset."""
    lesson = link.lesson
    keys = [
        f"{lesson.route}.presets.{name}.point"
        for name in lesson.presets
        if lesson.preset(name) == link and f"{lesson.route}.presets.{name}.point" in text
    ]
    keys += [f"examples.results.{name}.note" for name, e in RESULTS.items() if e.link == link]
    return text(keys[0]) if keys else None
