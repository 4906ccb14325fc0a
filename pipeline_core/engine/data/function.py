"""A function given to a stage: traced once, and computed for each element."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from pipeline_core.engine.data.stage import Context, Stage, boxed
from pipeline_core.engine.graph import Built, Evaluation, Node, Op, Output, Pure
from pipeline_core.engine.values import Array, Element, Value


@dataclass(frozen=True, eq=False)
class Callback(Pure):
    """Calls the program's own Python, as py_function does."""


@dataclass
class Notes:
    """What is gathered while a function is traced, for its Body."""

    callbacks: list[Node] = field(default_factory=list)
    meddling: list[bool] = field(default_factory=list)
    borrowed: list[Stage] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Body(Built):
    """Whatever was built after `argument` is inside the function."""

    argument: Node
    arity: int
    results: tuple[Output, ...]
    captures: tuple[Output, ...]  # What it reads from outside.
    effects: tuple[Node, ...]  # They run in this order, even if nothing uses their results.
    datasets: tuple[int, ...]  # Which results are datasets.
    size: int  # Its operations.
    meddling: tuple[bool, ...]  # For each piece of Python that it calls: has it side effects?
    borrowed: tuple[Stage, ...]  # The eager datasets that it reads, at any depth.


@dataclass(frozen=True, eq=False)
class Function:
    body: Body
    captured: dict[Node, Element] = field(default_factory=dict)

    @classmethod
    def bind(cls, body: Body, arrays: tuple[Array, ...]) -> Function:
        captured: dict[Node, Element] = {}
        for (node, position), array in sorted(
            zip(body.captures, arrays, strict=True), key=lambda pair: pair[0].position
        ):
            # The outputs that the function does not read get the same value, as a filler.
            before = captured.get(node, ())
            captured[node] = before + (Value(array),) * (position + 1 - len(before))
        return cls(body, captured)

    def __call__(self, context: Context, values: Element) -> Element:
        body = self.body
        context.world.spend(context.cost * (body.size // 2))
        evaluation = Evaluation(results={**self.captured, body.argument: values})
        for node in body.effects:
            if isinstance(node, Op):
                world, args = context.world, evaluation.arguments(node)
                evaluation.results[node] = node.start(world, world.threads[0], args) or ()
            evaluation.result(node)
        results = evaluation.values(body.results)
        if not body.datasets:
            return results
        context.world.calls += 1
        return tuple(
            Value(boxed(self._own(value.array.item(), context.world.calls)))
            if position in body.datasets
            else value
            for position, value in enumerate(results)
        )

    def made(self, number: int) -> bool:
        return number > self.body.argument.site.number

    def _own(self, stage: Stage, call: int) -> Stage:
        """Each call makes new datasets, so a shuffle in one starts its series of orders anew."""
        if not self.made(stage.site.number):
            return stage
        return replace(stage, call=call, inputs=tuple(self._own(s, call) for s in stage.inputs))
