"""Which panels a screen has below it. The `panels` package fills them, once they are opened."""

from typing import TypedDict

from pipeline_core.charts.runs import charts_of
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.questions import QUESTIONS
from pipeline_core.lessons.searching import any_schedule
from pipeline_core.lessons.view import View
from pipeline_core.text import Text


class Panel(TypedDict):
    name: str  # Of its job.
    title: str
    address: str  # It holds only what the contents depend on, so that they are not made again.


def panel(name: str, title: str, link: Link, text: Text) -> Panel:
    return {"name": name, "title": text(title), "address": str(View(link, text.lang))}


def of_run(link: Link, text: Text) -> list[Panel]:
    if link.lesson.route == "tour":
        return []
    found, base = [], any_schedule(link)
    if link.lesson.route in QUESTIONS and not link.untrusted:
        found.append(panel("quiz", "quiz.title", link, text))
    if not link.run().small:  # These are about what TensorFlow could print.
        sampled = base.changed(scheduler=link.values["scheduler"])
        found.append(panel("outcomes", "outcomes.title", sampled, text))
        found.append(panel("explain", "explain.title", base, text))
    found += of_files(link, text)
    return found + [panel(name, f"charts.{name}.title", link, text) for name in charts_of(link)]


def of_files(link: Link, text: Text) -> list[Panel]:
    if "upload" not in link.values:
        return []
    return [panel("files", "uploads.title", link.lesson.link(upload=link.values["upload"]), text)]
