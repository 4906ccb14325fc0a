"""Records the stages that merge elements or take them apart: zip, window, interleave, unbatch."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline_core.engine.data.batches import Window
from pipeline_core.engine.data.branches import FlatMap, Zip
from pipeline_core.engine.data.stage import Item, Stage
from pipeline_core.engine.values import slices
from pipeline_core.recording.wiring import Wiring
from pipeline_core.trace.trace import Facts, Token

_MOST_PIECES = 200


class RegroupingRecorder(Wiring):
    def _piece(self, item: Item, whole: int) -> int:
        """A token for what came out of `whole`."""
        parent = self.trace.tokens[next(iter(self.inside(whole)), whole)]
        origins = self.trace_back(item.examples)
        piece = not origins or isinstance(item.examples[0][0], tuple)
        token = Token("example", self.face(item.values), origins or parent.origins, parent.epoch)
        return self.token(replace(token, piece=piece), whole)

    def paired(self, stage: Stage, item: Item, branch: int) -> None:
        self.land("paired", stage, item, self.stages[stage], number=branch + 1)

    def zipped(self, stage: Stage, parts: Sequence[Item], item: Item) -> None:
        tokens = [
            self.trace.tokens[example] for part in parts for example in self.inside(part.token)
        ]
        origins = tuple(origin for token in tokens for origin in token.origins)
        epoch = max((token.epoch for token in tokens), default=0)
        token = Token("example", self.face(item.values), origins, epoch, zipped=True)
        item.token = self.token(token, parts[0].token)
        for part in parts:
            self.move(part.token, None)
        self.set_out(stage, "zip")

    def unused(self, stage: Stage, items: Sequence[Item]) -> None:
        lost = tuple(item.token for item in items if self.now(item.token) != "spent")
        for item in items:
            self.move(item.token, self.bin() if item.token in lost else None)
        if lost:
            kind = "unpaired" if isinstance(stage, Zip) else "unwindowed"
            self.step(kind, stage.site.line, self.stages[stage], {"tokens": lost})

    def gathered(self, stage: Stage, item: Item, size: int) -> None:
        kind = "gathered" if isinstance(stage, Window) else "call_started"
        self.land(kind, stage, item, self.stages[stage], size=size)

    def windowed(self, stage: Window, window: Item, leaving: Sequence[Item]) -> None:
        members = [row.token for row in window.rows]
        window.token = self.token(Token("batch", slots=len(members), window=True), members[0])
        self.state(window.token, "done")
        for member in members:
            self.move(self.copy(member, 0), window.token)
            self.state(member, "spent")
        for item in leaving:
            self.move(item.token, None if self.now(item.token) == "spent" else self.bin(stage))
        self.set_out(stage, "window")

    def split(self, stage: Stage, batch: Item, pieces: Sequence[Item]) -> None:
        if len(pieces) > _MOST_PIECES:
            self.give_up()
            return
        for piece in pieces:
            piece.token = self._piece(piece, batch.token)
            self.move(piece.token, self.stages[stage])
        self.land("split", stage, batch, None, count=len(pieces))

    def slotted(self, stage: Stage, item: Item) -> None:
        self.land("slotted", stage, item, self.stages[stage])

    def drawn(self, stage: Stage, outer: Item, item: Item, unordered: bool) -> None:
        item.token = self._piece(item, outer.token)
        how = "inner_flat" if isinstance(stage, FlatMap) else "inner"
        self.set_out(stage, "inner_unordered" if unordered else how)

    def used_up(self, stage: Stage, outer: Item) -> None:
        self.move(outer.token, None)
        facts: Facts = {"tokens": (outer.token,)}
        self.step("used_up", stage.site.line, self.stages[stage], facts)

    def sorted_in(self, stage: Stage, item: Item, key: int) -> None:
        self.land("sorted_in", stage, item, self.stages[stage], key=key)

    def regrouped(self, stage: Stage, members: Sequence[Item], item: Item) -> None:
        tokens = [member.token for member in members]
        batched = bool(item.rows) and all(row.token in tokens for row in item.rows)
        if batched and all(value.array.shape[:1] == (len(item.rows),) for value in item.values):
            item.token = self.token(Token("batch", slots=len(item.rows)), item.rows[0].token)
            self.state(item.token, "done")
            for row in item.rows:
                self.move(row.token, item.token)
            self.pad(item.token, slices(item.values))
        else:
            item.token = self._piece(item, tokens[0])
            for member in members:
                if set(member.examples) <= set(item.examples):
                    self.move(member.token, None)
        self.set_out(stage, "group")
