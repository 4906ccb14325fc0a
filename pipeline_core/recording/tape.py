"""Bookkeeping that both recorders share: places, tokens, where they are, and steps."""

import io
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from pipeline_core.engine.errors import DataLossError
from pipeline_core.engine.graph import Built
from pipeline_core.engine.observer import Observer
from pipeline_core.engine.records import read_record
from pipeline_core.engine.values import Element, Value, string
from pipeline_core.engine.world import World
from pipeline_core.recording import faces
from pipeline_core.recording.trace import (
    Facts,
    Holder,
    Move,
    Origin,
    Place,
    PlaceKind,
    State,
    Step,
    Token,
    Trace,
)

MAX_STEPS = 1500
MAX_SOURCE_TOKENS = 500


def marked(element: Element, token: int) -> Element:
    return tuple(Value(value.array, (token,)) for value in element)


def token_of(element: Element) -> int:
    return element[0].marks[0]


class Tape(Observer):
    def __init__(self, world: World, line: Callable[[], int], output: io.StringIO) -> None:
        self.world, self.line, self.output = world, line, output
        self.trace = Trace(steps=[Step("start", 0)])
        self.names: dict[int, str] = {}
        self.where: dict[int, Holder] = {}
        self.held: dict[Holder, list[int]] = {}
        self.items: dict[Holder, list[int]] = {}  # What each source and file shows.
        self.records: dict[tuple[str, bytes], tuple[int, list[int]]] = {}  # File token, offsets.
        self.quiet = False  # While true, events join the last step instead of making their own.
        self._starts: dict[int, int] = {}
        self._moves: list[Move] = []
        self._states: dict[Holder, State] = {}

    def named(self, built: Built, name: str) -> None:
        self.names.setdefault(built.site.number, name)

    def printed(self) -> None:
        self.trace.steps[-1].printed = self.output.tell()

    def place(
        self,
        name: str,
        kind: PlaceKind,
        inputs: Iterable[str] = (),
        panel: str = "",
        /,
        **facts: str | int,
    ) -> str:
        place = self.trace.places.setdefault(name, Place(kind, panel or name, dict(facts)))
        place.inputs += [other for other in dict.fromkeys(inputs) if other not in place.inputs]
        return name

    def token(self, token: Token, start: int | None = None) -> int:
        """A new token. It appears, out of `start`, when it is first moved."""
        self.trace.tokens.append(token)
        number = len(self.trace.tokens) - 1
        if start is not None:
            self._starts[number] = self._starts.get(start, start)
        return number

    def copy(self, original: int, epoch: int) -> int:
        token = self.token(replace(self.trace.tokens[original], epoch=epoch), original)
        for member in self.held.get(original, [])[:]:
            self.move(self.copy(member, epoch), token)
        return token

    def transformed(self, old: int, element: Element, padded: bool = False) -> int:
        """The token that shows `element` in place of `old`: `old` itself, if they look alike."""
        before = self.trace.tokens[old]
        parts = faces.parts(element, before.parts if padded else ())
        if parts == before.parts:
            return old
        members = [self.trace.tokens[member] for member in self.held.get(old, [])]
        origins = before.origins or tuple(o for member in members for o in member.origins)
        token = self.token(replace(before, kind="example", parts=parts, origins=origins), old)
        self.move(old, None)
        return token

    def pad(self, batch: int, rows: Sequence[Element]) -> bool:
        """Show the padding in a batch, if it has any."""
        members = self.held[batch][:]
        if any(self.trace.tokens[member].kind == "batch" for member in members):
            return False
        padded = [self.transformed(m, row, True) for m, row in zip(members, rows, strict=True)]
        for member in padded if padded != members else ():
            self.move(member, batch)
        return padded != members

    def stock(
        self,
        holder: Holder,
        source: str,
        elements: Sequence[Element],
        total: int,
        cut: bool = False,
    ) -> None:
        """Show a source's items, from step 0 on."""
        self.items[holder] = [
            self.token(Token("example", faces.parts(element), (Origin(source, i, total),), cut=cut))
            for i, element in enumerate(elements)
        ]
        self.trace.steps[0].moves += [Move(token, holder) for token in self.items[holder]]

    def draw(self, holder: Holder, index: int, epoch: int, element: Element) -> int:
        """A travelling copy of one of a source's items."""
        items = self.items[holder]
        if index >= len(items):
            return self.token(Token("example", faces.parts(element)))
        self.state(items[index], "spent")
        return self.copy(items[index], epoch)

    def restock(self, holder: Holder) -> None:
        for item in self.items[holder]:
            self.state(item, "")

    def file(self, place: str, name: bytes) -> int:
        if (place, name) not in self.records:
            data, offsets = self.world.files.get(name, b""), [0]
            payloads: list[Element] = []
            with suppress(DataLossError):  # The run itself reports it, when it gets there.
                while len(payloads) < MAX_SOURCE_TOKENS and (
                    found := read_record(data, offsets[-1])
                ):
                    payloads.append((Value(string(found[0])),))
                    offsets.append(found[1])
            source = name.decode(errors="replace")
            origins = (Origin(source, None, len(payloads)),)
            token = self.token(
                Token("file", (), origins, slots=len(payloads), label=faces.label(name))
            )
            self.trace.steps[0].moves.append(Move(token, place))
            self.stock(token, source, payloads, len(payloads))
            self.records[place, name] = token, offsets
        return self.records[place, name][0]

    def record(self, place: str, name: bytes, offset: int, epoch: int, element: Element) -> int:
        file = self.file(place, name)
        offsets = self.records[place, name][1]
        if offset == 0:
            self.restock(file)
        return self.draw(
            file, offsets.index(offset) if offset in offsets else len(offsets), epoch, element
        )

    def move(self, token: int, to: Holder | None, front: bool = False) -> None:
        if token in self.where:
            self.held[self.where.pop(token)].remove(token)
        elif to is None:
            return
        if to is not None:
            self.where[token] = to
            self.held.setdefault(to, []).append(token)
        self._moves.append(Move(token, to, self._starts.pop(token, None), front))

    def state(self, holder: Holder, name: str, number: int = 0) -> None:
        self._states[holder] = State(name, number)

    def amend(self) -> None:
        """Add the moves and states gathered so far to the last step."""
        step = self.trace.steps[-1]
        step.moves += self._moves
        step.states |= self._states
        self._moves, self._states = [], {}

    def step(
        self, kind: str, line: int, actor: str | None = None, facts: Facts | None = None
    ) -> None:
        if len(self.trace.steps) >= MAX_STEPS:
            self.trace.truncated, self.world.observer = True, Observer()
            self._moves, self._states = [], {}
        elif not self.quiet:
            self.trace.steps.append(
                Step(kind, line, facts or {}, actor, printed=self.output.tell())
            )
        self.amend()
