"""The tree of TensorFlow's names that a program can use. Any other name is refused.

Each file of this package declares its own names with `export`. A look-up imports one file after
another, the likeliest first, until the name appears, so a short program loads only a few.
"""

from collections.abc import Iterator, Mapping
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from threading import RLock
from types import FunctionType
from typing import Any

from pipeline_core.engine.errors import OpError
from pipeline_core.interpreter.exposed import Module
from pipeline_core.tf.base import EXPORTS, export
from pipeline_core.tf.runtime import current

# Where to look first, by the first word of a name. A wrong guess only costs time.
_LIKELY_FILES = {"data": "data.sources", "io": "io.", "train": "queues.", "Session": "session"}
_LOADING = RLock()  # No other thread may use a name while its file is only half imported.


@cache
def _unloaded_files() -> list[str]:
    folder = Path(__file__).parent
    # The live site has .pyc files in place of the sources.
    files = (file for file in folder.rglob("[!_]*.py*") if file.parent.name != "__pycache__")
    paths = {file.relative_to(folder).with_suffix("") for file in files}
    return sorted(".".join(path.parts) for path in paths if path.parts[0] != "hooks")


def _load_file(likely: str = "") -> bool:
    """Import one more file, if any is left, and prefer one whose name begins with `likely`."""
    if not (files := _unloaded_files()):
        return False
    file = next((file for file in files if file.startswith(likely)), files[0])
    import_module(f"{__package__}.{file}")
    files.remove(file)
    return True


def all_exports() -> dict[str, Any]:
    """Every function, class and value, by its dotted path below `tf`."""
    with _LOADING:
        while _load_file():
            pass
    return EXPORTS


class _Members(Mapping[str, Any]):
    """The members of one module, such as those of `tf.data` for the prefix "data."."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._found: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._found:
            with _LOADING:
                self._found.setdefault(name, _find(self._prefix + name))
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        paths = (path for path in all_exports() if path.startswith(self._prefix))
        return iter(sorted({path.removeprefix(self._prefix).partition(".")[0] for path in paths}))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _find(path: str) -> Any:
    likely = _LIKELY_FILES.get(path.removeprefix("compat.v1.").partition(".")[0], "tensors.")
    while path not in EXPORTS:
        if any(other.startswith(f"{path}.") for other in list(EXPORTS)):
            return _module(f"{path}.")
        if not _load_file(likely):
            raise KeyError(path)
    member = EXPORTS[path]
    return _checking_name(member) if type(member) is FunctionType else member


def _module(prefix: str) -> Module:
    return Module(f"tensorflow.{prefix}".removesuffix("."), _Members(prefix))


def _checking_name(function: FunctionType) -> Any:
    """Many operations have no use for `name`, yet a graph rejects a bad one."""
    code = function.__code__
    if "name" not in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]:
        return function
    place = code.co_varnames.index("name")

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        current().check_name(
            args[place] if place < min(len(args), code.co_argcount) else kwargs.get("name")
        )
        return function(*args, **kwargs)

    return call


export("__version__ version.VERSION", v1="VERSION")("2.22.0")
export("errors.OpError")(OpError)
for _error in OpError.__subclasses__():
    export(f"errors.{_error.__name__}")(_error)

TENSORFLOW = _module("")
TENSORFLOW_1: Module = TENSORFLOW.members["compat"].members["v1"]
