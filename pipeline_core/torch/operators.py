"""A tensor's operators. What may be rounded differently by PyTorch is left opaque."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.values import Array
from pipeline_core.torch import dtypes
from pipeline_core.torch.tensor_base import TensorBase, refusing_errors

_ARITHMETIC = {
    **{"add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.true_divide},
    **{"floordiv": np.floor_divide, "mod": np.remainder, "pow": np.power},
    **{"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor},
}
_COMPARISONS = {
    **{"eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal},
    **{"gt": np.greater, "ge": np.greater_equal},
}
_OF_BOOLS = ("add", "mul", "truediv", "and", "or", "xor", *_COMPARISONS)


def _operand(value: Any) -> Array | int | float:
    if isinstance(value, TensorBase):
        return value.array
    number = value.item() if isinstance(value, np.integer | np.floating) else value
    if not isinstance(number, int | float):
        raise Unsupported(f"arithmetic on a tensor and a {type(value).__name__}")
    return number


def _computed(name: str, left: Any, right: Any) -> tuple[Array, str]:
    """The result, and why its values are opaque."""
    operands = _operand(left), _operand(right)
    dtype = dtypes.result_type(*operands)
    has_bool = any(np.asarray(x).dtype == dtypes.BOOL for x in operands)
    if (dtype == dtypes.BOOL and name not in _OF_BOOLS) or (has_bool and name in ("sub", "pow")):
        raise Unsupported(f"{name} of a bool")
    if name == "truediv" and dtype.kind != "f":
        dtype = dtypes.FLOAT32
    a, b = (
        dtypes.fitted(x, dtype) if not isinstance(x, np.ndarray) else x.astype(dtype, copy=False)
        for x in operands
    )
    opaque = next(filter(None, (getattr(x, "opaque", "") for x in (left, right))), "")
    if name in ("floordiv", "mod") and (opaque or not b.all()):
        raise Unsupported("a division of tensors that may be by zero")
    if dtype.kind == "f" and name in ("floordiv", "mod", "pow"):
        if name == "pow" and type(right) in (int, float) and right == 2:
            return a * a, opaque
        is_whole = all(np.all((x == np.round(x)) & (abs(x) < 2**23) & (x > 0)) for x in (a, b))
        opaque = opaque or ("" if is_whole and name != "pow" else f"{name} of floats")
    with refusing_errors(name):
        return (_ARITHMETIC | _COMPARISONS)[name](a, b), opaque


def _operator(name: str, reflected: bool = False) -> Callable[[Any, Any], Any]:
    def operate(self: TensorBase, other: Any) -> Any:
        if name in ("eq", "ne") and isinstance(other, str | list | tuple | dict | None):
            return name == "ne"
        if reflected and name == "truediv":  # PyTorch multiplies by the reciprocal.
            reciprocal = type(self)(*_computed(name, 1, self))
            return type(self)(*_computed("mul", reciprocal, other))
        return type(self)(*_computed(name, *((other, self) if reflected else (self, other))))

    return operate


def _in_place(name: str) -> Callable[[Any, Any], Any]:
    def operate(self: TensorBase, other: Any) -> TensorBase:
        result, opaque = _computed(name, self, other)
        is_alike = (result.shape, result.dtype) == (self.array.shape, self.array.dtype)
        if not is_alike or (opaque and not self.opaque):
            raise Unsupported(f"this {name} in place; assign its result")
        self.array[...] = result
        return self

    return operate


class Operators(TensorBase):
    def __neg__(self) -> Self:
        with refusing_errors("-"):
            return self.like(-self.array)

    def __invert__(self) -> Self:
        with refusing_errors("~"):
            return self.like(~self.array)

    def __abs__(self) -> Self:
        if self.array.dtype == dtypes.BOOL:
            raise Unsupported("abs of a bool")
        return self.like(abs(self.array))

    def __hash__(self) -> int:
        return id(self)


for _name in _ARITHMETIC:
    setattr(Operators, f"__{_name}__", _operator(_name))
    setattr(Operators, f"__r{_name}__", _operator(_name, reflected=True))
    setattr(Operators, f"__i{_name}__", _in_place(_name))
for _name in _COMPARISONS:
    setattr(Operators, f"__{_name}__", _operator(_name))
