"""Completes a fragment: its imports, its undefined names, and a loop that reads its dataset.

A complete program gets none of this unless the caller asks, since TensorFlow would not.
"""

import ast
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from pipeline_core.engine.errors import Limit, OutOfRangeError, Unsupported
from pipeline_core.interpreter import paste
from pipeline_core.interpreter.attributes import attribute
from pipeline_core.interpreter.calls import call
from pipeline_core.interpreter.formatting import show
from pipeline_core.interpreter.functions import finish
from pipeline_core.interpreter.interpreter import MODULE, Interpreter
from pipeline_core.interpreter.iteration import iterate
from pipeline_core.interpreter.machine import Machine
from pipeline_core.interpreter.outline import outline
from pipeline_core.interpreter.scope import Frame, Scope
from pipeline_core.interpreter.stand_ins import IMPORTS
from pipeline_core.interpreter.typos import CONSTANTS, meant
from pipeline_core.interpreter.variables import undefined
from pipeline_core.result import Assumption, StandIn
from pipeline_core.tf.base import EXPORTS
from pipeline_core.tf.data.dataset import Dataset
from pipeline_core.tf.names import TENSORFLOW_1

MAX_READ = 40  # Elements of a dataset that is read for the learner.


class Completer(Interpreter):
    def __init__(self, machine: Machine, values: Mapping[str, str], assume: bool) -> None:
        super().__init__(machine)
        self.assumptions: list[Assumption] = []
        self.stand_ins: list[StandIn] = []
        self.discarded: dict[int, Dataset] = {}  # By line.
        self._values, self._assume = values, assume
        self._last: tuple[Dataset, int] | None = None

    def complete(self, source: str) -> None:
        text = self.outline = outline(source)
        self._fragment = self._assume or text.fragment
        if text.prompts:
            self.assumptions.append(Assumption("prompts"))
        if text.cells:
            self.assumptions.append(Assumption("cells"))
        if text.magics:
            lines = ", ".join(map(str, text.magics))
            self.assumptions.append(
                Assumption("magics", {"lines": lines, "count": len(text.magics)})
            )
        if found := text.tf1:
            self.tensorflow = TENSORFLOW_1
            EXPORTS["compat.v1.disable_v2_behavior"]()
            self.assumptions.append(Assumption("tf1", {"name": found[0], "line": found[1]}))
        self.run()
        if (text.silent or self._assume) and self._last and not self.machine.runtime.world.ticks:
            self._read(*self._last)

    def supply(self, name: str, frame: Frame) -> Any:
        if name in IMPORTS and name not in self._values:
            if not self._fragment:
                undefined(name, frame)
            self.assumptions.append(
                Assumption("import", {"name": name, "statement": IMPORTS[name]})
            )
            value = self._evaluate(IMPORTS[name], name)
        else:
            default = self.outline.uses.guess(name) or ""
            self._fragment |= name in self.outline.earlier
            # A stand-in for a mistyped name would hide the mistake behind invented data.
            wanted = self._fragment and not meant(name, [*frame.names(), *CONSTANTS])
            text = self._values.get(name, default if wanted else "")
            if not text or any(name == earlier.name for earlier in self.stand_ins):
                undefined(name, frame)
            self.stand_ins.append(StandIn(name, text, default, default.isdigit()))
            value = self._evaluate(f"{name} = ({text}\n)", name)
        self.store(name, MODULE)(self.module, value)
        return value

    def expressed(self, node: ast.Expr, value: Any, scope: Scope) -> None:
        shown = scope is MODULE and node in self.outline.echoes
        if isinstance(value, Dataset):
            self._note(value)
            shown &= self.outline.prompts or bool(
                self.outline.cells
            )  # Else it will be read instead.
            if isinstance(node.value, ast.Call) and not shown:
                self.discarded.setdefault(node.lineno, value)
        if shown and value is not None:
            # A cell often ends in a call whose result, such as a list of threads, nobody reads.
            with suppress(*[Unsupported] * bool(self.outline.cells)):
                self.machine.write(show(value, repr) + "\n")

    def named(self, value: Any, name: str) -> None:
        super().named(value, name)
        if isinstance(value, Dataset):
            self._note(value)

    def _note(self, dataset: Dataset) -> None:
        if not self.machine.runtime.tracing:
            self._last = dataset, self.module.line

    def _evaluate(self, statement: str, name: str) -> Any:
        """Run a statement of ours as if it stood on the current line, and give `name`'s value."""
        tree, runtime = ast.parse(statement), self.machine.runtime
        line, tracing = runtime.line, runtime.tracing
        for node in ast.walk(tree):
            node.lineno = node.end_lineno = line  # type: ignore[attr-defined]
        given = {"tf": self.tensorflow, "np": self.load_module("numpy")}
        scope = MODULE.child("function", "", [], [*given, name])
        frame, runtime.tracing = Frame(given, self.module, False), False
        try:
            finish(self.block(tree.body, scope)(frame))
        finally:
            runtime.tracing = tracing
        return frame.values[name]

    def _read(self, dataset: Dataset, line: int) -> None:
        self.module.line = self.machine.runtime.line = line
        self.discarded = {n: other for n, other in self.discarded.items() if other is not dataset}
        name = next((k for k, v in self.module.values.items() if v is dataset), "")
        facts: dict[str, str | int] = {"name": name, "line": line, "count": 0}
        self.assumptions.append(Assumption("read_some", facts))
        elements = iterate(dataset) if self.machine.runtime.eager else _fetched(dataset)
        count = 0
        for count, element in enumerate(islice(elements, MAX_READ), 1):
            self.machine.write(show(element) + "\n")
            facts["count"] = count
        if count < MAX_READ:
            self.assumptions[-1] = Assumption("read", facts)


def _fetched(dataset: Dataset) -> Any:
    iterator = call(EXPORTS["compat.v1.data.make_one_shot_iterator"], dataset)
    element, session = call(attribute(iterator, "get_next")), call(EXPORTS["compat.v1.Session"])
    try:
        while True:
            yield call(session.run, element)
    except OutOfRangeError:
        return


def check_values(values: Mapping[str, str]) -> None:
    for name, text in values.items():
        try:
            paste.parse(f"({text}\n)")
            ast.parse(text.strip(), mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError, Limit):
            raise ValueError(f"the value of {name} must be a Python expression") from None
