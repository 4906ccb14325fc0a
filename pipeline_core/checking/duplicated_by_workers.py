"""An IterableDataset that each of several workers reads from its start to its end."""

import ast
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from pipeline_core.checking import edits
from pipeline_core.checking.program import Program, Suspicion, is_assumed
from pipeline_core.checking.remark import Remark
from pipeline_core.checking.source import Edit, NoFix, Source
from pipeline_core.interpreter.library import BUILTINS
from pipeline_core.reading.classes import base_names, method_of, reachable
from pipeline_core.reading.opaque import Opaque
from pipeline_core.reading.structure import Reading

_KNOWN_BASES = {"IterableDataset", "Dataset", "Generic", "ABC"}
# With these, two copies of a dataset need not give the same examples.
_VARYING = re.compile(
    r"rand|rng|shuffle|sample$|choice|permut|multinomial|^(get|recv|pop)(_nowait)?$", re.I
)
# What is made by these, or has such a name, does not divide itself among workers.
_PLAIN_MAKERS = re.compile(
    r"^(np|pd|pandas|os|glob|csv|json|gzip|itertools|pathlib|torch)\b|open|range"
)
_PLAIN_NAMES = re.compile(r"file|path|line|list|array|name|text|^df$", re.I)
_DIVIDING = """\
def __iter__(self):
    worker = torch.utils.data.get_worker_info()
    start, step = (worker.id, worker.num_workers) if worker else (0, 1)
    return itertools.islice(self._all_examples(), start, None, step)
"""


def suspicions(program: Program) -> Iterator[Suspicion]:
    reading = program.reading
    for loader in program.named("DataLoader"):
        source, workers = loader.inputs[0], loader.arguments["num_workers"]
        is_divided = source.arguments.get("is_divided") or loader.arguments["has_init_fn"]
        if not source.arguments.get("is_iterable") or is_divided or workers < 2:
            continue
        instance = source.arguments["instance"]
        method = method_of(reading.classes, type(instance), "__iter__")
        if not method or not base_names(reading.classes, type(instance)) <= _KNOWN_BASES:
            continue
        code = method.definition.code
        assert isinstance(code, ast.FunctionDef | ast.Lambda)
        is_certain = not is_assumed(workers) and _is_alike_in_each_copy(reading, instance, code)
        key = f"duplicated_by_workers.{'certain' if is_certain else 'possible'}"
        facts = {"name": source.op, "count": int(workers), "method": code.lineno}
        lesson = "dataloader?dataset=iterable&n=6&batch_size=2"
        remark = Remark(
            "duplicated_by_workers", loader.line, key, facts, lesson, program.names(loader)
        )
        yield Suspicion(remark, is_certain, [partial(_divide, program.source, code)])


def _is_alike_in_each_copy(reading: Reading, instance: Any, code: ast.AST) -> bool:
    nodes = list(reachable(reading, code))
    called = (ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call))
    if any(_VARYING.search(word) for name in called for word in name.split(".")):
        return False
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return all(_is_plain(items, instance, own) for node in nodes for items in _iterated(node, code))


def _iterated(node: ast.AST, code: ast.AST) -> Iterator[ast.expr]:
    match node:
        case ast.For(iter=items) | ast.comprehension(iter=items) | ast.YieldFrom(items):
            yield items
        case ast.Call(ast.Name("iter" | "next"), [items, *_]):
            yield items
        case ast.Return(ast.expr() as items) if node in getattr(code, "body", ()):
            yield items


def _is_plain(items: ast.expr, instance: Any, own: set[str]) -> bool:
    """An object from elsewhere, such as a streaming dataset, may ask for the worker by itself."""
    match items:
        case ast.Call(function, args):
            name = ast.unparse(function)
            if _PLAIN_MAKERS.search(name) or name.rpartition(".")[2] in own:
                return all(_is_plain(arg, instance, own) for arg in args if "itertools" in name)
            if isinstance(function, ast.Attribute):
                return _is_plain(function.value, instance, own)
            return name in BUILTINS and all(_is_plain(arg, instance, own) for arg in args)
        case ast.Attribute(ast.Name("self"), name):
            value = getattr(instance, name, Opaque(label=name))
            if not isinstance(value, Opaque):
                return type(value).__module__ == "builtins"
            has_rows = value.shape is not None or value.rows is not None
            return has_rows or bool(
                _PLAIN_MAKERS.search(value.made_by) or _PLAIN_NAMES.search(name)
            )
        case ast.Attribute(owner) | ast.Subscript(owner):
            return _is_plain(owner, instance, own)
    return True


def _divide(source: Source, code: ast.FunctionDef | ast.Lambda) -> list[Edit]:
    """Each worker goes through all the examples, and keeps its own."""
    if (
        not isinstance(code, ast.FunctionDef)
        or code.decorator_list
        or "_all_examples" in source.text
    ):
        raise NoFix
    name = source.text.index("__iter__", source.start(code))
    modules = [
        alias for node in source.tree.body if isinstance(node, ast.Import) for alias in node.names
    ]
    imported = {alias.name.partition(".")[0] for alias in modules if not alias.asname}
    missing = [f"import {module}" for module in ("itertools", "torch") if module not in imported]
    top = next(node for node in source.around(code) if node in source.tree.body)
    first = next((node for node in source.tree.body if _is_plain_import(node)), top)
    assert isinstance(first, ast.stmt)
    return [
        *(edits.insert_lines(source, first, "\n".join(missing)) if missing else ()),
        *edits.insert_lines(source, code, _DIVIDING),
        Edit(name, name + len("__iter__"), "_all_examples"),
    ]


def _is_plain_import(node: ast.stmt) -> bool:
    return (
        isinstance(node, ast.Import | ast.ImportFrom)
        and getattr(node, "module", "") != "__future__"
    )
