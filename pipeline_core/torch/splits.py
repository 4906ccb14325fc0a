"""The lengths of the parts that `random_split` makes."""

from math import floor, isclose
from typing import Any

from pipeline_core.engine.errors import failure


def split_sizes(total: int, lengths: list[Any]) -> list[int]:
    """Fractions are rounded down, and what is left goes to the parts in turn."""
    if not (isclose(sum(lengths), 1) and sum(lengths) <= 1):
        return lengths
    if not all(0 <= share <= 1 for share in lengths):
        raise failure(ValueError, "a fraction must be from 0 to 1", phrase="not between 0 and 1")
    found = [floor(total * share) for share in lengths]
    for turn in range(total - sum(found)):
        found[turn % len(found)] += 1
    return found
