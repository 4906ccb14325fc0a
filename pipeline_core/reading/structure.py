"""What reading a program gives: the calls that build its pipelines, and what takes from them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pipeline_core.interpreter.outline import Outline
from pipeline_core.result import Assumption

Mode = Literal["training", "evaluation"]
Consumer = Literal[
    "fit",
    "validation",  # The `validation_data` of `fit`.
    "evaluate",
    "predict",
    "loop",  # A loop, or a function such as `list` that takes every element.
    "next",  # An iterator that is asked for single elements.
    "session",  # An iterator of a graph, or a queue.
]


class AssumedNumber(int):
    """A number that is not in the code, or was computed from such numbers."""

    assumptions: tuple[Assumption, ...] = ()


class RandomCall(NamedTuple):
    name: str  # Such as "tf.image.random_flip_left_right".
    node: ast.Call
    seeded: bool
    in_python: bool  # It is NumPy's or Python's, and outside any py_function.


@dataclass(eq=False, repr=False)
class StageCall:
    """One call that adds a stage, a queue or a reader to a pipeline."""

    op: str  # The framework's own name for it.
    inputs: list[StageCall]
    # By the framework's names. Sizes are real ones. A source has `size`, if that is known.
    arguments: dict[str, Any]
    element: Any  # What it gives: opaque values in tuples and dicts.
    node: ast.Call | None  # None for a stand-in.
    line: int
    number: int  # Counts up over everything that the program does.
    loops: tuple[Loop, ...]  # The loops that were running.
    is_queue: bool = False  # It belongs to a pipeline of TensorFlow 1's queues.
    implied_by: str = ""  # The loader or function that adds it, if the program does not.
    variables: list[str] = field(default_factory=list)  # The names that have held it.
    returned_by: str = ""  # The function that returns it, if Batchscope called that function.
    function: str = ""  # The name of the function that it was given.
    inner: StageCall | None = None  # The dataset that this function returns.
    random_calls: list[RandomCall] = field(default_factory=list)  # Made by this function.
    calls_python: bool = False  # This function has a py_function.
    is_inner: bool = False  # It was built inside such a function.
    assumptions: list[Assumption] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<{self.op} at line {self.line}>"

    @property
    def title(self) -> str:
        """Its op, or for a dataset that the code does not build, the program's name for it."""
        return self.function if self.op in ("stand_in", "sampler") else self.op

    def walk(self) -> Iterator[StageCall]:
        """The stages of its pipeline, each once and after its inputs, without inner ones."""
        order: dict[StageCall, None] = {}

        def visit(stage: StageCall) -> None:
            if stage not in order:
                for source in stage.inputs:
                    visit(source)
                order[stage] = None

        visit(self)
        return iter(order)

    @property
    def main_line(self) -> list[StageCall]:
        """The stages that lead to it through each first input, source first."""
        return [*(self.inputs[0].main_line if self.inputs else ()), self]


@dataclass(eq=False)
class Loop:
    node: ast.AST
    turns: int  # At real size.


class Origin(NamedTuple):
    """One component of what a stage gives."""

    stage: StageCall
    position: int
    read: Read | None = None  # None inside a function that was given to a stage, and for queues.


@dataclass(eq=False)
class Read:
    """The program takes elements from a dataset. For a dataset, this makes a new iterator."""

    stage: StageCall
    by: Consumer
    node: ast.AST | None
    line: int
    number: int
    passes: int = 1  # The epochs, or the turns of the loops that began after the stage was built.
    steps: int | None = None  # The most elements that a pass takes.
    in_graph: bool = False  # The iterator is a graph's, and so keeps nothing for the next.
    validation: Read | None = None  # It follows each epoch of `fit`.
    kept: list[Origin] = field(default_factory=list)  # What the program gathers in a list.
    targets: list[str] = field(default_factory=list)  # A loop's variables.
    loops: tuple[Loop, ...] = ()  # The loops that were running.


class Fetch(NamedTuple):
    """One `Session.run` or `eval`."""

    node: ast.Call
    origins: tuple[Origin, ...]
    loops: tuple[Loop, ...]
    number: int


class Statement(NamedTuple):
    node: ast.AST
    number: int


class SetEpoch(NamedTuple):
    """One call of `set_epoch`."""

    node: ast.Call
    sampler: StageCall | None  # None if it is not known what the method belongs to.
    loops: tuple[Loop, ...]

    @property
    def is_constant(self) -> bool:
        given = [*self.node.args, *(keyword.value for keyword in self.node.keywords)]
        return all(isinstance(value, ast.Constant) for value in given)


class ProgramClass(NamedTuple):
    node: ast.ClassDef
    opaque_bases: tuple[str, ...]  # The names of the bases that the program does not define.
    members: dict[str, Any]  # With the special methods, which the class itself is not given.


class Pipeline(NamedTuple):
    name: str  # No two of one program are equal.
    stage: StageCall  # Its last.
    reads: tuple[Read, ...]
    role: Literal["training", "other", "evaluation", "preview"]


class Mistake(NamedTuple):
    """An error that the program raises whatever its stand-ins are."""

    outcome: str
    line: int
    message: str


@dataclass
class Reading:
    # The nodes below are those of this tree. Parsing the text again would give others.
    outline: Outline = field(default_factory=lambda: Outline(""))
    is_pytorch: bool = False
    stages: list[StageCall] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)
    fetches: list[Fetch] = field(default_factory=list)
    global_seeds: list[Statement] = field(default_factory=list)  # The calls that set it.
    discarded: list[tuple[ast.Expr, StageCall]] = field(default_factory=list)
    # Each attribute that the program took from a dataset, such as `file_paths`, with its line.
    attributes: list[tuple[StageCall, str, int]] = field(default_factory=list)
    auxiliary: list[StageCall] = field(default_factory=list)  # Datasets that steer another one.
    assumptions: list[Assumption] = field(default_factory=list)  # Apart from the stages' own.
    pipelines: list[Pipeline] = field(default_factory=list)  # Training comes first.
    mistake: Mistake | None = None
    has_modes: bool = False  # The code tells training from evaluation.
    classes: dict[type, ProgramClass] = field(default_factory=dict)
    set_epochs: list[SetEpoch] = field(default_factory=list)
    handed_on: set[StageCall] = field(default_factory=set)  # To functions that are not in the code.

    def is_epoch_set(self, sampler: StageCall) -> bool:
        """Does a loop give the sampler an epoch that is no constant?"""
        return any(
            call.sampler is sampler and call.loops and not call.is_constant
            for call in self.set_epochs
        )

    def may_set_epoch(self, sampler: StageCall) -> bool:
        """Perhaps in a call that the reading has not followed, or in code that is not here."""
        followed = {call.node.func for call in self.set_epochs if call.sampler}
        named = (
            n
            for n in self.outline.nodes
            if "set_epoch" in (getattr(n, "attr", ""), getattr(n, "id", ""))
        )
        is_handed_on = any(sampler in stage.walk() for stage in self.handed_on)
        return self.is_epoch_set(sampler) or is_handed_on or not followed.issuperset(named)
