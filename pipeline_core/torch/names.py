"""The tree of PyTorch's names that a program can use. Any other name is refused."""

from typing import Any

from pipeline_core.interpreter.exposed import Module
from pipeline_core.torch import loader as loader  # Importing it exports all the names.
from pipeline_core.torch.base import EXPORTS, export

export("__version__")("2.13.0+cpu")


def _module(prefix: str) -> Module:
    members: dict[str, Any] = {}
    for path in (path.removeprefix(prefix) for path in EXPORTS if path.startswith(prefix)):
        name, is_module, _ = path.partition(".")
        if name not in members and not name.startswith("_C"):
            members[name] = _module(f"{prefix}{name}.") if is_module else EXPORTS[prefix + name]
    return Module(f"torch.{prefix}".removesuffix("."), members)


TORCH = _module("")
