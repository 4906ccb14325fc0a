"""Builds a Trace: its places and tokens, where each token is, and its steps."""

import io
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from pipeline_core.engine.errors import OpError
from pipeline_core.engine.graph import Site
from pipeline_core.engine.observer import Observer
from pipeline_core.engine.values import Array, Element, Value, string
from pipeline_core.engine.world import World
from pipeline_core.recording import token_text
from pipeline_core.trace.events import Holder, Notice
from pipeline_core.trace.places import Caption, Place
from pipeline_core.trace.trace import Move, Origin, Part, State, Step, Token, Trace

MAX_STEPS = 1200  # A longer run keeps only its opening.
STEPS_KEPT_IF_TRUNCATED = 300
MAX_SOURCE_TOKENS = 200
_MOST_RECORDS = 100
_MOST_CELLS = 5000  # The limit on all tokens' cells keeps what is sent to a browser small.
_MOST_SOURCE_CELLS = 800
_MOST_LETTERS = 16


def _file_label(name: bytes) -> str:
    """A long name keeps its end, where the files of one set differ."""
    text = name.rpartition(b"/")[2].decode(errors="replace")
    short = text if len(text) <= _MOST_LETTERS else f"{text[:4]}…{text[5 - _MOST_LETTERS :]}"
    return short if short.isprintable() else "?"


def _cells(parts: Sequence[Part]) -> int:
    return max(1, sum(len(row) for part in parts for row in part.rows))


def _spec(array: Array, *rows: int) -> str:
    return f"{'string' if array.dtype.hasobject else array.dtype} {(*rows, *array.shape)}"


def marked(element: Element, token: int) -> Element:
    return tuple(Value(value.array, (token,)) for value in element)


def mark_of(element: Element) -> int:
    return element[0].marks[0]


