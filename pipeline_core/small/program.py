"""A small run: builds the chosen pipelines, and reads each as the program's consumers would."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from math import inf

from pipeline_core.engine.data.traversal import Traversal
from pipeline_core.engine.errors import Failure, Halt, Hang, OutOfRangeError, Unsupported
from pipeline_core.engine.values import Array
from pipeline_core.interpreter.execution import Execution
from pipeline_core.interpreter.outline import outline
from pipeline_core.reading import read
from pipeline_core.reading.stand_ins import StandIns
from pipeline_core.reading.structure import Mistake, Mode, Pipeline, Reading
from pipeline_core.result import Assumption, Delivery
from pipeline_core.small.assumptions import assumptions_of, opening_assumptions
from pipeline_core.small.datasets import Datasets
from pipeline_core.small.queues import Queues
from pipeline_core.small.sizes import DRAWN_EXAMPLES, Sizes
from pipeline_core.small.sources import Numbering
from pipeline_core.tf.hooks.dialect import first_tf1_name
from pipeline_core.tf.names import TENSORFLOW_1
from pipeline_core.tf.runtime import current, disable_v2_behavior

EVERY_PIPELINE = "*"
_MOST_SHOWN = 3
_MOST_EPOCHS = 2
_MOST_ELEMENTS = 30  # Of one pass.
_MOST_FETCHES = 12


class Mistaken(Halt):
    """The program has an error that no stand-in would hide."""

    def __init__(self, mistake: Mistake) -> None:
        super().__init__(mistake.message)
        self.outcome = mistake.outcome


def shown(reading: Reading, wanted: str) -> list[Pipeline]:
    """`wanted` has names, each on a line. Without any that fits, the main pipelines are shown."""
    pipelines = reading.pipelines
    if wanted == EVERY_PIPELINE:
        return pipelines
    if named := [pipeline for pipeline in pipelines if pipeline.name in wanted.split("\n")]:
        return named
    main = [pipeline for pipeline in pipelines if pipeline.role != "preview"] or pipelines
    return [p for p in main if p.stage.is_queue == main[0].stage.is_queue][:_MOST_SHOWN]


class SmallProgram:
    def __init__(
        self,
        execution: Execution,
        values: Mapping[str, str],
        mode: Mode,
        wanted: str,
    ) -> None:
        self.execution, self._state = execution, execution.state
        self._values, self._mode, self._wanted = values, mode, wanted
        self.assumptions: list[Assumption] = []
        self.deliveries: list[Delivery] = []

    @property
    def line(self) -> int:
        return self._state.line

    @line.setter
    def line(self, line: int) -> None:
        self._state.line = line

    def run_source(self, source: str) -> None:
        reading = read(source, self._values, self._mode)
        if reading.mistake:
            self._state.line = reading.mistake.line
            raise Mistaken(reading.mistake)
        pipelines = shown(reading, self._wanted)
        if reading.is_pytorch:
            self._run_loaders(reading, pipelines, source)
            return
        if self._state.world.clock and pipelines:
            self._time(pipelines[0])
            return
        ends = [pipeline.stage for pipeline in reading.pipelines]
        sizes = Sizes([end for end in ends if not end.is_queue], StandIns(self._values))
        numbering = Numbering(ends)
        seeded_from = min((seed.number for seed in reading.global_seeds), default=inf)
        datasets = Datasets(current(), sizes, numbering, seeded_from)
        self.assumptions += opening_assumptions(source, pipelines)
        if old := first_tf1_name(outline(source)):
            self.assumptions.append(Assumption("tf1", {"name": old[0], "line": old[1]}))
        try:
            self._read_datasets([p for p in pipelines if not p.stage.is_queue], datasets, sizes)
            if queues := [pipeline for pipeline in pipelines if pipeline.stage.is_queue]:
                self._read_queues(queues, Queues(current(), ends, numbering))
        except (Failure, Hang) as error:
            # Made-up examples and sizes prove nothing about the real ones.
            reason = error.text if isinstance(error, Failure) else error.args[0]
            raise Unsupported(f"this pipeline, whose small model fails ({reason})") from None
        is_reduced = any(caption.real for caption in self._state.world.captions.values())
        found = [*assumptions_of(reading, pipelines, sizes), *sizes.assumptions]
        self._list(found, pipelines, is_reduced)

    def _list(self, found: list[Assumption], pipelines: list[Pipeline], is_reduced: bool) -> None:
        if is_reduced:
            found.append(Assumption("reduced", {"line": pipelines[0].stage.main_line[0].line}))
        distinct = {a.facts.get("setting") or (a.key, *a.facts.values()): a for a in found[::-1]}
        self.assumptions += sorted(distinct.values(), key=lambda a: a.facts.get("line", 0))

    def _run_loaders(self, reading: Reading, pipelines: list[Pipeline], source: str) -> None:
        from pipeline_core.small.loaders import Loaders

        loaders = Loaders(reading)
        if self._state.world.clock and pipelines:
            name = pipelines[0].name
            self.assumptions.append(Assumption("timed_loader", {"name": name}))
            for batch in loaders.timed(pipelines[0]):
                self.execution.write(f"{name}:  {len(batch)} examples\n")
            return
        self.assumptions += opening_assumptions(source, pipelines)
        built = [loaders.small(pipeline) for pipeline in pipelines]
        for epoch, (pipeline, loader) in product(
            range(_MOST_EPOCHS), zip(pipelines, built, strict=True)
        ):
            for batch in loaders.batches(pipeline, loader, epoch):
                self._deliver(pipeline, [batch], epoch + 1, loaders.passes(pipeline) > 1)
        is_reduced = any(caption.real for loader in built for caption in loader.captions)
        self._list(list(assumptions_of(reading, pipelines, None)), pipelines, is_reduced)

    def _time(self, pipeline: Pipeline) -> None:
        from pipeline_core.small.timed import TimedModel

        model = TimedModel(current(), pipeline)
        for size in model.sizes():
            self.execution.write(f"{pipeline.name}:  {size} examples\n")
        self.assumptions += {str(each): each for each in model.assumptions}.values()

    def _read_datasets(self, pipelines: list[Pipeline], datasets: Datasets, sizes: Sizes) -> None:
        world = self._state.world
        stages = [datasets.build(pipeline.stage).stage for pipeline in pipelines]
        loops: dict[str, Traversal] = {}
        for pipeline, stage in zip(pipelines, stages, strict=True):
            world.names[stage.site.number] = pipeline.name
        for epoch in range(1, _MOST_EPOCHS + 1):
            for pipeline, stage in zip(pipelines, stages, strict=True):
                if epoch > (passes := _passes(pipeline, sizes)):
                    continue
                reads, total = pipeline.reads, sizes.of(pipeline.stage).total.small
                steps, loop = _steps(pipeline, sizes), loops.get(pipeline.name)
                self._state.line = (
                    reads[min(epoch, len(reads)) - 1].line if reads else pipeline.stage.line
                )
                # With `steps_per_epoch`, Keras goes on where the last epoch stopped.
                goes_on = any(read.by == "fit" and read.steps for read in reads)
                if not (goes_on and loop and loop.cursor and loop.log.elements < total):
                    eager = not any(read.in_graph for read in reads)
                    loop = loops[pipeline.name] = Traversal.begin(world, stage, eager)
                assert loop
                for _ in range(steps):
                    if (element := loop.next(world)) is None:
                        break
                    self._deliver(pipeline, [value.array for value in element], epoch, passes > 1)

    def _read_queues(self, pipelines: list[Pipeline], queues: Queues) -> None:
        disable_v2_behavior()
        v1 = TENSORFLOW_1.members
        fetches = [queues.fetch(pipeline.stage) for pipeline in pipelines]
        for pipeline, tensors in zip(pipelines, fetches, strict=True):
            self._state.world.names.setdefault(tensors[0].output.node.site.number, pipeline.name)
        session = v1["Session"]()
        session.run(v1["local_variables_initializer"]())
        v1["train"].members["start_queue_runners"](session)
        for pipeline, tensors in zip(pipelines, fetches, strict=True):
            self._state.line = pipeline.stage.line
            ends = any(stage.arguments.get("num_epochs") for stage in pipeline.stage.walk())
            one_epoch = -(-DRAWN_EXAMPLES // queues.batch_size(pipeline.stage))
            with suppress(OutOfRangeError):
                for _ in range(_MOST_ELEMENTS if ends else min(one_epoch + 1, _MOST_FETCHES)):
                    self._deliver(pipeline, session.run(tensors))

    def _deliver(
        self, pipeline: Pipeline, arrays: Sequence[Array], epoch: int = 1, numbered: bool = False
    ) -> None:
        columns = tuple(map(_texts, arrays))
        step = self._state.world.observer.next_step - 1
        self.deliveries.append(Delivery(pipeline.name, epoch, columns, step))
        shown_as = "  ".join(f"[{' '.join(column)}]" for column in columns)
        label = f"{pipeline.name}, pass {epoch}" if numbered else pipeline.name
        self.execution.write(f"{label}:  {shown_as}\n")


def _texts(array: Array | bytes) -> tuple[str, ...]:
    values = [array] if isinstance(array, bytes) else array.ravel().tolist()
    if getattr(array, "ndim", 0) > 1:
        return tuple(",".join(_texts(row)) for row in array)  # type: ignore[arg-type]
    members = [getattr(value, "items", None) for value in values]
    if members and members[0] is not None:  # It is a window.
        return tuple(text for item in members[0] for text in _texts(item.values[0].array))
    return tuple(
        value.decode(errors="replace") if isinstance(value, bytes) else str(value)
        for value in values
    )


def _passes(pipeline: Pipeline, sizes: Sizes) -> int:
    """A pipeline that nothing reads gets a second pass if that could differ from the first."""
    if any(read.by == "fit" and read.steps for read in pipeline.reads):
        return pipeline.reads[0].passes if len(pipeline.reads) == 1 else _MOST_EPOCHS
    stages = list(pipeline.stage.walk())
    if any(stage.op == "repeat" for stage in stages):
        has_end = sizes.of(pipeline.stage).total.small != inf
        if not (pipeline.reads and (has_end or any(read.steps for read in pipeline.reads))):
            return 1
    if pipeline.reads:
        return sum(read.passes for read in pipeline.reads)
    return (
        2 if any(stage.op in ("shuffle", "cache") or stage.random_calls for stage in stages) else 1
    )


def _steps(pipeline: Pipeline, sizes: Sizes) -> int:
    sized = sizes.of(pipeline.stage)
    if steps := [read.steps for read in pipeline.reads if read.steps and read.steps > 0]:
        return min(sizes.steps(pipeline.stage, max(steps)), _MOST_ELEMENTS)
    if sized.total.small == inf:
        return int(min(max(_MOST_EPOCHS * sized.epoch.small, 3), _MOST_ELEMENTS))
    return _MOST_ELEMENTS
