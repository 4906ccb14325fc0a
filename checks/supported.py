"""Writes docs/supported.md from the allow-lists themselves: `python -m checks.supported`."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from pipeline_core.engine import messages
from pipeline_core.interpreter.attributes import _ALLOWED
from pipeline_core.interpreter.exposed import Module, exposed_classes
from pipeline_core.interpreter.library import BUILTINS, MODULES, load_module
from pipeline_core.tf.io.example import METHODS
from pipeline_core.tf.names import TENSORFLOW, TENSORFLOW_1
from pipeline_core.torch.names import TORCH

PAGE = Path(__file__).parent.parent / "docs" / "supported.md"

_OPENING = """\
# What a program can use

Generated from the code by `python -m checks.supported`.

Any other name, argument or option ends the run with the outcome `unsupported`, and the line. So
do these uses of listed names:

- floats whose last digits depend on TensorFlow's order of work: a sum or mean that rounds, a
  power that is not exact, a chain of constants that a graph may regroup, seeded normal numbers;
- running an image decoder. Its result has a dtype and a shape, so a pipeline with one can be
  built, measured and printed;
- a seeded random operation in `tf.function`, or in a dataset that `get_single_element` reads;
- printing the text of a framework's error, or a symbolic tensor whose node name is not certain;
- changing an array that a generator, `numpy_function` or a queue shares with TensorFlow;
- unusual file patterns and paths, CSV files with lone carriage returns, records of another
  message, and sizes beyond 32 bits;
- a second session while the first still has threads, and feeding other than a placeholder;
- hooks, checkpoints, `shared_name`, devices other than the CPU, and timeouts below 100 ms.

And in PyTorch:

- reading the values of a tensor from `torch.randn`, of a sum of fractions, or of a power. Such a
  tensor keeps its dtype and shape, and `randn` moves the generator on as PyTorch's does;
- a `DistributedSampler` without `num_replicas` and `rank`, since there is no process group;
- a worker's use of a generator, an iterator or a file that was opened before the worker started;
- a batch from a worker that cannot be pickled, a `timeout`, and workers that are not forked.

Only standard output is kept, so `tf.print` and the log show nothing.
"""


def _row(title: str, names: Iterable[str]) -> str:
    return f"| `{title}` | {', '.join(sorted(set(names), key=lambda n: (n.lower(), n)))} |".replace(
        "__", r"\_\_"
    )


def _modules(module: Module, title: str, known: Any = None) -> Iterator[str]:
    """A row for each module, without the names that `known` has too."""
    others = known.members if isinstance(known, Module) else {}
    members = {name: m for name, m in module.members.items() if m is not TENSORFLOW_1}
    if names := [n for n, m in members.items() if not isinstance(m, Module) and n not in others]:
        yield _row(title, names)
    for name, member in sorted(members.items()):
        if isinstance(member, Module):
            yield from _modules(member, f"{title}.{name}", others.get(name))


def _objects(package: str) -> list[str]:
    # Classes that are made while a program runs would make the page depend on what ran before.
    fixed = [
        kind
        for kind in exposed_classes()
        if kind.__name__ in vars(import_module(kind.__module__)) and kind.__name__[0] != "_"
        if _is_torchs(kind) == (package == "torch")
    ]
    rows = {_row(kind.__name__, kind.NAMES) for kind in fixed if vars(kind).get("NAMES")}
    if package == "torch":
        rows |= {_row(kind.__name__, names) for kind, names in _ALLOWED.items() if _is_torchs(kind)}
        return sorted(rows)
    return [*sorted(rows), _row("Example and its parts", [*messages.FIELDS, *METHODS])]


def _is_torchs(kind: type) -> bool:
    return kind.__module__.startswith("pipeline_core.torch")


def _table(heading: str, columns: str, rows: Iterable[str]) -> str:
    return "\n".join([f"## {heading}", "", f"| {columns} |", "|---|---|", *rows, ""])


def page() -> str:
    modules = [row for name in sorted(MODULES) for row in _modules(load_module(name), name)]
    own = {kind: names for kind, names in _ALLOWED.items() if not _is_torchs(kind)}
    methods = sorted(_row(kind.__name__.lstrip("_"), names) for kind, names in own.items())
    older = _modules(TENSORFLOW_1, "v1", TENSORFLOW)
    return "\n".join(
        [
            _OPENING,
            _table("TensorFlow", "Module | Names", _modules(TENSORFLOW, "tf")),
            _table("Added by `tf.compat.v1`", "Module | Names", older),
            _table("TensorFlow's objects", "Object | Attributes", _objects("tf")),
            _table("PyTorch", "Module | Names", _modules(TORCH, "torch")),
            _table("PyTorch's objects", "Object | Attributes", _objects("torch")),
            _table("Python", "Module | Names", [_row("builtins", BUILTINS), *modules]),
            _table("Python's objects", "Type | Attributes", methods),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
