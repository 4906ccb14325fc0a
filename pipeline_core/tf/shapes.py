"""Static shapes: what is known about a tensor before anything runs."""

from collections.abc import Iterator
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.values import Shape, fits
from pipeline_core.tf.base import Exposed, failure, integer
from pipeline_core.tf.runtime import current


class TensorShape(Exposed):
    NAMES = ("as_list", "ndims", "rank")

    def __init__(self, shape: Shape | None) -> None:
        self.shape = shape
        self.ndims = self.rank = None if shape is None else len(shape)

    def as_list(self) -> list[int | None]:
        if self.shape is None:
            raise failure(ValueError, "the shape is unknown")
        return list(self.shape)

    def __len__(self) -> int:
        return len(self.as_list())

    def __iter__(self) -> Iterator[int | None]:
        if current().v1:
            raise Unsupported("TensorFlow 1's Dimension objects; use shape.as_list()")
        return iter(self.as_list())

    def __getitem__(self, index: int) -> int | None:
        return list(self)[integer("an index of a shape", index)]

    def __eq__(self, other: object) -> bool:
        raise Unsupported("comparing shapes; use shape.as_list()")

    def __str__(self) -> str:
        if self.shape is None:
            return "<unknown>"
        return str(self.shape).replace("None", "?" if current().v1 else "None")

    def __repr__(self) -> str:
        return f"TensorShape({None if self.shape is None else list(self)})"


def as_shape(value: Any) -> Shape | None:
    if isinstance(value, TensorShape):
        return value.shape
    if value is None:
        return None
    sizes = value if isinstance(value, list | tuple) else [value]
    shape = tuple(None if size is None else integer("a dimension", size) for size in sizes)
    if any(size is not None and size < 0 for size in shape):
        raise failure(ValueError, "a dimension cannot be negative")
    return shape


def merge(a: Shape | None, b: Shape | None) -> Shape | None:
    if a is None or b is None:
        return b if a is None else a
    if not fits(a, b):
        raise failure(ValueError, f"shapes {a} and {b} are incompatible", "wrong_shape")
    return tuple(y if x is None else x for x, y in zip(a, b, strict=True))


def one_slice(shape: Shape | None) -> Shape | None:
    """The shape of one example, once axis 0 has been cut."""
    if shape == ():
        raise failure(ValueError, "Shape () must have rank at least 1", "scalar_cannot_be_cut")
    return shape and shape[1:]
