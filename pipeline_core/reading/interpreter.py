"""Reads a whole program: its imports, its undefined names, and the functions that nobody calls."""

import ast
from typing import Any

from pipeline_core.interpreter.attributes import attribute
from pipeline_core.interpreter.execution import Execution
from pipeline_core.interpreter.functions import Function, run_to_end
from pipeline_core.interpreter.interpreter import MODULE
from pipeline_core.interpreter.library import BUILTINS, USUAL_IMPORTS, load_module
from pipeline_core.interpreter.outline import Outline
from pipeline_core.interpreter.scope import Frame, Getter, Scope, bound_names
from pipeline_core.interpreter.statements import Action
from pipeline_core.interpreter.typos import CONSTANTS, intended_name
from pipeline_core.reading.expressions import GAPS
from pipeline_core.reading.library import LIBRARIES
from pipeline_core.reading.opaque import Opaque
from pipeline_core.reading.state import State, Stop
from pipeline_core.reading.statements import LenientStatements
from pipeline_core.reading.structure import Mistake

# These modules are run as they are. All others are opaque, since they would compute with missing
# data or look for missing files.
_REAL_MODULES = "collections copy dataclasses functools itertools math operator re six string"
_PYTHON_2 = {"xrange": "range", "unicode": "str", "long": "int"}


class LenientInterpreter(LenientStatements):
    def __init__(self, execution: Execution, state: State, outline: Outline) -> None:
        super().__init__(execution)
        self.state, self.outline = state, outline
        self.functions: list[Function] = []  # In the order of their definitions.
        self.called: set[ast.AST] = set()
        self._imports_all = False
        self._parameters = {node.arg for node in outline.nodes if isinstance(node, ast.arg)}
        state.call_any = self.call

    def run(self) -> None:
        run_to_end(self.block(self.outline.tree.body, MODULE)(self.module))

    def function(self, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> Getter:
        make = super().function(node, scope)

        def define(frame: Frame) -> Function:
            made: Function = make(frame)
            body = made.definition.body

            def start(frame: Frame) -> Any:
                self.called.add(node)
                return body(frame)

            made.definition = made.definition._replace(body=start)
            self.functions.append(made)
            return made

        return define

    def on_expression(self, node: ast.Expr, value: Any, scope: Scope) -> None:
        stage = value.stage if isinstance(value, Opaque) else None
        if not stage or stage.node is not node.value or not stage.inputs or stage.is_queue:
            return
        if self.state.reading.is_pytorch:  # A subclass's `super().__init__()` loses no loader.
            return
        # A cell shows its last value, and the last line of a silent fragment is what it is about.
        pasted, is_last = self.outline.pasted, node in self.outline.cell_ends
        is_shown = pasted.prompts or (is_last and (pasted.cells or not self.outline.prints))
        if not (is_shown or node.lineno in pasted.returns):
            self.state.reading.discarded.append((node, stage))

    # Names

    def undefined(self, node: ast.Name, frame: Frame) -> Any:
        name = node.id
        if name in _PYTHON_2:
            return BUILTINS[_PYTHON_2[name]]
        value = self._supplied(name)
        if value is None:
            self._check_typo(node, frame)
            value = Opaque(name, name, has_variable=True, in_library=name in LIBRARIES)
        self.module.values[name] = value
        return value

    def _supplied(self, name: str) -> Any:
        """The user's value for a name, or what fragments usually mean by it."""
        text = self.state.stand_ins.values.get(name)
        # A plain number or flag is taken up later, where it is listed with its line.
        if text and not isinstance(tree := ast.parse(text.strip(), mode="eval").body, ast.Constant):
            self.state.assume("expression", setting=name, value=text)
            self.module.values[name] = Opaque(name, name)  # The expression may mention the name.
            for part in ast.walk(tree):
                part.lineno = part.end_lineno = self.state.line  # type: ignore[attr-defined]
            return self.value(tree, MODULE)(self.module)
        match USUAL_IMPORTS.get(name, "").split():
            case ["import", module] if module in _REAL_MODULES.split():
                return self.load_module(module)
            case ["from", module, "import", _]:
                return self._member(self.load_module(module), name)
        return None

    def _check_typo(self, node: ast.Name, frame: Frame) -> None:
        """A stand-in for a mistyped name would hide the mistake behind invented data."""
        name, outline = node.id, self.outline
        if self._imports_all or name in outline.assigned or name in LIBRARIES:
            return
        defined = [other for other in frame.names() if other in outline.assigned | self._parameters]
        other = intended_name(name, [*defined, *CONSTANTS])
        if not other or name == other.title():  # `Image` beside `image` is a class or a module.
            return
        # In an excerpt with other gaps, `label` beside `labels` is one more variable, and so is a
        # name that is spelled the same way twice.
        missing = [
            n.id for n in outline.nodes if isinstance(n, ast.Name) and self._is_missing(n.id)
        ]
        is_variant = other.lower().rstrip("s") == name.lower().rstrip("s")
        if set(missing) == {name} or not (is_variant or missing.count(name) > 1):
            message = f"name '{name}' is not defined. Did you mean: '{other}'?"
            raise Stop(Mistake("NameError", node.lineno, message))

    def _is_missing(self, name: str) -> bool:
        known = self.outline.assigned, self._parameters, LIBRARIES, BUILTINS, USUAL_IMPORTS
        return not any(name in names for names in known)

    # Imports

    def load_module(self, name: str, *wanted: str) -> Any:
        root, *path = name.split(".")
        if root in _REAL_MODULES.split():
            module = load_module(root)
            for part in path:
                module = self._member(module, part)
            return module
        return Opaque(name, has_variable=True, in_library=root in LIBRARIES)

    def _member(self, module: Any, name: str) -> Any:
        if isinstance(module, Opaque):
            path = f"{module.path}.{name}".lstrip(".")
            if name == "AUTOTUNE":
                return self.attribute(module, name)
            return Opaque(path, name, has_variable=True, in_library=module.in_library)
        try:
            return attribute(module, name)
        except GAPS:
            return Opaque(name, name)

    def statement(self, node: ast.stmt, scope: Scope) -> Action:
        is_relative = isinstance(node, ast.ImportFrom) and node.level
        return self._import(node, scope) if is_relative else super().statement(node, scope)  # type: ignore[arg-type]

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> Action:
        if node.names[0].name == "*":
            self._imports_all = True
            return lambda frame: None
        stores = [self.store(name, scope) for alias in node.names for name in bound_names([alias])]

        def load(frame: Frame) -> None:
            for alias, store in zip(node.names, stores, strict=True):
                if isinstance(node, ast.ImportFrom):
                    store(frame, self._member(self.load_module(node.module or ""), alias.name))
                else:
                    root = alias.name.partition(".")[0]
                    store(frame, self.load_module(alias.name if alias.asname else root))

        return load
