"""All of Python that a program can reach: built-ins, methods and modules, from allow-lists."""

from importlib import import_module
from typing import Any

from pipeline_core.engine.errors import Unsupported

# Importing these two allows the attributes of arrays and of Python's own types.
from pipeline_core.interpreter.library import arrays, methods  # noqa: F401
from pipeline_core.interpreter.library.builtin import BUILTINS

__all__ = ["BUILTINS", "MODULES", "USUAL_IMPORTS", "load_module"]

# The file of this package that describes each module.
MODULES = {
    name: file
    for file, names in {
        "arrays": "numpy",
        "random_numbers": "random",
        "path_objects": "pathlib",
        "data_classes": "dataclasses",
        "standard": "collections copy functools itertools math operator pprint six string struct "
        "textwrap typing warnings",
        "operating_system": "glob os shutil sys tempfile",
        "clock": "time",
        "csv_and_json": "csv json",
        "log": "logging",
        "regex": "re",
    }.items()
    for name in names.split()
}

# The import statement of each name that fragments use without importing it.
USUAL_IMPORTS = {
    **{name: f"import {name}" for name in MODULES},
    "np": "import numpy as np",
    "partial": "from functools import partial",
    **{name: f"from typing import {name}" for name in ("Dict", "List", "Optional", "Tuple")},
    **{
        name: f"from collections import {name}"
        for name in ("Counter", "OrderedDict", "defaultdict", "deque", "namedtuple")
    },
}


def load_module(name: str) -> Any:
    if name not in MODULES:
        raise Unsupported(f"the module {name}")
    return getattr(import_module(f"{__name__}.{MODULES[name]}"), name.upper())
