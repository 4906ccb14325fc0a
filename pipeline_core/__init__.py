"""Batchscope: a deterministic simulation of TensorFlow's and PyTorch's input pipelines."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["Run", "run", "show", "shuffle_order"]

if TYPE_CHECKING:
    from pipeline_core.mixing.orders import shuffle_order
    from pipeline_core.notebook import show
    from pipeline_core.result import Run
    from pipeline_core.simulation import run
else:
    _MODULES = {
        "Run": "result",
        "run": "simulation",
        "show": "notebook",
        "shuffle_order": "mixing.orders",
    }

    def __getattr__(name: str) -> object:
        """Import a public name on first use, so that a command loads only what it needs."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def load_ipython_extension(shell: Any) -> None:
    """Adds `%%batchscope`. Importing this package in a notebook does so too."""

    def batchscope(line: str, cell: str) -> None:
        """Display the player for the cell's program, as in `%%batchscope lang=zh step=3`."""
        import_module(f"{__name__}.notebook").show_cell(line, cell)

    shell.register_magic_function(batchscope, "cell")


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
