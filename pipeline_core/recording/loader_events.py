"""Turns what a loop over a DataLoader reports into tokens and steps."""

import io
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from pipeline_core.engine.loader.loader import Loader, Order, Share, Task, position_of
from pipeline_core.engine.values import Element, Value, slices, string
from pipeline_core.engine.world import World
from pipeline_core.recording import token_text
from pipeline_core.recording.builder import MAX_SOURCE_TOKENS
from pipeline_core.recording.loader_places import LoaderPlaces, Places
from pipeline_core.trace.events import Departure, Event, Output
from pipeline_core.trace.trace import Move, Origin, Step, Token

_MOST_SLOTS = 64  # A larger batch of an iterable dataset shows no more empty slots.

_Drawn = tuple[int | None, int]  # An index that a sampler has decided on, and its token.
_SharedKind = Literal["order_padded", "order_cut", "order_shared"]


class Began(Event):
    kind: Literal["loader_began", "workers_forked", "workers_kept", "workers_exited"]
    count: int  # Of the workers.
    name: str


class Ordered(Event):
    kind: Literal[
        "order_sequential",
        "order_random",
        "order_subset",
        "order_replacement",
        "order_weighted",
        "order_seeded",
    ]
    count: int
    seed: int


class Shared(Event):
    kind: _SharedKind
    replicas: int
    rank: int


class Loaded(Event):
    kind: Literal["loaded", "loaded_from_copy", "yielded", "yielded_by_copy"]
    index: str


class LoaderNotice(Event):
    kind: Literal[
        "handed_to_worker",
        "handed_to_program",
        "held_back",
        "dropped_indices",
        "dropped_last",
        "copy_ran_out",
        "worker_failed",
    ]


class Returned(Departure):
    kind: Literal["collated", "in_order", "unordered"]
    worker: int


