"""Records tf.data pipelines. A step ends each time an element comes to rest."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pipeline_core.engine import stages
from pipeline_core.engine.errors import OutOfRangeError
from pipeline_core.engine.iterators import chain
from pipeline_core.engine.shuffle import Shuffle
from pipeline_core.engine.values import Element
from pipeline_core.engine.world import World
from pipeline_core.recording.tape import MAX_SOURCE_TOKENS, Tape, marked, token_of
from pipeline_core.recording.trace import Facts, Holder, PlaceKind, Token


@dataclass
class _Reading:
    """One traversal of one dataset."""

    stages: list[stages.Stage]
    output: str
    number: int
    epoch: int = 0


def _name(stage: stages.Stage) -> str:
    return f"stage{stage.site.number}"


def _describe(stage: stages.Stage) -> tuple[PlaceKind, dict[str, str | int]]:
    match stage:
        case stages.Table():
            return "source", {"total": stage.cardinality()}
        case stages.RecordFiles():
            return "files", {"op": "TFRecordDataset"}
        case Shuffle():
            return "buffer", {"op": f"shuffle({stage.buffer_size})", "capacity": stage.buffer_size}
        case stages.Batch():
            method = "batch" if stage.padded_shapes is None else "padded_batch"
            return "tray", {"op": f"{method}({stage.batch_size})"}
        case stages.Cache():
            return "cache", {"op": "cache()"}
        case stages.Repeat() | stages.Take() | stages.Skip():
            method = type(stage).__name__.lower()
            return "stage", {"op": f"{method}({stage.count if stage.count >= 0 else ''})"}
    return "stage", {"op": "map"}


class DatasetRecorder(Tape):
    def __init__(self, world: World, line: Callable[[], int], output: io.StringIO) -> None:
        super().__init__(world, line, output)
        self._readings: dict[stages.Stage, _Reading] = {}
        self._reading = _Reading([], "", 0)
        self._trays: dict[str, int] = {}
        self._journey: Facts = {}  # How the element under way set out.
        self._line = 0

    def opened(self, dataset: stages.Stage, pipeline: stages.Stage) -> None:
        line = chain(pipeline)
        inputs: list[str] = []
        # A last batch stage fills its batches right where they are delivered.
        last = line[-1] if isinstance(line[-1], stages.Batch) else None
        for stage in line[: -1 if last else None]:
            for shown in (stage, stage.repeat) if isinstance(stage, Shuffle) else (stage,):
                if shown is not None:
                    inputs = [self._declare_stage(shown, inputs)]
        facts = _describe(last)[1] if last else {}
        name = self.names.get(dataset.site.number, "")
        output = self.place(
            f"output{dataset.site.number}", "output", inputs, "", name=name, **facts
        )
        earlier = self._readings.get(dataset)
        self._reading = _Reading(line, output, earlier.number + 1 if earlier else 1)
        self._readings[dataset] = self._reading
        self._sweep(line)
        if earlier or len(self._readings) > 1:
            facts = {"name": name or "?", "count": self._reading.number}
            self.step("reopened" if earlier else "opened", self.line(), output, dict(facts))

    def _declare_stage(self, stage: stages.Stage, inputs: list[str]) -> str:
        name, (kind, facts) = _name(stage), _describe(stage)
        if name not in self.trace.places:
            self.place(name, kind, inputs, "", **facts)
            if isinstance(stage, stages.Table):
                total = stage.cardinality()
                shown = [stage.element(i) for i in range(min(total, MAX_SOURCE_TOKENS))]
                self.stock(name, name, shown, total)
            elif isinstance(stage, stages.RecordFiles):
                for file in stage.names:
                    self.file(name, file)
        return name

    def _bin(self) -> str:
        source = _name(self._reading.stages[0])
        return self.place(f"bin:{source}", "bin", beside=source)

    def _sweep(self, line: Sequence[stages.Stage]) -> tuple[int, ...]:
        """What a traversal leaves in its buffers is never delivered."""
        buffers = [_name(stage) for stage in line if isinstance(stage, Shuffle)]
        left = tuple(token for buffer in buffers for token in self.held.get(buffer, []))
        for token in left:
            self.move(token, self._bin())
        return left

    def requested(self, dataset: stages.Stage) -> None:
        self._reading, self.quiet = self._readings[dataset], False

    def _land(
        self, kind: str, stage: stages.Stage | None, token: int, to: Holder, **facts: int
    ) -> None:
        self.move(token, to)
        journey, self._journey = self._journey, {}
        line = self._line if "pool" in journey or stage is None else stage.site.line
        actor = (
            _name(stage) if stage and _name(stage) in self.trace.places else self._reading.output
        )
        self.step(kind, line, actor, {"tokens": (token,), **journey, **facts})

    def _set_out(self, stage: stages.Stage, how: str, **facts: int) -> None:
        self._journey, self._line = {"journey": how, **facts}, stage.site.line

    def emitted(self, stage: stages.Table, index: int, element: Element) -> Element:
        if index == 0:
            self.restock(_name(stage))
        self._set_out(stage, "source")
        return marked(element, self.draw(_name(stage), index, self._reading.epoch, element))

    def loaded(self, stage: stages.Stage, name: bytes, offset: int, record: Element) -> Element:
        self._set_out(stage, "file")
        return marked(record, self.record(_name(stage), name, offset, self._reading.epoch, record))

    def mapped(self, stage: stages.Map, element: Element, result: Element) -> Element:
        return marked(result, self.transformed(token_of(element), result))

    def buffered(self, stage: Shuffle, element: Element, size: int) -> None:
        last = self.trace.steps[-1]
        filling = size == 1 or (last.kind == "buffered" and last.actor == _name(stage))
        refill = size == stage.buffer_size and not filling and "pool" in last.facts
        kind = "refilled" if refill else "buffered"
        self._land(kind, stage, token_of(element), _name(stage), size=size)

    def picked(self, stage: Shuffle, pool: int, size: int) -> None:
        if pool < size:
            how = "pick_oldest"
        elif pool == 1:
            how = "pick_only"
        else:
            how = "pick" if size == stage.buffer_size else "pick_draining"
        self._set_out(stage, how, pool=pool)

    def collected(self, stage: stages.Batch, element: Element, position: int) -> None:
        name = _name(stage)
        if position == 0:
            self._trays[name] = self.token(Token("batch", slots=stage.batch_size))
            last = stage is self._reading.stages[-1]
            self.move(self._trays[name], self._reading.output if last else name)
            self.state(self._trays[name], "open")
        self._land(
            "collected",
            stage,
            token_of(element),
            self._trays[name],
            size=position + 1,
            count=stage.batch_size,
        )

    def batched(self, stage: stages.Batch, rows: Sequence[Element], batch: Element) -> Element:
        token = self._trays.pop(_name(stage))
        self.state(token, "done")
        padded = self.pad(token, rows)
        if padded or stage is self._reading.stages[-1]:
            kind = (
                "padded"
                if padded
                else "delivered"
                if len(rows) == stage.batch_size
                else "remainder"
            )
            self.step(
                kind,
                stage.site.line,
                None,
                {"batch": token, "count": len(rows), "arrays": len(batch)},
            )
        self._set_out(stage, "batch")
        return marked(batch, token)

    def dropped(self, stage: stages.Batch) -> None:
        token = self._trays.pop(_name(stage))
        self.state(token, "done")
        self._land("dropped", stage, token, self._bin(), count=stage.batch_size)

    def repeated(self, stage: stages.Repeat, passes: int) -> None:
        self._reading.epoch += 1
        self.state(_name(stage), "pass", passes + 1)
        fused = stage not in self._reading.stages
        self.step(
            "repeated_fused" if fused else "repeated",
            stage.site.line,
            _name(stage),
            {"count": passes + 1},
        )

    def cut_off(self, stage: stages.Take) -> None:
        left = self._sweep(chain(stage))
        facts: Facts = {"count": stage.count, "tokens": left}
        self.step("cut_off_buffer" if left else "cut_off", stage.site.line, _name(stage), facts)

    def skipped(self, stage: stages.Skip, element: Element, count: int) -> None:
        self._land("skipped", stage, token_of(element), self._bin(), size=count, count=stage.count)

    def cached(self, stage: stages.Cache, element: Element, index: int) -> None:
        # TensorFlow throws away a pass that was not read to its end.
        for stale in self.held.get(_name(stage), [])[:] if index == 0 else ():
            self.move(stale, self._bin())
        self._land("cached", stage, token_of(element), _name(stage))

    def copied(self, stage: stages.Cache, element: Element) -> Element:
        storing = self.trace.steps[-1].facts.get("tokens") == (token_of(element),)
        self._set_out(stage, "cache_copy" if storing else "cache")
        return marked(element, self.copy(token_of(element), self._reading.epoch))

    def delivered(self, element: Element | None) -> Element | None:
        output = self._reading.output
        if element is None:
            in_session = (
                bool(self.world.session.traversals) or self.world.threads[0].evaluation.waiting
            )
            self.move(
                self.token(Token("end", label=OutOfRangeError.__name__ if in_session else "")),
                output,
            )
            self.step("out_of_range" if in_session else "ended", self.line(), output)
            return None
        token = token_of(element)
        if self.where.get(token) != output:
            self._land("arrived", None, token, output)
        self._journey = {}
        self._flag_leaks(token)
        return element

    def _flag_leaks(self, token: int) -> None:
        """Mark the examples that both a take and a skip of one source have delivered."""
        rivals = [
            r.output
            for r in self._readings.values()
            if {_side(r), _side(self._reading)} == {stages.Take, stages.Skip}
        ]
        others = [
            e for output in rivals for top in self.held.get(output, []) for e in self._examples(top)
        ]
        leaked = []
        for example in self._examples(token):
            origins = self.trace.tokens[example].origins
            if twins := [other for other in others if self.trace.tokens[other].origins == origins]:
                leaked.append(example)
                for twin in (example, *twins):
                    self.state(twin, "leaked")
        if leaked:
            self.step("leaked", self.line(), self._reading.output, {"tokens": tuple(leaked)})

    def _examples(self, token: int) -> list[int]:
        if self.trace.tokens[token].kind == "example":
            return [token]
        return [
            example for member in self.held.get(token, []) for example in self._examples(member)
        ]


def _side(reading: _Reading) -> type | None:
    sides = {type(stage) for stage in reading.stages} & {stages.Take, stages.Skip}
    return sides.pop() if len(sides) == 1 else None
