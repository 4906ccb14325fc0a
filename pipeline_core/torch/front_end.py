"""PyTorch's answers to the interpreter. `interpreter.front_end` documents each method."""

import ast
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.world import World
from pipeline_core.interpreter.exposed import Exposed, Module
from pipeline_core.interpreter.front_end import FrontEnd, Use
from pipeline_core.interpreter.iteration import iterate
from pipeline_core.interpreter.outline import Outline
from pipeline_core.result import Assumption
from pipeline_core.torch.base import CLASS_PATHS, State
from pipeline_core.torch.loader import DataLoader
from pipeline_core.torch.names import TORCH
from pipeline_core.torch.signs import DATA_NAMES, unimported
from pipeline_core.torch.tensor import Tensor

_IMPORTS = {
    "torch": "import torch",
    "pad_sequence": "from torch.nn.utils.rnn import pad_sequence",
    **{
        name: f"from torch.utils.data import {name}" for name in (*DATA_NAMES, "Dataset", "Sampler")
    },
}


class PyTorch(FrontEnd):
    title, package, alias = "PyTorch", "torch", "torch"
    eager_tensor, dataset = Tensor, DataLoader

    def __init__(self, world: World) -> None:
        self.state = State(world)

    def start(self) -> None:
        return None

    def finish(self, stdout: str) -> None:
        return None

    def choose_dialect(self, outline: Outline) -> list[Assumption]:
        return []

    def root_module(self, path: Sequence[str]) -> Module | None:
        return TORCH if path[0] == self.package else None

    def missing_member(self, module: Module, name: str) -> None:
        return None

    def class_behind(self, module: Module) -> None:
        return None

    def can_construct(self, kind: type) -> bool:
        return False  # Each class that programs may call has a guarded constructor.

    def class_path(self, kind: type) -> str | None:
        return CLASS_PATHS.get(kind)

    def class_names(self) -> Iterable[str]:
        """Datasets and samplers are left out, since their errors are the real ones."""
        return "'Tensor'", "'Size'", "'Generator'", "DataLoader", "WorkerInfo", "DType", "_Uncopied"

    def check_use(self, use: Use, value: Exposed) -> None:
        if use == "next" and isinstance(value, DataLoader):
            text = "a DataLoader is not an iterator; use next(iter(loader))"
            raise failure(TypeError, text, phrase="'DataLoader' object is not an iterator")
        if use in ("open_path", "edit_path"):
            raise Unsupported(f"a {type(value).__name__} as a path")

    def converter_for(self, function: ast.FunctionDef | ast.Lambda, outline: Outline) -> None:
        return None

    def is_fragment(self, outline: Outline) -> bool:
        return bool(unimported(outline)) and not any("torch" in line for line in outline.imports)

    def is_earlier_dataset(self, name: str, outline: Outline) -> bool:
        return False

    def usual_imports(self) -> Mapping[str, str]:
        return _IMPORTS

    def stand_in(self, name: str, outline: Outline) -> None:
        """A fragment with other undefined names gets a small run, which has stand-ins for all."""

    def elements(self, dataset: Any) -> Iterable[Any]:
        return iterate(dataset)
