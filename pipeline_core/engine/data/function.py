"""A function given to a stage: traced once, and computed for each element."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pipeline_core.engine.data.stage import Context, Stage, boxed
from pipeline_core.engine.environment import Environment
from pipeline_core.engine.errors import OpError
from pipeline_core.engine.graph import Node, Op, Output, ProgramObject, Pure
from pipeline_core.engine.values import Array, Element, Value


class Callback(Pure):
    """Calls the program's own Python, as py_function does."""


@dataclass
class Notes:
    """What is gathered while a function is traced, for its Body."""

    callbacks: list[Node] = field(default_factory=list)
    side_effects: list[bool] = field(default_factory=list)
    borrowed: list[Stage] = field(default_factory=list)


Register = tuple[int, int]  # A step's number and an output of it.
ARGUMENT, CAPTURED = 0, 1  # These come before the steps.


class Body(ProgramObject):
    """A function's graph in the order of computing. All that was built after `site` is inside."""

    steps: tuple[tuple[Node, tuple[Register, ...]], ...]
    results: tuple[Register, ...]
    captures: tuple[Output, ...]  # What it reads from outside.
    datasets: tuple[int, ...]  # Which results are datasets.
    side_effects: tuple[bool, ...]  # One flag for each piece of Python that it calls.
    borrowed: tuple[Stage, ...]  # The eager datasets that it reads, at any depth.

    @cached_property
    def stateful(self) -> bool:
        return any(isinstance(node, Callback | Op) for node, _ in self.steps)

    @cached_property
    def cost(self) -> int:
        return (1 + sum(bool(inputs) for _, inputs in self.steps)) // 2 + 4 * len(self.datasets)

    def compute(
        self, world: Environment, arguments: Sequence[Array], captured: Sequence[Array] = ()
    ) -> list[Array]:
        known = [arguments, captured]
        try:
            for node, inputs in self.steps:
                arrays = [known[step][position] for step, position in inputs]
                if isinstance(node, Pure):
                    known.append(node.function(*arrays))
                elif isinstance(node, Op):
                    done = world.perform(node, tuple(map(Value, arrays)))
                    known.append([value.array for value in done])
        except OpError as error:
            error.line = error.line or node.site.line
            raise
        return [known[step][position] for step, position in self.results]


@dataclass(frozen=True, eq=False)
class Function:
    body: Body
    captured: Element

    def __call__(self, context: Context, values: Element) -> Element:
        body, world = self.body, context.world
        world.spend(context.ticks_per_element * body.cost)
        results = body.compute(world, [v.array for v in values], [v.array for v in self.captured])
        world.calls += bool(body.datasets)
        for position in body.datasets:
            results[position] = boxed(self._for_call(results[position].item(), world.calls))
        return tuple(map(Value, results))

    def made(self, number: int) -> bool:
        """Whether the site with this number lies inside the function."""
        return number > self.body.site.number

    def _for_call(self, stage: Stage, call: int) -> Stage:
        """Each call makes new datasets, so a shuffle in one starts its series of orders anew."""
        if not self.made(stage.site.number):
            return stage
        return replace(
            stage, call=call, inputs=tuple(self._for_call(s, call) for s in stage.inputs)
        )
