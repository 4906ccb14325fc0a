"""What reached the program, as plain rows for charts and questions."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline_core.picture.trace_index import TraceIndex


class Delivery(NamedTuple):
    """One example that reached the program."""

    output: str  # The variable name of its dataset or queue.
    loop: int  # How many times the output had ended before.
    token: int
    colour: str  # Its CSS class.
    rank: int | None  # Its place among all examples of its pipeline's sources, from 1.


def deliveries(index: TraceIndex) -> Iterator[Delivery]:
    tokens = index.trace.tokens
    for output in index.places("output"):
        lane = next(lane for lane in index.lanes if output in lane)
        examples = [t for t in index.source_tokens(lane) if tokens[t].kind == "example"]
        ranks = {index.origin(token): rank for rank, token in enumerate(examples, 1)}
        name, loop = index.trace.places[output].name, 0
        for item in index.end.members(output):
            loop += tokens[item].kind == "end"
            for token in index.examples(item):
                rank = ranks.get(index.origin(token))
                yield Delivery(name, loop, token, index.colour_class(token), rank)


def ended(index: TraceIndex) -> set[str]:
    """The outputs that reported the end of their data."""
    return {
        index.trace.places[output].name
        for output in index.places("output")
        if any(index.trace.tokens[token].kind == "end" for token in index.end.members(output))
    }
