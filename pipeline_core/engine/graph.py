"""The symbolic graph behind `Session.run` and the functions given to `map`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, dataclass_transform

from pipeline_core.engine.errors import InvalidArgumentError, OpError
from pipeline_core.engine.values import Array, Element, Value


class Site(NamedTuple):
    """Where the program built something. `number` counts up, so it is the same in every rerun."""

    number: int
    line: int


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
class _Frozen:
    """Each subclass is a dataclass that only mypy freezes, since frozen ones are slow to define."""

    def __init_subclass__(cls) -> None:
        if cls.__annotations__ or "__post_init__" in vars(cls):
            cls.__doc__ = cls.__doc__ or cls.__name__  # Otherwise `dataclass` computes one.
            dataclass(eq=False, repr=False)(cls)


class ProgramObject(_Frozen):
    """Something that the program built. It never changes; its state lives in the World."""

    site: Site


class Output(NamedTuple):
    node: Node
    position: int = 0


class Node(ProgramObject):
    """A plain Node is a placeholder, which has a value only when it is fed."""

    inputs: tuple[Output, ...]
    after: tuple[Node, ...] = field(default=(), kw_only=True)  # Control dependencies.

    @property
    def sources(self) -> list[Node]:
        return [*(output.node for output in self.inputs), *self.after]

    @cached_property
    def needs(self) -> tuple[Op, ...]:
        """Every stateful operation upstream."""
        return operations(self.sources)


class Pure(Node):
    """Arithmetic or parsing. No other thread can observe it, so it takes no tick."""

    function: Callable[..., Sequence[Array]]


class Default(Pure):
    """A placeholder that passes its input on when it is not fed."""


class Op(Node):
    """An operation on shared state. Starting it takes one tick of one thread.

    Its methods get the `World` and the `Thread`, whose files build on this one.
    """

    def enabled(self, world: Any, thread: Any) -> bool:
        return True

    def start(self, world: Any, thread: Any, args: Element) -> Element | None:
        """The result, or None after joining a waiting line."""
        raise NotImplementedError

    def served(self, world: Any, thread: Any, result: Element) -> Element | None:
        """The wait is over. Returns the result, or None to be started once more."""
        return result


def upstream(nodes: Iterable[Node], fed: Container[Node] = ()) -> list[Node]:
    """The nodes and all that they are computed from, short of those that are `fed`."""
    found: dict[Node, None] = {}
    pending = list(nodes)
    while pending:
        if (node := pending.pop()) not in found and node not in fed:
            found[node] = None
            pending += node.sources
    return list(found)


def operations(nodes: Iterable[Node], fed: Collection[Node] = ()) -> tuple[Op, ...]:
    found: set[Op] = set()
    cut_short = any(node.needs for node in fed)
    for node in upstream(nodes, fed) if cut_short else nodes:
        found.update(() if cut_short else node.needs)
        if isinstance(node, Op):
            found.add(node)
    return tuple(sorted(found, key=lambda op: op.site))


def one_at_a_time(plan: Sequence[Op]) -> bool:
    return all(earlier in later.needs for earlier, later in pairwise(plan))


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
            and all(need in self.results or need not in self.plan for need in op.needs)
        ]

    def values(self, outputs: Iterable[Output]) -> Element:
        return tuple([self.result(node)[position] for node, position in outputs])

    def arguments(self, node: Node) -> Element:
        for earlier in node.after:
            self.result(earlier)
        return self.values(node.inputs)

    def result(self, node: Node) -> Element:
        if (found := self.results.get(node)) is not None:
            return found
        if not isinstance(node, Pure):
            raise InvalidArgumentError(f"the placeholder of line {node.site.line} was not fed")
        args = self.arguments(node)
        marks: tuple[int, ...] = ()
        for arg in args:
            if arg.marks:
                marks = tuple(dict.fromkeys(marks + arg.marks))
        try:
            arrays = node.function(*[arg.array for arg in args])
        except OpError as error:
            error.line = error.line or node.site.line
            raise
        found = self.results[node] = tuple([Value(array, marks) for array in arrays])
        return found
