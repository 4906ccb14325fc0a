"""The tree of TensorFlow names that a program can import. Anything else is refused."""

import importlib
import pkgutil

from pipeline_core import tf
from pipeline_core.engine.errors import OpError
from pipeline_core.tf.base import EXPORTS, Module, export


def _tree() -> Module:
    for found in pkgutil.walk_packages(tf.__path__, f"{tf.__name__}."):
        importlib.import_module(found.name)  # Each file exports its own names.
    root = Module("tensorflow", {})
    for path, member in sorted(EXPORTS.items()):
        *parents, name = path.split(".")
        module = root
        for part in parents:
            module = module.members.setdefault(part, Module(f"{module.name}.{part}", {}))
        module.members[name] = member
    return root


export("errors.OpError")(OpError)
for _error in OpError.__subclasses__():
    export(f"errors.{_error.__name__}")(_error)

TENSORFLOW = _tree()
TENSORFLOW_1: Module = TENSORFLOW.members["compat"].members["v1"]
