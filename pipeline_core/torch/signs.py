"""Tells from its text alone whether a program is for PyTorch."""

import ast
from functools import lru_cache

from pipeline_core.interpreter.outline import Outline

DATA_NAMES = frozenset(
    "BatchSampler ConcatDataset DataLoader DistributedSampler IterableDataset RandomSampler "  # noqa: SIM905
    "SequentialSampler Subset SubsetRandomSampler TensorDataset WeightedRandomSampler "
    "get_worker_info random_split".split()
)
_PACKAGES = {"torch", "torchvision"}


@lru_cache(maxsize=16)
def uses_pytorch(outline: Outline) -> bool:
    """A program that uses both frameworks is TensorFlow's if that has any part in its data."""
    if not (_imported(outline) & _PACKAGES or unimported(outline)):
        return False
    return not any(
        isinstance(node, ast.Attribute)
        and node.attr in ("data", "train", "compat", "keras")
        and getattr(node.value, "id", "") in ("tf", "tensorflow")
        for node in outline.nodes
    )


def unimported(outline: Outline) -> set[str]:
    """PyTorch's names that the text uses as if an earlier listing had imported them."""
    names = {node.id for node in outline.nodes if isinstance(node, ast.Name)}
    parameters = {node.arg for node in outline.nodes if isinstance(node, ast.arg)}
    return names & (DATA_NAMES | _PACKAGES) - outline.assigned - parameters


def _imported(outline: Outline) -> set[str]:
    return {statement.split()[1].partition(".")[0] for statement in outline.imports}