class TraceBuilder(Observer):
    def __init__(self, world: World, line: Callable[[], int], output: io.StringIO) -> None:
        self.world, self.line, self.output = world, line, output
        self.trace, self.next_step = Trace(steps=[Step(Notice(kind="start"), 0)]), 1
        self.holder_of: dict[int, Holder] = {}
        self.tokens_in: dict[Holder, list[int]] = {}
        self.source_tokens: dict[Holder, list[int]] = {}  # What each source and file shows.
        self.files: dict[tuple[str, bytes], int] = {}
        self.merging_steps = (
            False  # While true, events join the last step instead of making their own.
        )
        self._starts: dict[Holder, Holder] = {}
        self.captions: dict[str, Caption] = {}  # By the name of the place.
        self._known: dict[Hashable, str] = {}
        self._cells = 0
        self._pending_moves: list[Move] = []
        self._pending_states: dict[Holder, State] = {}
        self._state_names: dict[Holder, str] = {}

    def printed(self) -> None:
        self.trace.steps[-1].printed = self.output.tell()

    def add_place(self, name: str, place: Place) -> str:
        """A name that is in use keeps its place, which gains the new one's inputs."""
        known = self.trace.places.setdefault(
            name, replace(place, panel=place.panel or name, inputs=[])
        )
        known.inputs += [
            other for other in dict.fromkeys(place.inputs) if other not in known.inputs
        ]
        return name

    def shared_place(self, name: str, place: Place, key: object, caption: Caption) -> str:
        """What one line builds again and again from the same inputs has one place."""
        identity = key, repr(place), caption
        if identity not in self._known:
            name += f".{len(self._known)}" * (name in self.trace.places)
            self._known[identity] = self.add_place(name, place)
            self.captions[name] = caption
        return self._known[identity]

    def caption(self, site: Site) -> Caption:
        return self.world.captions.get(site.number, Caption())

    def apply_captions(self) -> None:
        """This comes last, because a place may learn its dtype and shape during the run."""
        for name, (op, real, spec) in self.captions.items():
            place = self.trace.places[name]
            place.op, place.real = op or place.op, real
            place.spec = place.spec if spec is None else spec

    def add_token(self, token: Token, start: Holder | None = None) -> int:
        """A new token. It appears, out of `start`, when it is first moved."""
        self.trace.tokens.append(token)
        self._cells += _cells(token.parts)
        number = len(self.trace.tokens) - 1
        if start is not None:
            self._starts[number] = self._starts.get(start, start)
        return number

    def copy(self, original: int, epoch: int) -> int:
        before = self.trace.tokens[original]
        token = self.add_token(replace(before, epoch=epoch or before.epoch), original)
        for member in self.tokens_in.get(original, [])[:]:
            self.move(self.copy(member, epoch), token)
        return token

    def transformed(self, old: int, element: Element, padded: bool = False) -> int:
        """The token that shows `element` in place of `old`: `old` itself, if they look alike."""
        before = self.trace.tokens[old]
        parts = token_text.parts(element, before.parts if padded else ())
        if parts == before.parts:
            return old
        members = [self.trace.tokens[member] for member in self.inside(old)]
        origins = tuple(origin for member in members for origin in member.origins)
        zipped = before.zipped and len(parts) == len(before.parts)
        after = replace(before, kind="example", parts=parts, origins=origins, zipped=zipped)
        token = self.add_token(after, old)
        self.move(old, None)
        return token

    def pad(self, batch: int, rows: Sequence[Element]) -> bool:
        """Show the padding in a batch, if it has any."""
        members = self.tokens_in[batch][:]
        if any(self.trace.tokens[member].kind == "batch" for member in members):
            return False
        padded = [self.transformed(m, row, True) for m, row in zip(members, rows, strict=True)]
        for member in padded if padded != members else ():
            self.move(member, batch)
        return padded != members

    def show_source(
        self,
        holder: Holder,
        source: str,
        elements: Sequence[Element],
        total: int,
        cut: bool = False,
    ) -> None:
        """Show a source's items, from step 0 on."""
        most = _MOST_SOURCE_CELLS // _cells(token_text.parts(elements[0]) if elements else ())
        self.source_tokens[holder] = [
            self.add_token(
                Token("example", token_text.parts(element), (Origin(source, i, total),), cut=cut)
            )
            for i, element in enumerate(elements[: min(most, MAX_SOURCE_TOKENS)])
        ]
        if isinstance(holder, str) and elements:
            lines = [_spec(value.array, *[total] * cut) for value in elements[0]]
            place = self.trace.places[holder]
            place.spec = place.spec or "\n".join(lines)
        self.trace.steps[0].moves += [Move(token, holder) for token in self.source_tokens[holder]]

    def copy_item(self, holder: Holder, index: int, epoch: int, element: Element) -> int:
        """A travelling copy of one of a source's items."""
        items, parts = self.source_tokens[holder], token_text.parts(element)
        shown = self.trace.tokens[items[index]] if index < len(items) else None
        if shown is None or (isinstance(holder, int) and shown.parts != parts):
            # It lies beyond those that are shown, or its file has been written again.
            source, _, total = self.trace.tokens[items[-1]].origins[0] if items else ("", 0, 0)
            token = Token("example", parts, (Origin(source, index, total),) * bool(items), epoch)
            return self.add_token(token, items[-1] if items else None)
        self.state(items[index], "spent")
        return self.copy(items[index], epoch)

    def mark_unread(self, holder: Holder) -> None:
        for item in self.source_tokens[holder]:
            self.state(item, "")

    def file(self, place: str, name: bytes, records: Iterable[bytes]) -> int:
        """The token of a file, which shows its first `records`."""
        if (place, name) not in self.files:
            payloads: list[Element] = []
            with suppress(OpError):  # The run itself reports it, when it gets there.
                payloads += ((Value(string(data)),) for data in islice(records, _MOST_RECORDS))
            source = name.decode(errors="replace")
            origins = (Origin(source, None, len(payloads)),)
            token = self.add_token(
                Token("file", (), origins, slots=len(payloads), label=_file_label(name))
            )
            self.trace.steps[0].moves.append(Move(token, place))
            self.show_source(token, source, payloads, len(payloads))
            self.files[place, name] = token
            self.trace.places[place].spec = self.trace.places[place].spec or "string ()"
        return self.files[place, name]

    def read_item(self, holder: Holder, index: int, epoch: int, element: Element) -> int:
        """Like `copy_item`, for a source that is read in order, and so begins again at 0."""
        if index == 0:
            self.mark_unread(holder)
        return self.copy_item(holder, index, epoch, element)

    def inside(self, token: int) -> list[int]:
        """The examples in a token: itself, or those of a batch."""
        if self.trace.tokens[token].kind == "example":
            return [token]
        return [
            example for member in self.tokens_in.get(token, []) for example in self.inside(member)
        ]

    def move(self, token: int, to: Holder | None, front: bool = False) -> None:
        if token in self.holder_of:
            self.tokens_in[self.holder_of.pop(token)].remove(token)
        elif to is None:
            return
        if to is not None:
            self.holder_of[token] = to
            self.tokens_in.setdefault(to, []).append(token)
        self._pending_moves.append(Move(token, to, self._starts.pop(token, None), front))

    def state(self, holder: Holder, name: str, number: int = 0) -> None:
        self._pending_states[holder], self._state_names[holder] = State(name, number), name

    def state_of(self, holder: Holder) -> str:
        return self._state_names.get(holder, "")

    def truncate(self) -> None:
        """The run is too large to show. It goes on unobserved."""
        self.trace.truncated, self.world.observer = True, Observer()
        del self.trace.steps[STEPS_KEPT_IF_TRUNCATED:]

    def amend(self) -> None:
        """Add the moves and states gathered so far to the last step."""
        if not self.trace.truncated:
            self.trace.steps[-1].moves += self._pending_moves
            self.trace.steps[-1].states |= self._pending_states
        self._pending_moves, self._pending_states = [], {}

    def add_step(self, step: Step) -> None:
        if len(self.trace.steps) >= MAX_STEPS or self._cells > _MOST_CELLS:
            self.truncate()
        if not (self.merging_steps or self.trace.truncated):
            step.printed = self.output.tell()
            self.trace.steps.append(step)
            self.next_step += 1
        self.amend()
