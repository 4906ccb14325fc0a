"""What AutoGraph makes of Python's conditions in a function that TensorFlow traces."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from pipeline_core.engine.errors import Failure, Unsupported
from pipeline_core.interpreter.faults import real
from pipeline_core.interpreter.machine import machine
from pipeline_core.interpreter.scope import Frame, bound, parameters, walk
from pipeline_core.tf.base import Exposed, failure
from pipeline_core.tf.tensors import control
from pipeline_core.tf.tensors.tensor import Tensor

_ABSENT = object()
_KEPT = (AssertionError, AttributeError, NameError, NotImplementedError, RuntimeError, KeyError)
_KEPT += (StopIteration, TypeError, UnboundLocalError, ValueError, Exception)  # type: ignore[assignment]


class StagingError(Failure):
    """What AutoGraph raises in place of an error that it does not know how to rebuild."""


def reworded(error: Exception) -> Exception:
    """AutoGraph puts source paths in the text of an error, and may change its class."""
    if isinstance(error, Failure):
        return error
    text = ", ".join(arg for arg in error.args if isinstance(arg, str))
    phrase, text = text, ". ".join([text, *getattr(error, "__notes__", ())])
    if type(error) in _KEPT:
        return failure(type(error), text, phrase=phrase)
    if type(error).__module__ == "__main__":
        raise Unsupported("raising an error of the program's own class while TensorFlow traces")
    return StagingError(f"{type(error).__name__}: {text}")


def findable(node: ast.Lambda, lambdas: Sequence[ast.Lambda]) -> bool:
    """AutoGraph looks a lambda up by its line and its parameters' names, and needs one match."""
    machine().spend(len(lambdas) // 8)
    near = [other for other in lambdas if other.lineno <= node.lineno <= (other.end_lineno or 0)]
    return [parameters(other.args) for other in near].count(parameters(node.args)) == 1


def staged(value: Any, frame: Frame) -> bool:
    """Does a condition on this value go into the graph?"""
    return frame.converted and isinstance(value, Tensor) and machine().runtime.tracing


def truth(value: Any, frame: Frame) -> bool:
    """A condition that only Python can decide."""
    if value is True or value is False:
        return value
    if staged(value, frame):
        raise Unsupported("a loop or an assertion that depends on a symbolic tensor")
    return bool(real(bool, value))


def check_loop(items: Any, frame: Frame) -> None:
    if frame.converted and isinstance(items, Exposed) and type(items).__name__ != "TensorShape":
        raise Unsupported("a loop over a tensor or a dataset in a function that TensorFlow traces")


def always_returns(body: Sequence[ast.stmt]) -> bool:
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return always_returns(last.body) and always_returns(last.orelse)
    return isinstance(last, ast.Return)


def branches(node: ast.If, rest: Sequence[ast.stmt]) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """Where one branch returns, the statements after the `if` belong to the other."""
    if not any(isinstance(n, ast.Return) for n in walk([node])):
        return node.body, node.orelse
    yes, no = (b if always_returns(b) else [*b, *rest] for b in (node.body, node.orelse))
    shared = not (always_returns(node.body) or always_returns(node.orelse))
    if shared or not (always_returns(yes) and always_returns(no)):
        raise Unsupported("an `if` on a tensor that returns on only some of its paths")
    return yes, no


def fork(
    test: Tensor,
    frame: Frame,
    statements: Sequence[ast.stmt],
    sides: Sequence[Callable[[], Any]],
    local: frozenset[str],
) -> Any:
    """Trace both sides of an `if`. Merges what they return, or else what they assign."""
    if test.dtype.name != "bool" or test.static:
        raise failure(ValueError, "the condition of an if statement must be one boolean")
    places = _places(statements, frame, local)
    before = machine().runtime.built
    start, ends, results = [store.get(key, _ABSENT) for store, key in places], [], []
    for side in sides:
        results.append(side())
        ends.append([store.get(key, _ABSENT) for store, key in places])
        for (store, key), value in zip(places, start, strict=True):
            _put(store, key, value)
    control.check_effects(before)
    if always_returns(statements):
        return control.merge(test, before, (results[0], results[1]))
    for (store, key), yes, no in zip(places, *ends, strict=True):
        machine().spend(40)
        try:
            if yes is _ABSENT or no is _ABSENT:
                raise failure(ValueError, f"{key} must get a value in both branches")
            store[key] = control.merge(test, before, (yes, no))
        except (Failure, Unsupported) as error:
            if store is not frame.values:
                raise Unsupported(f"the entry {key!r} as these branches leave it") from error
            # AutoGraph minds only the variables that are read afterwards.
            store.pop(key, None)
            frame.undecided = {**(frame.undecided or {}), key: error}
    return None


def _put(store: dict[Any, Any], key: Any, value: Any) -> None:
    if value is _ABSENT:
        store.pop(key, None)
    else:
        store[key] = value


def _places(
    statements: Sequence[ast.stmt], frame: Frame, local: frozenset[str]
) -> list[tuple[dict[Any, Any], Any]]:
    """The variables, and entries such as `row["label"]`, that the statements assign."""
    nodes = list(walk(statements))
    machine().spend(len(nodes))
    names, entries = dict.fromkeys(bound(nodes)), {}
    for node in nodes:
        match node:
            case ast.Subscript(ast.Name(name), ast.Constant(key), ast.Store()) if (
                name not in names and isinstance(frame.values.get(name), dict)
            ):
                entries[name, key] = frame.values[name], key
            case ast.Expr(ast.Call(ast.Name("print")) | ast.Constant()):
                pass
            case (
                ast.Subscript(ctx=ast.Store() | ast.Del())
                | ast.Attribute(ctx=ast.Store())
                | ast.Expr()
                | ast.Break()
                | ast.Continue()
            ):
                raise Unsupported("a branch on a tensor that does more than assign and return")
    if not local.issuperset(names):
        raise Unsupported("a branch on a tensor that assigns to an outer variable")
    return [*((frame.values, name) for name in names), *entries.values()]
