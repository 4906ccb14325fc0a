"""What the definitions of operations share: names, checks of dtypes, and shape rules."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

from pipeline_core.engine.errors import InvalidArgumentError, Unsupported
from pipeline_core.engine.graph import Op, Output
from pipeline_core.engine.limits import check_array
from pipeline_core.engine.values import Array, Shape
from pipeline_core.tf.base import failure, integer
from pipeline_core.tf.runtime import current, executing_eagerly
from pipeline_core.tf.tensors.dtypes import INT32, INT64, DType, as_dtype
from pipeline_core.tf.tensors.shapes import count
from pipeline_core.tf.tensors.tensor import EagerTensor, Spec, Tensor, apply, convert, outputs

F = TypeVar("F", bound=Callable[..., Any])


def invalid(text: str, kind: type = ValueError) -> Exception:
    """What a graph rejects as it is built, eager execution rejects in the kernel."""
    return InvalidArgumentError(text) if executing_eagerly() else failure(kind, text)


def label(result: Any, name: str | None) -> Any:
    """Give the results of one operation the names that TensorFlow gives them."""
    if name is not None:
        for index, tensor in enumerate(result if isinstance(result, list | tuple) else [result]):
            tensor.label = f"{name}:{index}"
    return result


def named(default: str) -> Callable[[F], F]:
    """For a function whose results TensorFlow calls `default`, unless it is given a `name`."""

    def decorate(function: F) -> F:
        place = list(inspect.signature(function).parameters).index("name")

        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            name = args[place] if len(args) > place else kwargs.get("name")
            with current().naming(name, default) as unique:
                result = function(*args, **kwargs)
            unchanged = any(result is given for given in (*args, *kwargs.values()))
            return result if unchanged else label(result, unique)

        return cast(F, call)

    return decorate


def dense(value: Any, kinds: str = "biufO", dtype: DType | None = None) -> Tensor:
    """A tensor whose dtype is of one of NumPy's `kinds`."""
    tensor = convert(value, dtype)
    if tensor.dtype.kind == "V":
        raise Unsupported("this operation on a sparse or ragged tensor; make it dense first")
    if tensor.dtype.kind not in kinds:
        raise Unsupported(f"this operation on a tensor of {tensor.dtype.name}; use tf.cast")
    return tensor


def operand(value: Any, dtype: DType) -> Tensor:
    """An input that goes straight to a kernel, which takes only this dtype."""
    if isinstance(value, Tensor) and dense(value).dtype is not dtype:
        raise invalid(f"expected a tensor of {dtype.name}; got {value.dtype.name}", TypeError)
    return dense(value, dtype=dtype)


def whole(value: Any) -> Tensor:
    """Sizes, indices or axes."""
    empty = isinstance(value, list | tuple) and not value
    tensor = dense(value, "i", INT32 if empty else None)
    if tensor.dtype.numpy.itemsize < 4:
        raise Unsupported(f"sizes or indices of {tensor.dtype.name}; use tf.int32")
    return tensor


def index_type(dtype: Any, default: DType = INT32) -> DType:
    """The dtype that is asked for sizes or positions."""
    if (found := default if dtype is None else as_dtype(dtype)) not in (INT32, INT64):
        raise Unsupported("sizes or positions of other than tf.int32 or tf.int64")
    return found


def axis_of(tensor: Tensor, axis: Any) -> tuple[Shape, int]:
    along = integer("axis", axis)
    if not tensor.static or not -len(tensor.static) <= along < len(tensor.static):
        raise Unsupported(f"axis {along} of a tensor that is not known to have it")
    return tensor.static, along % len(tensor.static)


def entries(vector: Tensor) -> Shape | None:
    """As much as is known of a vector of whole numbers."""
    if vector.static is not None and len(vector.static) != 1:
        raise Unsupported("other than a flat list of sizes or axes")
    if vector.constant is not None:
        return tuple(vector.constant.tolist())
    length = count(vector.static)
    return vector.sizes or (None if length is None else (None,) * length)


def shaped(
    function: Callable[..., Any],
    rule: Callable[..., Shape | None],
    inputs: Sequence[Tensor],
    dtype: DType | None = None,
) -> Tensor:
    """An operation whose `rule` gives the result's shape, or raises ValueError.

    Where that leaves the shape open, the rule is asked again with the values, before allocating.
    """
    dtype = dtype or inputs[0].dtype
    try:
        shape = rule(*inputs)
    except ValueError as error:
        raise invalid(getattr(error, "text", None) or str(error)) from None

    def checked(*arrays: Array) -> Any:
        sizes = rule(*map(EagerTensor, arrays))
        check_array(filter(None, sizes or ()), dtype.numpy.itemsize)
        return function(*arrays)

    sure = count(shape) is not None and all(count(t.static) is not None for t in inputs)
    return apply(function if sure else checked, inputs, (dtype, shape))


def perform(op: Op, specs: Sequence[Spec]) -> list[Tensor]:
    """The results of an operation on shared state: now in eager mode, or as part of the graph."""
    if not executing_eagerly():
        return outputs(op, specs)
    current().switch_to(None)
    values = current().run([op]).values(Output(op, i) for i in range(len(specs)))
    return [EagerTensor(value.array) for value in values]
