"""The labels of real records, in the order in which they are stored."""

import io
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pipeline_core.analysis.inspection import shown, values_of
from pipeline_core.analysis.mixing import MAX_CLASSES, MAX_EXAMPLES
from pipeline_core.analysis.record_stream import MAX_UPLOAD_INFLATED, RecordStream
from pipeline_core.engine import messages
from pipeline_core.progress import Progress, silent

_NONE = ("~", None)  # Sorts after every dtype.


@dataclass(frozen=True)
class Labelling:
    labels: bytes  # int32, counted from 0 in the order of `names`.
    names: tuple[str, ...]
    shard_sizes: tuple[int, ...]
    bytes_per_example: int


def labelling(files: Sequence[bytes], label: str, progress: Progress = silent) -> Labelling:
    """Each record's first value of `label`. Records without one form a class of their own.

    Raises ValueError, with a key of the catalogue, for too few or too many examples or classes.
    """
    numbers: dict[tuple[str, Any], int] = {}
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
            dtype, values = values_of(feature) if feature else ("", ())
            key = (dtype, values[0]) if values and dtype != "float32" else _NONE
            labels.append(numbers.setdefault(key, len(numbers)))
            total += len(record)
            if len(numbers) > MAX_CLASSES:
                raise ValueError("uploads.many_classes")
            if len(labels) > MAX_EXAMPLES:
                raise ValueError("uploads.many_examples")
        sizes.append(stream.count)
    if len(labels) < 2:
        raise ValueError("uploads.few_examples")
    ranks = {numbers[key]: rank for rank, key in enumerate(sorted(numbers))}
    return Labelling(
        array("i", map(ranks.__getitem__, labels)).tobytes(),
        tuple("–" if value is None else shown(value) for _, value in sorted(numbers)),
        tuple(sizes),
        max(1, round(total / len(labels))),
    )
