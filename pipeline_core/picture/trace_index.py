"""Answers questions about a whole Trace: what is where, and where each token came from."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from pipeline_core.trace.events import Holder
from pipeline_core.trace.trace import Move, Origin, State, Step, Trace

COLOURS = 7
_NO_STATE = State("")
_KEEPING_SLOTS = ("buffer", "shuffle", "order")
_FIFO_STORAGE = ("fifo", "padding", "names", "producer")


class Snapshot:
    """The slot of every token and the state of every holder, after the steps applied so far."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.holder: dict[int, Holder] = {}
        self.slots: dict[Holder, list[int | None]] = defaultdict(list)
        self.states: dict[Holder, State] = {}

    def members(self, holder: Holder) -> list[int]:
        return [token for token in self.slots[holder] if token is not None]

    def state(self, holder: Holder) -> State:
        return self.states.get(holder, _NO_STATE)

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
        # After a random pick, TensorFlow moves another element into the hole. That detail of its
        # storage would only distract, so here the other tokens stay where they are.
        place = self.trace.places.get(holder) if isinstance(holder, str) else None
        return place is not None and (place.storage or place.kind) in _KEEPING_SLOTS


def snapshots(trace: Trace) -> Iterator[Snapshot]:
    """One Snapshot, which is updated in place and yielded after each step."""
    snapshot = Snapshot(trace)
    for step in trace.steps:
        snapshot.apply(step)
        yield snapshot


class TraceIndex:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.end = Snapshot(trace)  # This is the state after the last step.
        self.ever_held: dict[Holder, dict[int, None]] = defaultdict(dict)  # In order of arrival.
        self.peak: dict[Holder, int] = defaultdict(int)  # The most slots that each ever uses.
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
        return self.trace.places[place].storage in _FIFO_STORAGE

    def places(self, *kinds: str) -> list[str]:
        return [name for name, place in self.trace.places.items() if place.kind in kinds]

    @cached_property
    def children(self) -> dict[str, list[str]]:
        """The slots of each stage that shows its inner datasets, and the places of each slot."""
        found = defaultdict(list)
        for name, place in self.trace.places.items():
            if place.parent:
                found[place.parent].append(name)
        return found

    def rows(self, stage: str) -> list[list[str]]:
        """Each slot of a stage, followed by the places of its inner datasets."""
        slots = [n for n in self.children[stage] if self.trace.places[n].role == "slot"]
        return [[slot, *self.children[slot]] for slot in slots]

    def last_places(self, stage: str) -> list[str]:
        """Where elements leave each of its rows."""
        places = self.trace.places
        return [[n for n in row if places[n].kind != "bin"][-1] for row in self.rows(stage)]

    def outermost(self, name: str) -> str:
        parent = self.trace.places[name].parent
        return self.outermost(parent) if parent else name

    def peers(self, name: str) -> list[str]:
        """A place, and those that have its position in the other rows of its stage."""
        rows = self.rows(self.outermost(name))
        at = next((row.index(name) for row in rows if name in row), None)
        return [name] if at is None else [row[at] for row in rows if at < len(row)]

    @cached_property
    def lanes(self) -> list[list[str]]:
        """Places, grouped into pipelines that have nothing to do with each other."""
        places = self.trace.places
        lane = {name: {name} for name in places}
        for name, place in places.items():
            for other in filter(None, [*place.inputs, place.beside, place.parent]):
                merged = lane[name] | lane[other]
                lane.update(dict.fromkeys(merged, merged))
        found = {frozenset(members): None for members in lane.values()}
        ordered = [[name for name in places if name in members] for members in found]
        # Lanes come in the order in which the program first reads from them.
        outputs = [*self.places("output"), *places]
        return sorted(ordered, key=lambda names: min(map(outputs.index, names)))

    def examples(self, token: int) -> list[int]:
        """The examples in a token at the end of the run: itself, or those of a batch."""
        if self.trace.tokens[token].kind == "example":
            return [token]
        return [example for member in self.end.members(token) for example in self.examples(member)]

    def descendants(self, holder: Holder) -> list[int]:
        return [t for held in self.ever_held[holder] for t in (held, *self.descendants(held))]

    def source_tokens(self, lane: list[str]) -> list[int]:
        sources = [name for name in self.places("source", "constant", "files") if name in lane]
        return [token for source in sources for token in self.descendants(source)]

    def unshown(self, holder: Holder) -> int:
        """How many items of a long source have no token."""
        place = self.trace.places.get(holder) if isinstance(holder, str) else None
        if place is None or place.kind != "source" or place.parent:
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
    def _lane_sources(self) -> dict[str, list[str]]:
        """For each source, all the sources of its pipeline."""
        found = {}
        for lane in self.lanes:
            tokens = [self.trace.tokens[token] for token in self.source_tokens(lane)]
            sources = list(dict.fromkeys(o.source for token in tokens for o in token.origins))
            sources += [name for name in lane if name in self._yielded]
            sources = [source for source in sources if source not in self.trace.opened_by]
            found.update(dict.fromkeys(sources, sources))
        return found

    @property
    def colours_by_source(self) -> bool:
        return any(len(sources) > 1 for sources in self._lane_sources.values())

    def origin(self, token: int) -> Origin | None:
        return next(iter(self.trace.tokens[token].origins), None)

    def colour_class(self, token: int) -> str:
        return self.origin_class(self.origin(token))

    def origin_class(self, origin: Origin | None) -> str:
        """A colour shows the source, or the part of the source if the pipeline has only one."""
        for _ in self.trace.opened_by:  # An inner dataset has the colour of what it was made from.
            if origin is None or origin.source not in self.trace.opened_by:
                break
            origin = self.trace.opened_by[origin.source]
        if origin is None or origin.source not in self._lane_sources:
            return ""
        if len(sources := self._lane_sources[origin.source]) > 1:
            return f"c{sources.index(origin.source) % COLOURS}"
        if origin.position is None:
            return ""
        total = origin.total or self._yielded[origin.source]
        return f"c{origin.position // examples_per_colour(total) % COLOURS}"

    def identities(self, token: int) -> tuple[str, ...]:
        """One for each example that it was made from. All copies of an example share it."""
        return tuple(dict.fromkeys(map(self._identify, self.trace.tokens[token].origins)))

    def _identify(self, origin: Origin) -> str:
        if origin.source in self.trace.opened_by:
            return f"i{list(self.trace.opened_by).index(origin.source)}.{origin.position}"
        sources = self._lane_sources.get(origin.source, [origin.source])
        return f"{sources.index(origin.source)}.{origin.position}"


def examples_per_colour(total: int) -> int:
    return 1 if total <= 6 else -(-total // 5)
