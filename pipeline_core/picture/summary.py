"""A Trace as plain rows, for charts and for checking claims."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline_core.picture.story import Seating, Story
from pipeline_core.picture.tokens import lines
from pipeline_core.trace.trace import Token, Trace


class Delivery(NamedTuple):
    """One example that reached the program."""

    output: str  # The variable name of its dataset or queue.
    traversal: int
    batch: int
    label: str
    colour: int | None
    rank: int | None  # Its place among all examples of its pipeline's sources, from 1.
    epoch: int


def deliveries(story: Story) -> Iterator[Delivery]:
    tokens = story.trace.tokens
    for output in story.places("output"):
        lane = next(lane for lane in story.lanes if output in lane)
        stocks = [name for name in story.places("source", "constant", "files") if name in lane]
        stocked = [
            t for name in stocks for t in story.descendants(name) if tokens[t].kind == "example"
        ]
        ranks = {story.origin(token): rank for rank, token in enumerate(stocked, 1)}
        name, traversal = story.trace.places[output].name, 0
        for batch, item in enumerate(story.end.members(output)):
            traversal += tokens[item].kind == "end"
            for token in story.examples(item):
                label = _label(tokens[token])
                rank, epoch = ranks.get(story.origin(token)), tokens[token].epoch
                yield Delivery(name, traversal, batch, label, story.colour(token), rank, epoch)


def _label(token: Token) -> str:
    """Figure spaces keep the columns of a table in line."""
    rows = lines(token)
    width = max((len(cell.text) for row in rows for cell in row), default=0) * (len(rows) > 1)
    return "\n".join(" ".join(cell.text.rjust(width, "\u2007") for cell in row) for row in rows)


def ended(story: Story) -> set[str]:
    """The outputs that reported the end of their data."""
    return {
        story.trace.places[output].name
        for output in story.places("output")
        if any(story.trace.tokens[token].kind == "end" for token in story.end.members(output))
    }


def timeline(trace: Trace) -> Iterator[tuple[int, Seating]]:
    seating = Seating(trace)
    for index, step in enumerate(trace.steps):
        seating.apply(step)
        yield index, seating
