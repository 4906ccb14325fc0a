"""The rows of a comparison as shapes: one run's real batches for each value of a setting."""

from typing import NamedTuple

from cachetools import LRUCache

from pipeline_core import training
from pipeline_core.lessons import comparisons, tour
from pipeline_core.lessons.lesson import Comparison, Link
from pipeline_core.lessons.settings import OneOf, Order
from pipeline_core.lessons.view import View
from pipeline_core.picture.comparison import Line, lines_of_batches
from pipeline_core.picture.svg import Size
from pipeline_core.player import guide, speed, thread_times
from pipeline_core.text import Text


class DrawnRow(NamedTuple):
    value: str  # As a link writes it.
    title: str
    race: int  # From 1, or 0 for a value that has only one row.
    link: Link
    lines: list[Line]
    ending: str  # How the run ended, unless it delivered something and ended well.
    bar: tuple[str, Size] | None  # Its time, if the setting is a number of threads.


class _Drawn(NamedTuple):
    lines: list[Line]
    ending: str
    stdout: str
    racy: bool


def _bytes(drawn: _Drawn) -> int:
    return 200 + sum(len(shape) for line in drawn.lines for shape, _ in line.shapes)


# Most changes leave most rows as they were, and a class asks for the same ones.
_drawn: LRUCache[object, _Drawn] = LRUCache(8 * 2**20, _bytes)


def chosen(view: View) -> Comparison | None:
    """The link's choice, or else that of the guide's part, or else the first that applies."""
    if not (offered := {each.setting: each for each in comparisons.applicable(view.link)}):
        return None
    part = guide.current_part(view)
    wanted = view.compare or (part.compare if part else "")
    return offered.get(wanted) or next(iter(offered.values()))


def name_of(setting: str, text: Text) -> str:
    return text(key) if (key := f"what_if.names.{setting}") in text else setting


def rows(link: Link, comparison: Comparison, text: Text) -> list[DrawnRow]:
    def drawn(row: Link) -> _Drawn:
        row = link if row == link else row  # The link on screen has been run already.
        if row.uploads:  # Another visitor's link would look the same.
            return _draw(row, comparison.output, text)
        if (key := (str(row), comparison.output, text.lang)) not in _drawn:
            _drawn[key] = _draw(row, comparison.output, text)
        return _drawn[key]

    setting = next(each for each in link.lesson.settings if each.name == comparison.setting)
    runs = list(comparisons.rows(link, comparison, lambda each: drawn(each)[2:]))
    links = [run.link for run in runs]
    if speed.is_speed(link):
        pictures = [([Line("", [bar], False)], "") for bar in speed.rows(links, text)]
    else:
        pictures = [drawn(each)[:2] for each in links]
    bars = thread_times.bars_of(links, text) if comparison.timed else [None] * len(runs)
    found = []
    for (value, race, row), picture, bar in zip(runs, pictures, bars, strict=True):
        title = text(f"none.{setting.name}") if value is None else setting.show(value)
        if isinstance(setting, Order):
            title = " → ".join(text(f"option.{stage}") for stage in value) or text("none.order")
        elif comparison.title:
            title = comparison.title(row.values)
        elif isinstance(setting, OneOf):
            title = text(f"option.{value}")
        found.append(DrawnRow(setting.write(value), title, race, row, *picture, bar))
    return found


def _draw(link: Link, output: str, text: Text) -> _Drawn:
    run = link.run()
    if tour.trains(link):
        return _Drawn([Line("", training.row(run.stdout, text), False)], "", run.stdout, racy=False)
    lines, ending = lines_of_batches(link.trace, text, output), ""
    if run.outcome != "ok" or not lines:
        endings = {"ok": text("what_if.nothing"), "hang": text("what_if.hang")}
        ending = endings.get(run.outcome, run.outcome)
    return _Drawn(lines, ending, run.stdout, "threads" in run.depends_on)
