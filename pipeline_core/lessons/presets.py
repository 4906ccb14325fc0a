"""Every preset, with its title."""

from pipeline_core.lessons.examples import EXAMPLES
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import LESSONS
from pipeline_core.text import Text


def presets(text: Text) -> dict[Link, str]:
    titles = {
        lesson.preset(name): f"{text(f'nav.{route}')}: {text(f'{route}.presets.{name}.title')}"
        for route, lesson in LESSONS.items()
        for name in lesson.presets
    }
    for name, example in EXAMPLES.items():
        article = text("examples.article", number=example.article)
        source = f"{article}: {text(f'examples.results.{name}.title')}"
        lesson = titles.get(example.link)
        titles[example.link] = f"{lesson} ({source})" if lesson else source
    return titles


def point(link: Link, text: Text) -> str | None:
    """What to watch for, if the link is a preset."""
    lesson = link.lesson
    keys = [
        f"{lesson.route}.presets.{name}.point"
        for name in lesson.presets
        if lesson.preset(name) == link and f"{lesson.route}.presets.{name}.point" in text
    ]
    keys += [f"examples.results.{name}.note" for name, e in EXAMPLES.items() if e.link == link]
    return text(keys[0]) if keys else None
