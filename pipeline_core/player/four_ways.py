"""What one example is, from four real runs."""

from functools import cache
from html import escape
from typing import NamedTuple

from pipeline_core.lessons.articles import RESULTS
from pipeline_core.picture.four_ways import batch_shape, inputs_and_batch
from pipeline_core.picture.svg import Size
from pipeline_core.text import Text


class Way(NamedTuple):
    title: str
    note: str
    svg: str
    size: Size
    result: str

    @property
    def caption(self) -> str:
        return f"<figcaption><code>{self.title}</code>{escape(self.note)}</figcaption>"


@cache
def ways(lang: str) -> list[Way]:
    text, found = Text(lang), []
    for name in ("x1", "x2", "y1", "y2"):
        link = RESULTS[name].link
        trace = link.trace
        count, shape = batch_shape(trace)
        title = f"{link.lesson.route}, enqueue_many={link.values['enqueue_many']}"
        result = text("four_ways.result", count=count, shape=shape)
        found.append(Way(title, text(f"four_ways.{name}"), *inputs_and_batch(trace, text), result))
    return found
