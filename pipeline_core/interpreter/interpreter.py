"""Runs a whole program, and compiles its functions, classes and imports."""

import ast
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.attributes import attribute
from pipeline_core.interpreter.calls import call
from pipeline_core.interpreter.classes import make_class
from pipeline_core.interpreter.displays import refusal
from pipeline_core.interpreter.error_statements import ErrorStatements
from pipeline_core.interpreter.exposed import Module
from pipeline_core.interpreter.functions import Definition, Function, Generator, binder, run_to_end
from pipeline_core.interpreter.library import load_module
from pipeline_core.interpreter.scope import (
    Frame,
    Getter,
    Scope,
    bound_names,
    parameters,
    walk_scope,
)
from pipeline_core.interpreter.statements import Action, Block, Pausable, returned

MODULE = Scope("module")


class Interpreter(ErrorStatements):
    def on_expression(self, node: ast.Expr, value: Any, scope: Scope) -> None:
        """Receives the value of each statement that is only an expression."""

    def run(self) -> None:
        tree = self.outline.tree
        self.module.values["__doc__"] = ast.get_docstring(tree, clean=False)
        run_to_end(self.block(tree.body, MODULE)(self.module))
        if self.execution.pending_cleanups:
            self.module.line = self.execution.pending_cleanups[0]
            raise Unsupported("leaving a generator unfinished inside `try` or `with`")

    def load_module(self, name: str, *wanted: str) -> Any:
        """`wanted` is the member that a `from` import takes from the module."""
        root, *path = name.split(".")
        module = self.execution.front_end.root_module([root, *path, *wanted]) or load_module(root)
        for part in path:
            module = attribute(module, part)
            if not isinstance(module, Module):
                raise Unsupported(f"the module {name}")
        return module

    def statement(self, node: ast.stmt, scope: Scope) -> Action:
        match node:
            case ast.Expr() if not isinstance(node.value, ast.Yield | ast.YieldFrom):
                value = self.value(node.value, scope)
                return lambda frame: self.on_expression(node, value(frame), scope)
            case ast.FunctionDef():
                return self._decorated(node, self.function(node, scope), scope)
            case ast.ClassDef(keywords=[]):
                return self._decorated(node, self._class(node, scope), scope)
            case ast.ImportFrom("__future__"):
                return lambda frame: None
            case ast.Import() | ast.ImportFrom(level=0):
                return self._import(node, scope)
        return super().statement(node, scope)

    def function(self, node: ast.FunctionDef | ast.Lambda, scope: Scope) -> Getter:
        args = node.args
        name = node.name if isinstance(node, ast.FunctionDef) else "<lambda>"
        body: list[Any] = node.body if isinstance(node.body, list) else [node.body]
        pauses = any(isinstance(n, ast.Yield | ast.YieldFrom) for n in walk_scope(body))
        inner = scope.child("function", name, body, parameters(args))
        if isinstance(node, ast.Lambda):
            body, doc = [ast.copy_location(ast.Return(node.body), node)], None
        else:
            doc = ast.get_docstring(node, clean=False)
        block = self.block(body, inner)

        def start(frame: Frame) -> Any:
            return Generator(_generate(block, frame)) if pauses else returned(block, frame)

        converter = self.execution.front_end.converter_for(node, self.outline)
        # A generator is never converted.
        definition = Definition(name, start, doc, None if pauses else converter, node)
        defaults = self.value_list(args.defaults, scope)
        keywords = {
            arg.arg: self.value(default, scope)
            for arg, default in zip(args.kwonlyargs, args.kw_defaults, strict=True)
            if default
        }

        hints = self.value_list(self._annotation_names(node), scope)

        def define(frame: Frame) -> Function:
            hints(frame)
            self.execution.spend(10 + len(inner.locals))
            bind = binder(inner.name, args)
            bind.__defaults__ = tuple(defaults(frame))
            bind.__kwdefaults__ = {key: value(frame) for key, value in keywords.items()}
            return Function(definition, bind, frame)

        return define

    def _annotation_names(self, node: ast.FunctionDef | ast.Lambda) -> list[ast.expr]:
        """An annotation changes nothing, but the names in it must exist."""
        hints = [arg.annotation for arg in ast.walk(node.args) if isinstance(arg, ast.arg)]
        hints = [*hints, getattr(node, "returns", None)] if self.outline.runs_annotations else []
        return [n for hint in hints if hint for n in ast.walk(hint) if isinstance(n, ast.Name)]

    def _class(self, node: ast.ClassDef, scope: Scope) -> Getter:
        inner = scope.child("class", node.name, node.body, [])
        bases, body = self.value_list(node.bases, scope), self.block(node.body, inner)
        targets = [part.target for part in node.body if isinstance(part, ast.AnnAssign)]
        annotated = tuple(dict.fromkeys(t.id for t in targets if isinstance(t, ast.Name)))

        def define(frame: Frame) -> type:
            given = bases(frame)
            namespace = Frame({"__doc__": ast.get_docstring(node, clean=False)}, frame)
            run_to_end(body(namespace))
            made = make_class(inner.name, given, namespace.values, annotated)
            namespace.values["__class__"] = made
            return made

        return define

    def _decorated(
        self, node: ast.FunctionDef | ast.ClassDef, make: Getter, scope: Scope
    ) -> Action:
        decorators, store = (
            self.value_list(node.decorator_list, scope),
            self.store(node.name, scope),
        )

        def define(frame: Frame) -> None:
            wrappers, value = decorators(frame), make(frame)
            for wrapper in reversed(wrappers):
                value = call(wrapper, value)
            store(frame, value)

        return define

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> Action:
        if node.names[0].name == "*":
            return refusal("import *; name what to import")
        stores = [self.store(name, scope) for alias in node.names for name in bound_names([alias])]

        def load(frame: Frame) -> None:
            for alias, store in zip(node.names, stores, strict=True):
                if isinstance(node, ast.ImportFrom):
                    module = self.load_module(node.module or "", alias.name)
                    store(frame, attribute(module, alias.name))
                else:
                    module, root = self.load_module(alias.name), alias.name.partition(".")[0]
                    store(frame, module if alias.asname else self.load_module(root))

        return load


def _generate(block: Block, frame: Frame) -> Pausable:
    frame.converter = None  # Not even inside a converted function is a generator converted.
    jump = yield from block(frame)
    return jump and jump[0]
