"""The labels of real records, in the order in which they are stored."""

import io
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pipeline_core.engine import messages
from pipeline_core.mixing.score import MAX_CLASSES, MAX_EXAMPLES
from pipeline_core.progress import Progress, silent
from pipeline_core.records.inspection import shown, values_of
from pipeline_core.records.record_stream import MAX_UPLOAD_INFLATED, RecordStream
from pipeline_core.text import BadInput


class _Value(NamedTuple):
    """As much of a feature as can decide a class."""

    dtype: str = "~"  # The default is for a missing feature, and sorts last.
    first: Any = None
    length: int = 0
    hot: tuple[int, ...] | None = None  # Where the largest values are, if all are from 0 to 1.


@dataclass(frozen=True)
class Labelling:
    labels: bytes  # int32, counted from 0 in the order of `names`.
    names: tuple[str, ...]
    shard_sizes: tuple[int, ...]
    bytes_per_example: int


def _value(feature: Any) -> _Value:
    dtype, values = values_of(feature) if feature else ("", ())
    if not values or values[0] != values[0]:  # NaN equals nothing, so it names no class.
        return _Value()
    if dtype == "string" or len(values) == 1:
        return _Value(dtype, values[0])
    values = list(values)
    if min(values) < 0 or (top := max(values)) > 1:
        return _Value(dtype, values[0])
    hot = tuple(index for index, value in enumerate(values) if value == top > 0)
    return _Value(dtype, values[0], len(values), hot)


def _classes(values: Sequence[_Value]) -> list[tuple[Any, str]]:
    """For each value, its class as a key to sort by, and its name."""
    present = [value for value in values if value.first is not None]
    one_hot = len({v.length for v in present}) == 1 and present[0].hot is not None

    def of(value: _Value) -> tuple[Any, str]:
        if value.first is None:
            return (value.dtype,), "–"
        if one_hot:
            return (value.dtype, value.hot), "+".join(map(str, value.hot or ())) or "[]"
        return (value.dtype, value.first), shown(value.first)

    return list(map(of, values))


def labelling(files: Sequence[bytes], label: str, progress: Progress = silent) -> Labelling:
    """A class is the position in a one-hot `label`, or else its first value. Records without the
    feature form a class of their own.

    Raises BadInput for too few or too many examples or classes.
    """
    numbers: dict[_Value, int] = {}
    labels, sizes, total = array("i"), list[int](), 0
    for data in files:
        stream = RecordStream(
            io.BytesIO(data),
            MAX_UPLOAD_INFLATED,
            lambda share: progress((len(sizes) + share) / len(files)),
        )
        for record in stream:
            message = messages.parse(record)
            feature = message.context.feature.get(label) if message else None
            labels.append(numbers.setdefault(_value(feature), len(numbers)))
            total += len(record)
            if len(numbers) > MAX_CLASSES:
                raise BadInput("uploads.many_classes", {"classes": MAX_CLASSES})
            if len(labels) > MAX_EXAMPLES:
                raise BadInput("uploads.many_examples", {"examples": MAX_EXAMPLES})
        sizes.append(stream.count)
    if len(labels) < 2:
        raise BadInput("uploads.few_examples", {})
    classes = _classes(list(numbers))
    ranks = {found: rank for rank, found in enumerate(sorted(set(classes)))}
    renumbered = [ranks[found] for found in classes]
    return Labelling(
        array("i", map(renumbered.__getitem__, labels)).tobytes(),
        tuple(name for _, name in ranks),
        tuple(sizes),
        max(1, round(total / len(labels))),
    )
