"""Which feature of a visitor's files is the label, and which tells their records apart."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pipeline_core.records.inspection import Feature, Inspection

# Words in a feature's name. The earlier a word comes, the surer it is to mean a label.
_LABEL_WORDS = ("labels?", "targets?", "class(es)?|cls", "categor(y|ies)", "y")
_SIZE_WORDS = "height|width|depth|channels|rows|cols|shape|size|len|length|num|weights?|format"
_SHORT = 64  # Bytes. A longer string is content, such as an image.


class Candidate(NamedTuple):
    """One feature, over all the files."""

    name: str
    dtype: str
    length: int | None  # Its number of values, if every record has it in one dtype and length.
    distinct: int
    unique: float  # Distinct values for each record that was compared.
    content: bool  # Is it a long string?


def _candidates(files: Sequence[Inspection]) -> list[Candidate]:
    by_name = defaultdict[str, list[Feature]](list)
    for feature in (f for file in files for f in file.features if f.dtypes and not f.sequence):
        by_name[feature.name].append(feature)
    found = []
    for name, parts in by_name.items():
        dtype, lengths = parts[0].dtype, {n for part in parts for n in part.lengths or ()}
        regular = len(lengths) == 1 and all(part.dtypes == [dtype] for part in parts)
        always = sum(part.records for part in parts) == sum(file.examined for file in files)
        distinct = len(set().union(*(part.variety.digests for part in parts)))
        unique = distinct / sum(part.variety.records for part in parts)
        content = dtype == "string" and any(part.variety.longest > _SHORT for part in parts)
        length = lengths.pop() if regular and always else None
        found.append(Candidate(name, dtype, length, distinct, unique, content))
    return found


def _has_word(name: str, pattern: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return any(re.fullmatch(pattern, word.lower()) for word in words)


def label_names(files: Sequence[Inspection]) -> list[str]:
    """Every feature that could be the label, the most plausible first."""

    def rank(c: Candidate) -> tuple[object, ...]:
        size = _has_word(c.name, _SIZE_WORDS)
        words = [not _has_word(c.name, pattern) for pattern in _LABEL_WORDS]
        useless = c.content or c.distinct == 1 or c.unique > 0.95
        return size or all(words), useless, size, not c.length, words, c.dtype != "int64"

    ranked = sorted(_candidates(files), key=lambda c: (rank(c), c.distinct, c.name))
    return [candidate.name for candidate in ranked]


def identifying_feature(files: Sequence[Inspection]) -> Candidate | None:
    """Of the short features that every record has, the one that best tells records apart."""
    usable = [
        c
        for c in _candidates(files)
        if c.length and not c.content and (c.distinct > 1 or c.unique == 1)
    ]
    order = ("int64", "string", "float32")
    return min(
        usable, key=lambda c: (c.length != 1, -c.unique, order.index(c.dtype), c.name), default=None
    )
