"""The tree of TensorFlow names that a program can import. Anything else is refused."""

import importlib
import pkgutil
from functools import wraps
from types import FunctionType
from typing import Any

from pipeline_core import tf
from pipeline_core.engine.errors import OpError
from pipeline_core.tf.base import EXPORTS, Module, export
from pipeline_core.tf.runtime import current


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


def _tree() -> Module:
    for found in pkgutil.walk_packages(tf.__path__, f"{tf.__name__}."):
        importlib.import_module(found.name)  # Each file exports its own names.
    root = Module("tensorflow", {})
    for path, member in sorted(EXPORTS.items()):
        *parents, name = path.split(".")
        module = root
        for part in parents:
            module = module.members.setdefault(part, Module(f"{module.name}.{part}", {}))
        module.members[name] = _checking_name(member) if type(member) is FunctionType else member
    return root


export("errors.OpError")(OpError)
for _error in OpError.__subclasses__():
    export(f"errors.{_error.__name__}")(_error)

TENSORFLOW = _tree()
TENSORFLOW_1: Module = TENSORFLOW.members["compat"].members["v1"]
