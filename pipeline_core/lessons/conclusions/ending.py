"""Where the examples are when a run has ended, and how they got there."""

from pipeline_core.lessons.lesson import Link
from pipeline_core.picture.trace_index import Snapshot
from pipeline_core.trace.events import Dequeued, Enqueued
from pipeline_core.trace.trace import Step

Element = list[int]  # The tokens of a batch's examples, or of one example that came by itself.


class Ending:
    def __init__(self, link: Link) -> None:
        self.values, self.run, self.trace = link.values, link.run(), link.trace
        self._end = Snapshot(self.trace)
        for step in self.trace.steps:
            self._end.apply(step)

    def places(self, kind: str) -> list[str]:
        return [name for name, place in self.trace.places.items() if place.kind == kind]

    def steps(self, *kinds: str) -> list[Step]:
        return [step for step in self.trace.steps if step.kind in kinds]

    def held(self, place: str) -> list[Element]:
        kept = [t for t in self._end.members(place) if self.trace.tokens[t].kind != "end"]
        return [self._end.members(token) or [token] for token in kept]

    def ended(self, output: str) -> bool:
        return len(self.held(output)) < len(self._end.members(output))

    def loops(self, output: str) -> list[list[Element]]:
        """What an output delivered in each loop that reached the end of the data."""
        loops: list[list[Element]] = [[]]
        for token in self._end.members(output):
            if self.trace.tokens[token].kind == "end":
                loops.append([])
            else:
                loops[-1].append(self._end.members(token) or [token])
        return loops[:-1]

    def label(self, token: int) -> str:
        """The first value that is written on an example."""
        return self.trace.tokens[token].parts[0].rows[0][0]

    def numbers(self, *elements: Element) -> list[int]:
        return [int(self.label(token)) for element in elements for token in element]

    def threads(self, queue: str) -> dict[int, int]:
        """For each example that entered the queue, the number of the thread that put it there."""
        return {
            token: self.trace.places[step.actor].number
            for step in self.trace.steps
            if isinstance(step.event, Enqueued) and step.event.queue == queue and step.actor
            for token in step.tokens
        }

    def widest_pick(self) -> int:
        """The most examples that a shuffle queue picked among. 0 if none ever picked."""
        picks = self.steps("filled_random", "took_random", "received_random")
        return max((s.event.pool for s in picks if isinstance(s.event, Dequeued)), default=0)
