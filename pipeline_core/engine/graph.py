"""The symbolic graph behind `Session.run` and the functions given to `map`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from pipeline_core.engine.errors import InvalidArgumentError, OpError
from pipeline_core.engine.values import Array, Element, Value

if TYPE_CHECKING:
    from pipeline_core.engine.threads import Thread
    from pipeline_core.engine.world import World


class Site(NamedTuple):
    """Where the program built something. `number` counts up, so it is the same in every rerun."""

    number: int
    line: int


@dataclass(frozen=True, eq=False)
class Built:
    """Something that the program built. It never changes; its state lives in the World."""

    site: Site

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Output(NamedTuple):
    node: Node
    position: int = 0


@dataclass(frozen=True, eq=False)
class Node(Built):
    """By itself, a placeholder: it has a value only when it is fed."""

    inputs: tuple[Output, ...]

    @cached_property
    def needs(self) -> tuple[Op, ...]:
        """Every stateful operation upstream."""
        return operations(output.node for output in self.inputs)


@dataclass(frozen=True, eq=False)
class Pure(Node):
    """Arithmetic or parsing. No other thread can observe it, so it takes no tick."""

    function: Callable[..., Sequence[Array]]


@dataclass(frozen=True, eq=False)
class Op(Node):
    """An operation on shared state. Starting it takes one tick of one thread."""

    def enabled(self, world: World, thread: Thread) -> bool:
        return True

    def start(self, world: World, thread: Thread, args: Element) -> Element | None:
        """The result, or None after joining a waiting line."""
        raise NotImplementedError

    def served(self, world: World, thread: Thread, result: Element) -> Element | None:
        """The wait is over. Returns the result, or None to be started once more."""
        return result


def operations(nodes: Iterable[Node]) -> tuple[Op, ...]:
    found: set[Op] = set()
    for node in nodes:
        found.update(node.needs)
        if isinstance(node, Op):
            found.add(node)
    return tuple(sorted(found, key=lambda op: op.site))


@dataclass
class Evaluation:
    """One `Session.run` in progress. Each node is computed once, however often it is used."""

    plan: tuple[Op, ...] = ()
    results: dict[Node, Element] = field(default_factory=dict)
    waiting: list[Op] = field(default_factory=list)
    error: OpError | None = None

    @property
    def complete(self) -> bool:
        return all(op in self.results for op in self.plan)

    def due(self) -> list[Op]:
        """The operations whose inputs have all arrived."""
        return [
            op
            for op in self.plan
            if op not in self.results
            and op not in self.waiting
            and all(need in self.results for need in op.needs)
        ]

    def values(self, outputs: Iterable[Output]) -> Element:
        return tuple(self._result(node)[position] for node, position in outputs)

    def _result(self, node: Node) -> Element:
        if node not in self.results:
            if not isinstance(node, Pure):
                raise InvalidArgumentError(f"the placeholder of line {node.site.line} was not fed")
            args = self.values(node.inputs)
            marks = tuple(dict.fromkeys(mark for arg in args for mark in arg.marks))
            arrays = node.function(*(arg.array for arg in args))
            self.results[node] = tuple(Value(array, marks) for array in arrays)
        return self.results[node]
