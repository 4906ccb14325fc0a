"""`choose_from_datasets` and `sample_from_datasets` take each element from one of their inputs.

TensorFlow's version is in core/kernels/data/experimental/directed_interleave_dataset_op.cc.
"""

from bisect import bisect
from itertools import accumulate
from typing import Literal

from pipeline_core.engine.data.stage import INFINITE, UNKNOWN, Context, Cursor, Item, Stage, require
from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.philox import Seeds, Stream, stateless
from pipeline_core.trace.events import Event
from pipeline_core.trace.places import Place

_ROUNDING = 1e-6  # TensorFlow takes the weights through float32 logarithms.


class Selected(Event):
    kind: Literal["chosen", "sampled", "selected_ended"]
    number: int  # The input's, from 0.


class DirectedCursor(Cursor):
    branches: dict[int, Cursor]  # The inputs that have not ended.
    random: Stream | None = None


class DirectedInterleave(Stage):
    stop_on_empty_dataset: bool

    @property
    def may_stop_early(self) -> bool:
        return True

    def select(self, cursor: DirectedCursor, context: Context) -> int | None:
        """The number of the input to read next, or None to end."""
        raise NotImplementedError

    def begin(self, cursor: DirectedCursor, context: Context) -> DirectedCursor:
        cursor.branches = {n: source.open(context) for n, source in enumerate(self.example_inputs)}
        return cursor

    def next(self, cursor: DirectedCursor, context: Context) -> Item | None:
        while cursor.branches and (number := self.select(cursor, context)) is not None:
            if number in cursor.branches:
                if (item := cursor.branches[number].next(context)) is not None:
                    return item
                context.observer.acted(self, Selected(kind="selected_ended", number=number))
                if self.stop_on_empty_dataset:
                    break
                del cursor.branches[number]
        cursor.branches = {}
        return None

    def cardinality(self) -> int:
        # TensorFlow says so even where the choices end first.
        sizes = [source.cardinality() for source in self.example_inputs]
        return INFINITE if INFINITE in sizes else UNKNOWN


class ChooseFromDatasets(DirectedInterleave):
    """Its first input gives the numbers of the others."""

    @property
    def example_inputs(self) -> tuple[Stage, ...]:
        return self.inputs[1:]

    def place(self) -> Place:
        return Place("stage", "choose_from_datasets")

    def open(self, context: Context) -> Cursor:
        return self.begin(DirectedCursor(self, self.input.open(context)), context)

    def select(self, cursor: DirectedCursor, context: Context) -> int | None:
        if (choice := cursor.pull(context)) is None:
            return None
        number = int(choice.values[0].array)
        require(0 <= number < len(self.example_inputs), f"there is no dataset {number} to choose")
        context.observer.landed(self, choice, Selected(kind="chosen", number=number), None)
        return number


class SampleFromDatasets(DirectedInterleave):
    weights: tuple[float, ...]
    seeds: Seeds | None
    rerandomize_each_iteration: bool

    @property
    def example_inputs(self) -> tuple[Stage, ...]:
        return self.inputs

    def place(self) -> Place:
        return Place("stage", "sample_from_datasets")

    def open(self, context: Context) -> Cursor:
        cursor, seeds = DirectedCursor(self), self.seeds
        if seeds and self.rerandomize_each_iteration:
            seeds = context.memory(self).next_epoch_seeds(seeds)
        cursor.random = Stream(seeds) if seeds else None
        return self.begin(cursor, context)

    def select(self, cursor: DirectedCursor, context: Context) -> int:
        # A draw of an input that has ended does nothing, so it gets no step.
        while (number := self._draw(cursor, context)) not in cursor.branches:
            context.spend()
        context.observer.acted(self, Selected(kind="sampled", number=number))
        return number

    def _draw(self, cursor: DirectedCursor, context: Context) -> int:
        if cursor.random is None:
            return self._pick(cursor, context)
        bounds = [*accumulate(weight / sum(self.weights) for weight in self.weights)][:-1]
        drawn = stateless(cursor.random.word(), cursor.random.word()).double()
        if any(abs(drawn - bound) < _ROUNDING for bound in bounds):
            raise Unsupported("a draw that depends on how the weights are rounded")
        return bisect(bounds, drawn)

    def _pick(self, cursor: DirectedCursor, context: Context) -> int:
        """Even without a seed, each pass over one dataset repeats the draws of the first."""
        fresh = self.rerandomize_each_iteration
        earlier = {} if fresh else context.memory(self, shared=False).picks
        cursor.count += 1
        if (key := (cursor.count, len(cursor.branches))) not in earlier:
            earlier[key] = context.world.weighted_pick([self.weights[n] for n in cursor.branches])
        return [*cursor.branches][earlier[key]]
