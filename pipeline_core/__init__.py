"""Batchscope: a deterministic simulation of TensorFlow's input pipelines."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Run", "run", "shuffle_order"]

if TYPE_CHECKING:
    from pipeline_core.mixing.orders import shuffle_order
    from pipeline_core.result import Run
    from pipeline_core.simulation import run
else:
    _MODULES = {"Run": "result", "run": "simulation", "shuffle_order": "mixing.orders"}

    def __getattr__(name: str) -> object:
        """Import a public name on first use, so that a command loads only what it needs."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
