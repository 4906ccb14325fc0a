"""Records the questions to Chance, so that a learner can answer them instead."""

from collections.abc import Sequence

from pipeline_core.engine.chance import MAIN, PREFETCHER
from pipeline_core.engine.data.stage import Item
from pipeline_core.engine.values import Element
from pipeline_core.engine.waits import thread_name
from pipeline_core.recording.tape import Tape
from pipeline_core.trace.trace import Choice, Holder

_MOST_OFFERED = 100


class ChoiceRecorder(Tape):
    def choosing(self, ready: Sequence[int]) -> None:
        if len(ready) > 1:
            names = {n: self._place_of(n) for n in ready}
            # A closer has no place on the stage.
            shown = {n: name for n, name in names.items() if n == MAIN or name in self.trace.places}
            self._note(Choice(len(self.world.chance.answers), "thread", dict(shown)))

    def offering(self, held: Sequence[Element | Item], first: int, n: int) -> None:
        if n <= _MOST_OFFERED:
            tokens = (
                e.token if isinstance(e, Item) else (*e[0].marks, -1)[0]
                for e in held[first : first + n]
            )
            options: dict[int, Holder] = {i: token for i, token in enumerate(tokens) if token >= 0}
            self._note(Choice(len(self.world.chance.answers), "pick", options))

    def _place_of(self, number: int) -> str:
        if number != PREFETCHER:
            return thread_name(self.world.threads[number])
        places = self.trace.places.items()
        found = [name for name, place in places if place.facts.get("role") == "prefetch"]
        return found[0] if len(found) == 1 else ""

    def _note(self, choice: Choice) -> None:
        if len(choice.options) > 1 and not (self.quiet or self.trace.truncated):
            self.trace.choices[len(self.trace.steps) - 1] = choice
