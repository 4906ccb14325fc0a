"""A Trace read as a whole: what each holder ever holds, and which pipeline it belongs to."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from pipeline_core.trace.events import Holder
from pipeline_core.trace.trace import Move, Origin, State, Step, Trace

COLOURS = 7
_FLOWING = ("fifo", "padding", "names", "producer")


class Snapshot:
    """Which slot of which holder each token has, as steps are applied."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.holder: dict[int, Holder] = {}
        self.slots: dict[Holder, list[int | None]] = defaultdict(list)
        self.states: dict[Holder, State] = {}

    def members(self, holder: Holder) -> list[int]:
        return [token for token in self.slots[holder] if token is not None]

    def state(self, holder: Holder) -> State:
        return self.states.get(holder, State(""))

    def apply(self, step: Step) -> set[Holder]:
        """Returns the holders whose contents changed."""
        self.states |= step.states
        return {holder for move in step.moves for holder in self._move(move)}

    def _move(self, move: Move) -> Iterator[Holder]:
        if (old := self.holder.pop(move.token, None)) is not None:
            slots = self.slots[old]
            if self._keeps_slots(old):
                slots[slots.index(move.token)] = None
            else:
                slots.remove(move.token)
            yield old
        if move.to is not None:
            self.holder[move.token], slots = move.to, self.slots[move.to]
            if None in slots:
                slots[slots.index(None)] = move.token
            elif move.front and not self._keeps_slots(move.to):
                slots.insert(0, move.token)
            else:
                slots.append(move.token)
            yield move.to

    def _keeps_slots(self, holder: Holder) -> bool:
        # After a random pick TensorFlow moves a bystander into the hole. That is storage, not the
        # idea, so here the others stay put.
        place = self.trace.places.get(holder) if isinstance(holder, str) else None
        return place is not None and (place.storage or place.kind) in ("buffer", "shuffle")


class TraceIndex:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.end = Snapshot(trace)  # As the last step leaves it.
        self.ever_held: dict[Holder, dict[int, None]] = defaultdict(dict)  # In order of arrival.
        self.peak: dict[Holder, int] = defaultdict(int)
        self.states: dict[Holder, set[State]] = defaultdict(set)
        for step in trace.steps:
            for holder in self.end.apply(step):
                self.peak[holder] = max(self.peak[holder], len(self.end.slots[holder]))
            for move in step.moves:
                if move.to is not None and self.end.holder.get(move.token) == move.to:
                    self.ever_held[move.to][move.token] = None
            for holder, state in step.states.items():
                self.states[holder].add(state)

    def is_fifo(self, place: str) -> bool:
        """Is it a first-in, first-out queue?"""
        return self.trace.places[place].storage in _FLOWING

    def places(self, *kinds: str) -> list[str]:
        return [name for name, place in self.trace.places.items() if place.kind in kinds]

    @cached_property
    def lanes(self) -> list[list[str]]:
        """Places, grouped into pipelines that have nothing to do with each other."""
        places = self.trace.places
        lane = {name: {name} for name in places}
        for name, place in places.items():
            for other in [
                *place.inputs,
                *([place.beside] if place.kind == "bin" else []),
            ]:
                merged = lane[name] | lane[other]
                lane.update(dict.fromkeys(merged, merged))
        found = {frozenset(members): None for members in lane.values()}
        ordered = [[name for name in places if name in members] for members in found]
        # In the order in which the program first reads from them.
        outputs = [*self.places("output"), *places]
        return sorted(ordered, key=lambda names: min(map(outputs.index, names)))

    def examples(self, token: int) -> list[int]:
        """The examples in a token at the end of the run: itself, or those of a batch."""
        if self.trace.tokens[token].kind == "example":
            return [token]
        return [example for member in self.end.members(token) for example in self.examples(member)]

    def descendants(self, holder: Holder) -> list[int]:
        return [t for held in self.ever_held[holder] for t in (held, *self.descendants(held))]

    def unshown(self, holder: Holder) -> int:
        """How many items of a long source have no token."""
        place = self.trace.places.get(holder) if isinstance(holder, str) else None
        if place is None or place.kind != "source":
            return 0
        return max(0, place.total - self.peak[holder])

    @cached_property
    def _yielded(self) -> dict[str, int]:
        """How many items were seen of each source whose length is not known."""
        counts: dict[str, int] = {}
        for source, position, total in (o for t in self.trace.tokens for o in t.origins):
            if position is not None and not total:
                counts[source] = max(position + 1, counts.get(source, 0))
        return counts

    @cached_property
    def _siblings(self) -> dict[str, list[str]]:
        """For each source, all the sources of its pipeline."""
        siblings = {}
        for lane in self.lanes:
            stocks = [name for name in lane if name in self.places("source", "constant", "files")]
            tokens = [self.trace.tokens[t] for name in stocks for t in self.descendants(name)]
            sources = list(dict.fromkeys(o.source for token in tokens for o in token.origins))
            sources += [name for name in lane if name in self._yielded]
            siblings.update(dict.fromkeys(sources, sources))
        return siblings

    def origin(self, token: int) -> Origin | None:
        return next(iter(self.trace.tokens[token].origins), None)

    def colour(self, token: int) -> int | None:
        return self.colour_of(self.origin(token))

    def colour_of(self, origin: Origin | None) -> int | None:
        """Colour means origin: which source, or for a lone source, which stretch of it."""
        if origin is None or origin.source not in self._siblings:
            return None
        if len(sources := self._siblings[origin.source]) > 1:
            return sources.index(origin.source) % COLOURS
        if origin.position is None:
            return None
        return origin.position // stretch(origin.total or self._yielded[origin.source]) % COLOURS

    def colour_class(self, token: int) -> str:
        """The CSS class of its colour."""
        colour = self.colour(token)
        return "" if colour is None else f"c{colour}"

    def identity(self, token: int) -> str:
        """The same for all copies of one example, also in a pipeline beside this one."""
        origin = self.origin(token)
        return "" if origin is None else self._identify(origin)

    def identities(self, token: int) -> tuple[str, ...]:
        """Of all the examples that it was made from."""
        return tuple(dict.fromkeys(map(self._identify, self.trace.tokens[token].origins)))

    def _identify(self, origin: Origin) -> str:
        sources = self._siblings.get(origin.source, [origin.source])
        return f"{sources.index(origin.source)}.{origin.position}"


def stretch(total: int) -> int:
    """How many neighbours in a lone source share a colour."""
    return 1 if total <= 6 else -(-total // 5)
