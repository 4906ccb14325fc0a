"""Tells from its text alone whether a piece of code has to do with input pipelines."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from pipeline_core.reading.state import state

# These names belong to input pipelines and to nothing else.
_BUILDING = re.compile(
    r"from_tensor_slices|from_tensors|from_generator|list_files|Dataset|\w*(Record|Line|Csv)Dataset"
    r"|\w+_dataset_from_\w+|make_\w+_dataset|\w+_input_fn_dataset|(numpy|pandas)_input_fn|tfds"
    r"|batch|padded_batch|prefetch|interleave|flat_map|map_and_batch|shuffle_and_repeat"
    r"|\w*input_producer|\w*(shuffle_batch|batch_join)\w*|(Padding)?FIFOQueue|RandomShuffleQueue"
    r"|(TFRecord|TextLine|WholeFile|FixedLengthRecord)Reader|sample_from_datasets"
    r"|bucket_by_sequence_length"
)
_LOADING = re.compile(r"DataLoader|\w*(Random|Distributed|Sequential)Sampler")
_TRANSFORMING = re.compile(r"shuffle|repeat|cache|shard|take|skip|map|filter|window|apply|fit")


def _called_names(node: ast.AST) -> Iterator[str]:
    for call in ast.walk(node):
        if isinstance(call, ast.Call):
            part = call.func
            while isinstance(part, ast.Attribute):
                yield part.attr
                part = part.value
            if isinstance(part, ast.Name) and part.id != "batch":
                yield part.id


@lru_cache(maxsize=4096)
def called_names(node: ast.AST) -> frozenset[str]:
    """Each word in the dotted name of each function that the code calls."""
    return frozenset(_called_names(node))


def builds_pipeline(node: ast.AST) -> bool:
    names = _LOADING if state().reading.is_pytorch else _BUILDING
    return any(map(names.fullmatch, called_names(node)))


def concerns_pipelines(node: ast.AST) -> bool:
    if state().reading.is_pytorch:
        return builds_pipeline(node) or "set_epoch" in called_names(node)
    return builds_pipeline(node) or any(map(_TRANSFORMING.fullmatch, called_names(node)))
