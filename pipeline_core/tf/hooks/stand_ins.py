"""What an undefined name in a fragment most likely stands for, judged by how it is used."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from pipeline_core.interpreter.library import USUAL_IMPORTS
from pipeline_core.interpreter.outline import Outline
from pipeline_core.interpreter.typos import intended_name
from pipeline_core.tf.data.dataset import Dataset

IMPORTS = {
    "tf": "import tensorflow as tf",
    "tensorflow": "import tensorflow",
    **{
        name: f"from tensorflow.data import {name}"
        for name in ("Dataset", "TFRecordDataset", "TextLineDataset", "AUTOTUNE")
    },
}

DATA, LABELS = "np.arange(1, 13)", "np.arange(1, 13) % 3"
DATASET = "tf.data.Dataset.range(1, 13)"
_PAIRS = "tf.data.Dataset.range(1, 13).map(lambda x: (x, x % 3))"
_FILES, _LINES = "['data.tfrecord']", "['data.txt']"
_UNCHANGED = "lambda *x: x if len(x) > 1 else x[0]"

# The stand-in for each positional parameter of these functions.
_BY_FUNCTION: dict[str, tuple[str, ...]] = {
    name: texts
    for names, texts in {
        "shuffle": ("8", "1", "True"),
        "batch padded_batch window": ("4",),
        "repeat prefetch shard": ("2", "0"),
        "take skip": ("3",),
        "range arange": ("12",),
        "map": (_UNCHANGED, "2"),
        "filter": ("lambda *x: True",),
        "from_tensor_slices from_tensors slice_input_producer input_producer len": (DATA,),
        "TFRecordDataset string_input_producer list_files": (_FILES,),
        "TextLineDataset": (_LINES,),
        "from_generator": ("lambda: range(1, 13)",),
        "concatenate iter make_one_shot_iterator make_initializable_iterator": (DATASET,),
        "set_seed set_random_seed seed": ("1",),
    }.items()
    for name in names.split()
}
# The stand-in for a keyword argument, or else for the name itself. The first match counts.
_BY_WORD = {
    r"seed": "1",
    r"^(drop|reshuffle|is_|allow|enqueue_many)|^(shuffle|training)$": "True",
    r"batch.?(size|sz)|^bs$": "4",
    r"min_after|min_queue": "2",
    r"buffer|capacity": "8",
    r"epoch|thread|parallel|shard|repeat|cycle|block": "2",
    r"size$|^(n|num|max)_|^n$|count|len(gth)?$|steps": "4",
    r"file|path": _FILES,
    r"dataset|(^|_)ds($|_|\d)": DATASET,
    r"label|target|(^|_)ys?($|_)": LABELS,
}
_METHODS = (
    "apply as_numpy_iterator batch cache cardinality concatenate element_spec enumerate filter "
    "flat_map interleave make_initializable_iterator make_one_shot_iterator map padded_batch "
    "prefetch reduce repeat shard shuffle skip take unbatch window with_options"
)
DATASET_METHODS = frozenset(_METHODS.split())
_DATASET_MAKERS = {"tf", "Dataset", "TFRecordDataset", "TextLineDataset"}
_ARRAY_ATTRIBUTES = ("astype", "dtype", "reshape", "shape", "size", "tolist")


class NameUses:
    """How a program's text uses its names."""

    def __init__(self, outline: Outline) -> None:
        nodes = outline.nodes
        self._parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        self._names = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
        self._functions = {n.name: n for n in nodes if isinstance(n, ast.FunctionDef)}
        self.builds_dataset = bool(outline.identifiers & _DATASET_MAKERS)
        # The names that stand before a dataset's method, as in `train.shuffle`.
        self.datasets = {
            node.value.id
            for node in nodes
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
            if _is_dataset_method(node)
        } - {*outline.imported_names, *IMPORTS, *USUAL_IMPORTS}

    def stand_in(self, name: str) -> str | None:
        """An expression, or None for a model or the like, which nothing can stand in for."""
        uses = [node for node in self._names if node.id == name]
        clues = [text for node in uses for text in self._clues(node)]
        if clue := next((text for text in clues if text), None):
            if clue == DATASET and any(map(self._gives_pairs, uses)):
                return _PAIRS
            return LABELS if clue == DATA and _by_word(name) == LABELS else clue
        return None if clues else _by_word(name) or DATA

    def _clues(self, node: ast.AST) -> Iterator[str]:
        """The stand-ins that one use suggests. An empty one means that none can fit."""
        parent = self._parents[node]
        match parent:
            case ast.Attribute(attr=name):
                known = DATA if name in _ARRAY_ATTRIBUTES else ""
                yield DATASET if _is_dataset_method(parent) else known
            case ast.Call(func) if func is node:
                method = getattr(node, "id", "")
                if method in DATASET_METHODS and isinstance(self._parents[parent], ast.Attribute):
                    yield f"{DATASET}.{method}"  # Prose often quotes the middle of a chain.
                yield _UNCHANGED if self._in_function(parent) else ""
            case ast.Call(func, args) if node in args:
                yield from _for_argument(func, args.index(node))
            case ast.keyword(str(keyword)):
                if found := _by_word(keyword):
                    yield found
            case ast.Tuple(parts) | ast.List(parts) | ast.Dict(_, parts) if node in parts:
                for text in self._clues(parent):
                    last = len(parts) > 1 and node is parts[-1]
                    if text in (_FILES, _LINES):
                        yield text.strip("[]")
                    elif text in (DATA, DATASET):
                        yield LABELS if last and text == DATA else text
            case ast.BinOp():
                yield from (text for text in self._clues(parent) if text.isdigit())
            case ast.Subscript(value) if value is node:
                yield DATA
            case ast.Slice():
                yield "8"
            case ast.For(iter=items) | ast.comprehension(iter=items) if items is node:
                yield _FILES if _by_word(getattr(node, "id", "")) == _FILES else DATASET

    def _gives_pairs(self, node: ast.AST) -> bool:
        """Follow a chain of methods to the first function or loop that takes its elements."""
        match parent := self._parents[node]:
            case ast.Call(ast.Attribute(attr="map" | "filter"), [given, *_]):
                function = self._functions.get(getattr(given, "id", ""), given)
                takes = getattr(function, "args", None)
                return (
                    isinstance(takes, ast.arguments) and len(takes.args) - len(takes.defaults) == 2
                )
            case ast.Attribute(attr="enumerate"):
                return False
            case ast.Attribute() | ast.Call(ast.Attribute()):
                return self._gives_pairs(parent)
            case ast.For(ast.Tuple([_, _])) | ast.comprehension(ast.Tuple([_, _])):
                return True
        return False

    def _in_function(self, node: ast.AST) -> bool:
        while node in self._parents and not isinstance(node, ast.Lambda | ast.FunctionDef):
            node = self._parents[node]
        return node in self._parents


