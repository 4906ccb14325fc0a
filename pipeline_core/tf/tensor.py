"""Tensors: symbolic ones in a graph, and eager ones that hold a value."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from pipeline_core.engine.errors import InvalidArgumentError, Unsupported
from pipeline_core.engine.graph import Node, Output, Pure
from pipeline_core.engine.values import Array, Shape, row
from pipeline_core.tf.base import Exposed, failure, integer
from pipeline_core.tf.dtypes import DType, as_dtype, to_array
from pipeline_core.tf.runtime import current, executing_eagerly
from pipeline_core.tf.shapes import TensorShape

Spec = tuple[DType, Shape | None]


def _arithmetic(function: Callable[..., Array], reflected: bool = False) -> Callable[..., Tensor]:
    def method(self: Tensor, other: Any) -> Tensor:
        operand = other if isinstance(other, Tensor) else convert(other, self.dtype)
        if operand.dtype is not self.dtype:
            if executing_eagerly():
                raise InvalidArgumentError("both operands need the same dtype")
            raise failure(TypeError, "both operands need the same dtype")
        if self.dtype.numpy.kind not in "if" or () not in (self.static, operand.static):
            raise Unsupported("arithmetic other than that of numbers with a scalar")
        shape = self.static if operand.static == () else operand.static
        dtype = as_dtype(function(*np.ones((2, 1), self.dtype.numpy)).dtype)
        operands = [operand, self] if reflected else [self, operand]
        return apply(function, operands, (dtype, shape))

    return method


def _dividing(function: np.ufunc) -> Callable[[Array, Array], Array]:
    def divide(a: Array, b: Array) -> Array:
        if a.dtype.kind != "i":
            raise Unsupported("// and % on floats")
        if not b.all():
            raise InvalidArgumentError("integer division by zero")
        return np.asarray(function(a, b))

    return divide


class Tensor(Exposed):
    NAMES: ClassVar[tuple[str, ...]] = ("dtype", "shape", "get_shape")
    __array_priority__ = 100  # So that `array + tensor` is a tensor.

    def __init__(self, output: Output, spec: Spec, constant: Array | None = None) -> None:
        self._output = output
        self.dtype, self.static = spec
        self.constant = constant

    @property
    def output(self) -> Output:
        return self._output

    @property
    def spec(self) -> Spec:
        return self.dtype, self.static

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self.static)

    def get_shape(self) -> TensorShape:
        return self.shape

    __add__, __radd__ = _arithmetic(np.add), _arithmetic(np.add, True)
    __sub__, __rsub__ = _arithmetic(np.subtract), _arithmetic(np.subtract, True)
    __mul__, __rmul__ = _arithmetic(np.multiply), _arithmetic(np.multiply, True)
    __floordiv__ = _arithmetic(_dividing(np.floor_divide))
    __mod__ = _arithmetic(_dividing(np.mod))
    __hash__ = Exposed.__hash__

    def __eq__(self, other: object) -> bool:
        raise Unsupported("comparing tensors")

    def __bool__(self) -> bool:
        raise Unsupported("a condition on a symbolic tensor")

    def __iter__(self) -> Iterator[Tensor]:
        raise Unsupported("iterating over a symbolic tensor")

    def __getitem__(self, key: Any) -> Tensor:
        if not self.static:
            raise Unsupported("indexing a tensor that has no known axis")
        size, rest = self.static[0], self.static[1:]
        if isinstance(key, slice):
            length = None if size is None else len(range(size)[key])
            return apply(lambda array: array[key], [self], (self.dtype, (length, *rest)))
        index = integer("an index", key)
        if size is not None and not -size <= index < size and not executing_eagerly():
            raise failure(ValueError, f"index {index} is out of bounds")
        return apply(lambda array: checked_row(array, index), [self], (self.dtype, rest))


class EagerTensor(Tensor):
    NAMES = (*Tensor.NAMES, "numpy")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, array: Array) -> None:
        self.array = self.constant = array
        self.dtype, self.static = as_dtype(array.dtype), array.shape

    @property
    def output(self) -> Output:
        return _constant(self.array).output

    def numpy(self) -> Any:
        return to_numpy(self.array)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return np.array(self.array, dtype)

    def __bool__(self) -> bool:
        return bool(self.array)

    def __index__(self) -> int:
        return integer("an index", self.numpy())

    def __int__(self) -> int:
        return int(self.numpy())

    def __float__(self) -> float:
        return float(self.numpy())

    def __len__(self) -> int:
        if not self.array.ndim:
            raise failure(TypeError, "a scalar tensor has no length")
        return len(self.array)

    def __iter__(self) -> Iterator[Tensor]:
        return iter([EagerTensor(row(self.array, index)) for index in range(len(self))])

    def __format__(self, spec: str) -> str:
        return format(self.numpy(), spec)

    def __str__(self) -> str:
        value = _on_own_line(str(self.numpy()))
        return f"tf.Tensor({value}, shape={self.static}, dtype={self.dtype.name})"

    def __repr__(self) -> str:
        value = _on_own_line(repr(self.array if self.array.ndim else self.array.item()))
        return f"<tf.Tensor: shape={self.static}, dtype={self.dtype.name}, numpy={value}>"


class Operation(Exposed):
    """A node that is run for its effect."""

    def __init__(self, node: Node) -> None:
        self.node = node


def _on_own_line(text: str) -> str:
    return "\n" + text if "\n" in text else text


def checked_row(array: Array, index: int) -> Array:
    if not -len(array) <= index < len(array):
        raise InvalidArgumentError(f"index {index} is not in [0, {len(array)})")
    return row(array, index)


def to_numpy(array: Array) -> Any:
    return array.copy() if array.ndim else array[()]


def _constant(array: Array) -> Tensor:
    node = Pure(current().site(), (), lambda: [array])
    return Tensor(Output(node), (as_dtype(array.dtype), array.shape), array)


def convert(value: Any, dtype: DType | None = None) -> Tensor:
    if not isinstance(value, Tensor):
        array = to_array(value, dtype)
        return EagerTensor(array) if executing_eagerly() else _constant(array)
    if dtype is not None and value.dtype is not dtype:
        raise failure(ValueError, f"expected a tensor of {dtype.name}; got {value.dtype.name}")
    return value


def known(name: str, value: Any, dtype: DType | None = None) -> Array:
    """The value of an argument that must not depend on the run."""
    array = convert(value, dtype).constant
    if array is None:
        raise Unsupported(f"a computed tensor as {name}")
    return array


def outputs(node: Node, specs: Sequence[Spec]) -> list[Tensor]:
    return [Tensor(Output(node, position), spec) for position, spec in enumerate(specs)]


def apply_many(
    function: Callable[..., Sequence[Array]], inputs: Sequence[Tensor], specs: Sequence[Spec]
) -> list[Tensor]:
    """Compute now in eager mode; otherwise add a node to the graph."""
    if executing_eagerly():
        return [EagerTensor(array) for array in function(*(known("input", t) for t in inputs))]
    return outputs(Pure(current().site(), tuple(t.output for t in inputs), function), specs)


def apply(function: Callable[..., Any], inputs: Sequence[Tensor], spec: Spec) -> Tensor:
    def compute(*arrays: Array) -> list[Array]:
        with np.errstate(all="ignore"):  # TensorFlow overflows in silence.
            return [np.asarray(function(*arrays), spec[0].numpy)]

    return apply_many(compute, inputs, [spec])[0]