class LoaderEvents(LoaderPlaces):
    def __init__(self, world: World, line: Callable[[], int], output: io.StringIO) -> None:
        super().__init__(world, line, output)
        self._pending: dict[str, list[_Drawn]] = {}  # Each sampler's indices and tokens.
        self._frames: dict[Task, int] = {}
        self._rows: dict[Task, list[int]] = {}
        self._loops: Counter[str] = Counter()  # By output.
        self._readers: dict[str, set[str]] = {}  # The outputs that have begun each source's epoch.

    def _show(self, loader: Loader, event: Event, actor: str | None, *tokens: int) -> None:
        self.add_step(Step(event, loader.site.line, actor, tokens))

    def loop_began(self, loader: Loader, forks: bool) -> None:
        places = self.places_of(loader)
        self._loops[places.output] += 1
        unfinished = [
            t for t in self.tokens_in.get(places.output, []) if self.state_of(t) == "open"
        ]
        for place in places.sampler, *places.workers:
            unfinished += self.tokens_in.get(place, [])
        for token in unfinished:  # An earlier loop was left before its end.
            self.move(token, None)
        self._pending[places.sampler] = []
        for source in places.sources:
            self.source_tokens.setdefault(source, [])
            # Loaders that share a dataset make one epoch together, until one of them begins again.
            if places.output in (readers := self._readers.setdefault(source, set())):
                self.mark_unread(source)
                readers.clear()
            readers.add(places.output)
        for worker in places.workers:
            self.state(worker, "ready")
        name = self.trace.places[places.output].name or "DataLoader"
        event = Began(kind="loader_began", count=loader.num_workers, name=name)
        if places.workers:
            event.kind = "workers_forked" if forks else "workers_kept"
        if places.workers or self._loops.total() > 1:
            self.add_step(Step(event, self.line()))

    def loop_ended(self, loader: Loader) -> None:
        places = self.places_of(loader)
        if places.workers and not loader.persistent_workers:
            for worker in places.workers:
                self.state(worker, "finished")
            event = Began(kind="workers_exited", count=loader.num_workers, name="")
            self.add_step(Step(event, self.line()))
        self.move(self.add_token(Token("end")), places.output)
        self.add_step(Step(Output(kind="ended"), self.line(), places.output))

    # The sampler.

    def ordered(self, loader: Loader, order: Order) -> None:
        if len(order.indices) > MAX_SOURCE_TOKENS:
            return  # Its indices are shown as they are handed out.
        places = self.places_of(loader)
        drawn = [(position_of(i), self._index_token(loader, i)) for i in order.indices]
        for _, token in drawn:
            self.move(token, places.sampler)
        event = Ordered(kind=f"order_{order.kind}", count=len(drawn), seed=order.seed)  # type: ignore[arg-type]
        self.add_step(Step(event, order.line, places.sampler))
        if order.share and order.share.num_replicas > 1:
            drawn = self._share(places.sampler, drawn, order.share, order.line)
        self._pending[places.sampler] += drawn

    def _share(self, sampler: str, drawn: list[_Drawn], share: Share, line: int) -> list[_Drawn]:
        def show(kind: _SharedKind, entries: list[_Drawn]) -> None:
            event = Shared(kind=kind, replicas=share.num_replicas, rank=share.rank)
            self.add_step(Step(event, line, sampler, tuple(token for _, token in entries)))

        repeated = share.padded(drawn)[len(drawn) :]
        if copies := [(index, self.copy(token, 0)) for index, token in repeated]:
            for _, token in copies:
                self.move(token, sampler)
                self.state(token, "unloaded")
            show("order_padded", copies)
        if cut := drawn[share.total :]:
            for _, token in cut:
                self.move(token, None)
            show("order_cut", cut)
        whole = [*drawn, *copies][: share.total]
        kept = share.of(whole)
        for _, token in (entry for entry in whole if entry not in kept):
            self.move(token, None)
        if kept:
            show("order_shared", kept)
        return kept

    def _index_token(self, loader: Loader, index: Any) -> int:
        """An example that is not loaded yet."""
        source, size = self.places_of(loader).sources[0], loader.source.size()
        shown, position = self.dataset_tokens(loader), position_of(index)
        if position is None or not 0 <= position < size:
            token = self.add_token(Token("example", token_text.parts(_written(index))), source)
        elif position < len(shown):
            token = self.copy(shown[position], 0)
        else:
            parts = token_text.parts(loader.source.preview(position))
            token = self.add_token(
                Token("example", parts, (Origin(source, position, size),)), source
            )
        self.state(token, "unloaded")
        return token

    def handed_out(self, loader: Loader, task: Task) -> None:
        if loader.is_iterable:
            return
        if len(task.indices) > MAX_SOURCE_TOKENS:
            self.truncate()
            return
        places = self.places_of(loader)
        pending, rows = self._pending[places.sampler], self._rows.setdefault(task, [])
        holder = self._holder_for(loader, task, loader.batch_size or len(task.indices))
        for index in task.indices:
            is_next = pending and pending[0][0] == position_of(index)
            rows.append(pending.pop(0)[1] if is_next else self._index_token(loader, index))
            self.move(rows[-1], holder)
        event = LoaderNotice(kind="handed_to_worker" if places.workers else "handed_to_program")
        self._show(loader, event, places.actor(task.worker), *rows)

    def sampler_ended(self, loader: Loader) -> None:
        places = self.places_of(loader)
        if loader.drop_last and (left := [token for _, token in self._pending[places.sampler]]):
            self._pending[places.sampler] = []
            for token in left:
                self.move(token, self.bin_beside(places.output))
            self._show(loader, LoaderNotice(kind="dropped_indices"), places.sampler, *left)

    # The process that builds a batch.

    def _holder_for(self, loader: Loader, task: Task, slots: int) -> str | int:
        """Where the task's examples gather: in a new batch, unless the loader makes none."""
        places = self.places_of(loader)
        place = places.actor(task.worker) or places.output
        if not loader.is_batched:
            return place
        frame = self._frames[task] = self.add_token(Token("batch", slots=slots))
        self.move(frame, place)
        self.state(frame, "open")
        return frame

    def loaded(self, loader: Loader, task: Task) -> None:
        places, position = self.places_of(loader), len(task.rows) - 1
        event = Loaded(kind="loaded_from_copy" if places.workers else "loaded", index="")
        if loader.is_iterable:
            event.kind = "yielded_by_copy" if places.workers else "yielded"
            slots = min(len(task.indices), _MOST_SLOTS)
            holder = self._frames[task] if position else self._holder_for(loader, task, slots)
            self._rows.setdefault(task, []).append(self._yielded(places, task))
            self.move(self._rows[task][-1], holder)
        else:
            index, shown = task.indices[position], self.source_tokens[places.sources[0]]
            event.index = token_text.parts(_written(index))[0].rows[0][0]
            self._replace(task, position, task.rows[-1].values)
            if (number := position_of(index)) is not None and 0 <= number < len(shown):
                self.state(shown[number], "spent")
        self._show(loader, event, places.actor(task.worker), self._rows[task][position])

    def _yielded(self, places: Places, task: Task) -> int:
        """What an iterable dataset gives is shown in its card from the start."""
        source, row = places.source(task.worker), task.rows[-1]
        shown, position = self.source_tokens[source], row.examples[0][1]
        parts = token_text.parts(row.values or _written(position))
        token = Token("example", parts, (Origin(source, position, 0),))
        if position == len(shown) < MAX_SOURCE_TOKENS:
            shown.append(self.add_token(token))
            self.trace.steps[0].moves.append(Move(shown[-1], source))
        if position >= len(shown):
            return self.add_token(token, source)
        self.state(shown[position], "spent")
        return self.add_token(token, shown[position])

    def _replace(self, task: Task, position: int, values: Element, padded: bool = False) -> None:
        """An example whose values cannot be shown keeps its looks."""
        rows = self._rows[task]
        old = self.trace.tokens[rows[position]]
        parts = token_text.parts(values, old.parts if padded else ()) or old.parts
        if parts != old.parts and (holder := self.holder_of.get(rows[position])) is not None:
            self.move(rows[position], None)
            rows[position] = self.add_token(replace(old, parts=parts), rows[position])
            for token in rows[position:]:  # Those behind it line up again.
                self.move(token, holder)
        self.state(rows[position], "")

    def collated(self, loader: Loader, task: Task, batch: Element) -> None:
        if task not in self._frames:
            return
        self.state(self._frames[task], "done")
        for position, row in enumerate(_padded_rows(task, batch)):
            self._replace(task, position, row, padded=True)

    def ran_out(self, loader: Loader, task: Task) -> None:
        places = self.places_of(loader)
        source, actor = places.source(task.worker), places.actor(task.worker)
        if len(shown := self.source_tokens[source]) < MAX_SOURCE_TOKENS:
            self.trace.places[source].total = len(shown)
        if task.rows:
            self.state(self._frames[task], "done")
            self.move(self._frames[task], self.bin_beside(places.output))
            self._show(loader, LoaderNotice(kind="dropped_last"), actor, self._frames[task])
        if actor:
            self.state(actor, "ran_out")
        if actor and not task.rows:
            self._show(loader, LoaderNotice(kind="copy_ran_out"), actor)

    def failed(self, loader: Loader, task: Task) -> None:
        actor = self.places_of(loader).workers[task.worker or 0]
        for token in [self._frames[task]] if task in self._frames else self._rows.get(task, []):
            self.move(token, None)
        self._show(loader, LoaderNotice(kind="worker_failed"), actor)

    # The program's end of the loader.

    def _token(self, task: Task) -> int:
        return self._frames[task] if task in self._frames else self._rows[task][0]

    def held_back(self, loader: Loader, task: Task) -> None:
        actor = self.places_of(loader).actor(task.worker)
        self._show(loader, LoaderNotice(kind="held_back"), actor, self._token(task))

    def returned(self, loader: Loader, task: Task) -> None:
        places, token = self.places_of(loader), self._token(task)
        departure = Returned(kind="collated", worker=task.worker or 0)
        if places.workers:
            departure.kind = "in_order" if loader.in_order else "unordered"
            self.move(token, places.output)
        step = Step(Output(kind="arrived"), self.line(), places.output, (token,), departure)
        self.add_step(step)


def _written(index: Any) -> Element:
    """An index as it would be typed, if it is of a plain kind."""
    if (position := position_of(index)) is not None:
        return (Value(np.array(position, np.int64)),)
    is_plain = isinstance(index, str) or (
        isinstance(index, list | tuple) and all(type(part) is int for part in index[:16])
    )
    return (Value(string((repr(index[:16]) if is_plain else "…").encode())),)


def _padded_rows(task: Task, batch: Element) -> Sequence[Element]:
    """The batch's rows, if each is the example in its place with more cells after it."""
    examples = [row.values for row in task.rows]
    lengths = {value.array.shape[:1] for value in batch}
    if lengths != {(len(examples),)} or any(len(values) != len(batch) for values in examples):
        return ()
    rows = slices(batch)
    for example, row in zip(examples, rows, strict=True):
        for before, after in zip(example, row, strict=True):
            corner = tuple(map(slice, before.array.shape))
            if before.array.ndim != after.array.ndim or not np.array_equal(
                after.array[corner], before.array
            ):
                return ()
    return rows