name_uses = lru_cache(maxsize=16)(NameUses)


def _is_dataset_method(node: ast.Attribute) -> bool:
    """Is it like `x.shuffle`, `x.shufle` or `dataset.scan`?"""
    if _by_word(getattr(node.value, "id", "")) == DATASET:
        return not Dataset.lacks(node.attr) or intended_name(node.attr, Dataset.NAMES) is not None
    # A short name, such as `max`, is near a method by chance, and `x.batches` is no typo.
    mistyped = len(node.attr) > 3 and not node.attr.endswith(("s", "ed"))
    return node.attr in DATASET_METHODS or (
        mistyped and bool(intended_name(node.attr, DATASET_METHODS))
    )


def _for_argument(func: ast.expr, place: int) -> Iterator[str]:
    name, owner = getattr(func, "attr", getattr(func, "id", "")), getattr(func, "value", None)
    if name == "zip" and owner is not None:
        yield DATASET
    elif getattr(owner, "attr", "") == "train" and "batch" in name:
        yield from (DATA, "4", "8", "2")[: 4 if "shuffle" in name else 2][place : place + 1]
    elif name != "range" or owner is not None:
        yield from _BY_FUNCTION.get(name, ())[place : place + 1]
    else:
        yield "2"  # Python's own `range` mostly counts epochs or steps.


def _by_word(name: str) -> str | None:
    return next((text for words, text in _BY_WORD.items() if re.search(words, name.lower())), None)
