"""What the interpreter and the libraries share while a program is read."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pipeline_core.engine.errors import Halt
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.front_end import SharedState
from pipeline_core.reading.opaque import Opaque
from pipeline_core.reading.stand_ins import StandIns
from pipeline_core.reading.structure import (
    AssumedNumber,
    Consumer,
    Loop,
    Mistake,
    RandomCall,
    Read,
    Reading,
    StageCall,
)
from pipeline_core.result import Assumption

_MOST_STAGES = 1_000
_MOST_NAMED = 5


class Stop(Halt):
    """Ends the reading, which keeps what it has found."""

    def __init__(self, mistake: Mistake | None = None) -> None:
        self.mistake = mistake


@dataclass
class Tracing:
    """What the function that was given to a stage has called so far."""

    random_calls: list[RandomCall] = field(default_factory=list)
    skipped: dict[str, None] = field(default_factory=dict)  # The names of opaque operations.
    calls_python: bool = False
    in_callback: bool = False  # It runs for each element, as a py_function does.


@dataclass
class State(SharedState):
    reading: Reading = field(default_factory=Reading)
    stand_ins: StandIns = field(default_factory=StandIns)
    call: ast.Call | None = None  # The call that is being made.
    loops: tuple[Loop, ...] = ()
    traced: Tracing | None = None
    implied_by: str = ""
    defaults: dict[str, Any] = field(default_factory=dict)  # Of the command line's options.
    events: int = 0
    callee: Opaque = field(default_factory=Opaque)  # The opaque function that is being called.
    call_any: Callable[..., Any] = field(init=False)  # The interpreter's, which never fails.
    running: list[ast.AST] = field(default_factory=list)  # The program's functions.
    # The source for each object that was given to PyTorch as a dataset, by its `id`.
    datasets: dict[int, tuple[Any, StageCall]] = field(default_factory=dict)
    opaque_calls: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # Opaque functions, with a first line.
    unknown_loops: int = 0  # How often a comprehension has run over an opaque value.

    def decide(self, condition: Opaque) -> bool:
        return self.stand_ins.decide(condition, self.line)

    def number(self, value: Any, role: str) -> int | None:
        """A size. `role` is the parameter that it is given as."""
        return self.stand_ins.number(value, role, self.line)

    def next_event(self) -> int:
        self.events += 1
        return self.events

    def flag(self, value: Any) -> bool:
        if isinstance(value, Opaque):
            return self.stand_ins.decide(value, self.line, listed=True)
        return bool(value)

    def assumption(self, key: str, **facts: Any) -> Assumption:
        return Assumption(key, {"line": self.line, **facts})

    def assume(self, key: str, **facts: Any) -> None:
        self.reading.assumptions.append(self.assumption(key, **facts))

    def add_stage(
        self,
        op: str,
        inputs: Sequence[StageCall],
        element: Any,
        arguments: Mapping[str, Any] = {},
        is_queue: bool = False,
    ) -> StageCall:
        if len(self.reading.stages) == _MOST_STAGES:
            raise Stop
        where = self.call, self.line, self.next_event(), self.loops
        stage = StageCall(op, list(inputs), dict(arguments), element, *where, is_queue)
        stage.implied_by, stage.is_inner = self.implied_by, self.traced is not None
        for value in arguments.values():
            if isinstance(value, AssumedNumber):
                stage.assumptions += value.assumptions
        self.reading.stages.append(stage)
        return stage

    def add_read(self, stage: StageCall, by: Consumer, passes: int = 1, **fields: Any) -> Read:
        for loop in self.loops:
            passes *= 1 if loop in stage.loops else loop.turns
        read = Read(stage, by, self.call, self.line, self.next_event(), passes, **fields)
        read.loops = self.loops
        if not stage.is_inner:
            self.reading.reads.append(read)
        return read

    @contextmanager
    def implying(self, name: str) -> Iterator[None]:
        """The stages that are added meanwhile are the work of this function."""
        outer, self.implied_by = self.implied_by, self.implied_by or name
        try:
            yield
        finally:
            self.implied_by = outer

    @contextmanager
    def inside_function(self) -> Iterator[Tracing]:
        outer, self.traced = self.traced, Tracing()
        try:
            yield self.traced
        finally:
            if outer:
                outer.random_calls += self.traced.random_calls
            self.traced = outer


def listed(names: Iterable[str]) -> str:
    """A few of the names, for a sentence."""
    known = [name for name in names if name]
    return ", ".join(known[:_MOST_NAMED]) + ", …" * (len(known) > _MOST_NAMED)


def state() -> State:
    found = execution().state
    assert isinstance(found, State)
    return found
