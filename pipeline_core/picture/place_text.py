"""The text in the diagram: headings, captions, labels on wires and the names of threads."""

from functools import cache

from pipeline_core.picture.tokens import Drawings
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.text import Text
from pipeline_core.trace.places import ENDLESS, UNTOLD
from pipeline_core.trace.trace import State

_MOST_SPECS, _LONGEST_SPEC = 4, 34


class PlaceText:
    def __init__(
        self, index: TraceIndex, drawings: Drawings, text: Text, specs: bool = False
    ) -> None:
        self.index, self.drawings, self.text, self.specs = index, drawings, text, specs
        self.places = index.trace.places
        self.caption = cache(self._caption)

    def heading(self, name: str) -> tuple[str, str]:
        """A panel's heading and its style."""
        place = self.places[name]
        if place.kind == "stage" or place.role == "producer":
            return "", "heading"  # Their names are inside their boxes.
        if place.kind == "output":
            return self._output(name)
        if place.role in ("rejected", "copy", "twice", "never"):
            return self.text(f"stage.{place.role}", number=place.number), "heading"
        if place.role == "slot":
            several = self.places[place.parent or ""].capacity != 1
            key = "stage.slot" if several else "stage.only_slot"
            return self.text(key, number=place.number), "heading"
        if place.parent and place.kind == "source" and not place.op:
            return self.text("stage.inner_source"), "heading"
        if place.op:
            return place.op, "heading code"
        if place.kind == "thread":
            return "", "heading"
        if name := self.alias(name):
            return name, "heading code"
        key = f"queue.{place.storage}" if place.kind == "queue" else place.kind
        return self.text(f"stage.{key}"), "heading"

    def alias(self, name: str) -> str:
        """Two queues of one kind, and their producers, are told apart by their variables."""
        queues = {n: self.places[n] for n in self.index.places("queue")}
        if self.places[name].role == "producer":
            name = next((n for n, queue in queues.items() if name in queue.inputs), name)
        kinds = [queue.storage for queue in queues.values()]
        ambiguous = name in queues and kinds.count(queues[name].storage) > 1
        return queues[name].name[:20] if ambiguous else ""

    def _output(self, name: str) -> tuple[str, str]:
        """An output is called by its operation, and by its variable if there are several."""
        place = self.places[name]
        named = len(self.index.places("output")) > 1
        if code := [str(word) for word in (place.op, named and place.name) if word]:
            return " → ".join(code), "heading code"
        if named and place.line is not None:
            return self.text("stage.output_of", line=place.line), "heading"
        held = [self.index.trace.tokens[token] for token in self.index.ever_held[name]]
        unbatched = any(token.kind == "example" or token.window for token in held)
        plain = unbatched or not (held or self.index.places("thread"))
        return self.text("stage.output" if plain else "stage.batches"), "heading"

    def captions(self, name: str) -> set[str]:
        """A sample of the place's captions that includes the widest."""
        peers = self.index.peers(name)
        states = {State("")}.union(*(self.index.states[peer] for peer in peers))
        peak = max(self.index.peak[peer] for peer in peers)
        left = len(self.index.end.members(name))
        return {
            self.caption(name, count, state)
            for state in states
            for count in ([left] if state.name == "abandoned" else [1, peak])
        }

    def floor(self, name: str) -> str:
        """The label of the gauge in a queue that keeps some elements back."""
        floor = self.places[name].min_after_dequeue
        return "" if floor is None else f"min_after_dequeue={floor}"

    def real(self, name: str) -> str:
        """The tag at the foot of a card that is drawn smaller than it really is."""
        size = self.places[name].real
        return self.text("stage.real", size=size) if size else ""

    def title(self, batch: int, number: int) -> str:
        window = self.index.trace.tokens[batch].window
        return self.text("stage.window" if window else "stage.batch", number=number)

    def _caption(self, name: str, count: int, state: State) -> str:
        """The line below a heading, while the place holds `count` tokens."""
        place, kind = self.places[name], self.places[name].kind
        if place.role == "slot":
            key = "block" if state.number and place.block_length > 1 else "turn"
            facts = {"number": state.number, "count": place.block_length}
            return self.text(f"stage.{key}", **facts) if state.name else ""
        if self.index.children[name]:
            return self.text("stage.keeps_open", count=place.capacity)
        if kind == "source" and (place.parent or place.total == UNTOLD):
            return ""  # In a slot, each dataset has a length of its own.
        if kind == "queue" and state.name:
            return self.text(f"stage.{state.name if count else 'closed'}", count=count)
        if kind in ("queue", "buffer"):
            capacity = -1 if place.capacity is None else place.capacity
            key = "holds" if capacity < 0 else place.role or "slots"
            return self.text(f"stage.{key}", count=count, capacity=capacity)
        if kind == "source":
            endless = place.total == ENDLESS
            return self.text("stage.endless" if endless else "stage.examples", count=place.total)
        if kind == "constant":
            several = sum(other.panel == place.panel for other in self.places.values()) > 1
            how = "cut" if place.many else "each_whole" if several else "whole"
            return self.text(f"stage.{how}", count=place.total)
        if kind in ("cache", "bin"):
            kinds = {self.index.trace.tokens[token].kind for token in self.index.ever_held[name]}
            unit = "_batches" if kinds == {"batch"} else ""
            return self.text(f"stage.holds{unit}", count=count)
        if kind != "output":
            return ""
        # Batches are put together in the output itself, so no wire shows their shape.
        specs = self._spec(name) if self.specs and place.batches else []
        return ", ".join(specs[:2] + ["…"] * (len(specs) > 2))

    def wire(self, source: str, target: str) -> list[str]:
        """The lines that label a wire. A thread passes on what its queue holds."""
        carrier = target if self.places[source].kind == "thread" else source
        return self._spec(carrier) if self.specs and not self.places[source].parent else []

    def _spec(self, name: str) -> list[str]:
        lines = self.places[name].spec.splitlines()
        if len(lines) > _MOST_SPECS:
            lines[_MOST_SPECS - 1 :] = [f"… +{len(lines) - _MOST_SPECS + 1}"]
        return [
            line if len(line) <= _LONGEST_SPEC else f"…{line[1 - _LONGEST_SPEC :]}"
            for line in lines
        ]

    def thread(self, name: str) -> str:
        place = self.places[name]
        if alias := self.alias(name):
            return self.text("thread.producer_of", name=alias)
        return self.text(f"thread.{place.role}", number=place.number)

    def status(self, name: str, state: State) -> str:
        """The line inside the card of a thread, or of a stage that holds nothing."""
        if self.places[name].kind == "thread":
            return self.text(f"state.{state.name or 'unstarted'}")
        return self.text("stage.pass", count=state.number) if state.name else ""
