"""An example's colour on a timeline, which follows the rule of the stage."""

from pipeline_core.picture.trace_index import COLOURS, examples_per_colour
from pipeline_core.trace.timeline import Example, Timeline

_MANY = 64  # Of more examples than this, a batch's worth share a colour.


class Colours:
    def __init__(self, timeline: Timeline) -> None:
        entries = (*timeline.work, *timeline.requests)
        examples = {example for entry in entries for example in entry.examples}  # type: ignore[attr-defined]
        self.by_source = len({example.source for example in examples}) > 1
        total = 1 + max((example.position for example in examples), default=0)
        batch = max((len(request.examples) for request in timeline.requests), default=0)
        self._per_colour = batch if total > _MANY and batch > 1 else examples_per_colour(total)
        self.in_use = sorted(set(map(self.of, examples)))

    def of(self, example: Example) -> str:
        number = example.source if self.by_source else example.position // self._per_colour
        return f"c{number % COLOURS}"


def identity(example: Example) -> str:
    """The shapes that share it are highlighted together."""
    return f"{example.source}.{example.position}"
