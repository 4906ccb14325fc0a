"""Names the examples in a timed run's log, so that its Timeline can be drawn."""

from collections.abc import Hashable, Iterator, Sequence

from pipeline_core.engine.data.stage import ExampleId, Item
from pipeline_core.engine.timed.clock import Clock
from pipeline_core.engine.values import Element
from pipeline_core.recording import token_text
from pipeline_core.trace.timeline import Example, Timeline


def with_examples(clock: Clock) -> Timeline:
    names = _Names([subject for _, subject in clock.subjects if not isinstance(subject, Item)])
    for entry, subject in clock.subjects:
        found = names.of_item(subject) if isinstance(subject, Item) else names.of_queue(subject)
        entry.examples = tuple(found)
    return clock.timeline


def _label(element: Element) -> str:
    if element and not element[0].array.ndim and element[0].array.dtype.kind == "i":
        return str(element[0].array)  # The commonest case, at a fifth of the cost.
    return " ".join(token_text.parts(element[:1])[0].rows[0]) if element else ""


class _Names:
    """An example keeps the label that it had when it was first seen, whatever a map makes of it."""

    def __init__(self, queued: Sequence[Sequence[Element]]) -> None:
        # A queue's elements carry no identity, so those that look alike count as one example.
        labels = {_label(element) for elements in queued for element in elements}
        ordered = enumerate(sorted(labels, key=lambda label: (len(label), label)))
        self._queued = {label: Example(label, 0, position) for position, label in ordered}
        self._examples: dict[ExampleId, Example] = {}
        self._sources: dict[Hashable, int] = {}

    def of_item(self, item: Item) -> Iterator[Example]:
        if item.rows:
            for row in item.rows:
                yield from self.of_item(row)
        else:
            for example in item.examples[:1]:
                yield self._named(example, item.values)

    def of_queue(self, elements: Sequence[Element]) -> Iterator[Example]:
        return (self._queued[_label(element)] for element in elements)

    def _named(self, example: ExampleId, values: Element) -> Example:
        if example not in self._examples:
            source = self._sources.setdefault(example[0], len(self._sources))
            self._examples[example] = Example(_label(values), source, example[1])
        return self._examples[example]
