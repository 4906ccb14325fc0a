"""A Trace as plain rows, for charts and for checking claims."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline_core.picture.tokens import lines
from pipeline_core.picture.trace_index import Snapshot, TraceIndex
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


def deliveries(index: TraceIndex) -> Iterator[Delivery]:
    tokens = index.trace.tokens
    for output in index.places("output"):
        lane = next(lane for lane in index.lanes if output in lane)
        stocks = [name for name in index.places("source", "constant", "files") if name in lane]
        stocked = [
            t for name in stocks for t in index.descendants(name) if tokens[t].kind == "example"
        ]
        ranks = {index.origin(token): rank for rank, token in enumerate(stocked, 1)}
        name, traversal = index.trace.places[output].name, 0
        for batch, item in enumerate(index.end.members(output)):
            traversal += tokens[item].kind == "end"
            for token in index.examples(item):
                label = _label(tokens[token])
                rank, epoch = ranks.get(index.origin(token)), tokens[token].epoch
                yield Delivery(name, traversal, batch, label, index.colour(token), rank, epoch)


def _label(token: Token) -> str:
    """Figure spaces keep the columns of a table in line."""
    rows = lines(token)
    width = max((len(cell.text) for row in rows for cell in row), default=0) * (len(rows) > 1)
    return "\n".join(" ".join(cell.text.rjust(width, "\u2007") for cell in row) for row in rows)


def ended(index: TraceIndex) -> set[str]:
    """The outputs that reported the end of their data."""
    return {
        index.trace.places[output].name
        for output in index.places("output")
        if any(index.trace.tokens[token].kind == "end" for token in index.end.members(output))
    }


def timeline(trace: Trace) -> Iterator[tuple[int, Snapshot]]:
    snapshot = Snapshot(trace)
    for index, step in enumerate(trace.steps):
        snapshot.apply(step)
        yield index, snapshot
