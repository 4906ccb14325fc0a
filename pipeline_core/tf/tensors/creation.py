"""Making tensors, and asking for their shape."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.graph import Default, Node
from pipeline_core.engine.values import Array, Shape, string
from pipeline_core.tf.base import export, integer
from pipeline_core.tf.runtime import current, executing_eagerly
from pipeline_core.tf.tensors.dtypes import (
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    STRING,
    DType,
    as_dtype,
    leaves,
    optional_dtype,
)
from pipeline_core.tf.tensors.op_helpers import (
    as_dense,
    as_indices,
    index_type,
    label,
    named,
    operand,
    refuse_datasets,
    shaped,
    static_entries,
)
from pipeline_core.tf.tensors.shapes import TensorShape, as_shape, merge, num_elements
from pipeline_core.tf.tensors.tensor import (
    EagerTensor,
    Tensor,
    apply,
    convert,
    holds_tensor,
    outputs,
    static_value,
)


@export(v2="constant")
def constant(value: Any, dtype: Any = None, shape: Any = None, name: Any = "Const") -> Tensor:
    return _constant(value, dtype, shape, name, repeats_last=False)


@export(v1="constant")
def constant_v1(value: Any, dtype: Any = None, shape: Any = None, name: Any = "Const") -> Tensor:
    return _constant(value, dtype, shape, name, repeats_last=not executing_eagerly())


def _constant(value: Any, dtype: Any, shape: Any, name: Any, repeats_last: bool) -> Tensor:
    copies_tensor = executing_eagerly() and isinstance(value, Tensor) and dtype is None
    if holds_tensor(value) and not copies_tensor:
        raise Unsupported("tf.constant of a tensor; use tf.convert_to_tensor or tf.cast")
    if isinstance(value, range) and not executing_eagerly():
        raise failure(ValueError, "in a graph, tf.constant takes a list, not a range")
    # Many functions make nodes called Const on the side, and so use up numbers.
    certain = name not in ("Const", None) or not current().graph.stray_constants
    with current().naming(name, "Const") as unique:
        tensor = as_dense(value, dtype=optional_dtype(dtype))
        if shape is not None:
            if not (executing_eagerly() or isinstance(shape, list | tuple | TensorShape)):
                raise Unsupported("a shape that is not a list")
            array, sizes = static_value("value", tensor), as_shape(shape)
            wanted, given = num_elements(sizes) or 0, array.size
            if not given or num_elements(sizes) is None:
                raise Unsupported("an empty constant with a shape, or a shape that is not known")
            if given not in (1, wanted) and not (repeats_last and given < wanted):
                kind = ValueError if repeats_last else TypeError
                raise failure(kind, f"{given} values do not fit the shape {sizes}")
            tensor = apply(
                lambda: array.ravel()[np.arange(wanted).clip(max=given - 1)].reshape(sizes),
                [],
                (tensor.dtype, sizes),
            )
    return label(tensor, unique if certain else None)


@export("convert_to_tensor")
def convert_to_tensor(value: Any, dtype: Any = None, *, name: Any = None) -> Tensor:
    if holds_tensor(value):
        tensor = as_dense(value, dtype=optional_dtype(dtype))
        plain = type(tensor) in (Tensor, EagerTensor)  # A variable is read now.
        return tensor if plain else apply(lambda array: array, [tensor], tensor.spec)
    return constant(list(leaves(value)) if isinstance(value, range) else value, dtype, name=name)


@export("identity")
@named("Identity")
def identity(input: Any, name: Any = None) -> Tensor:
    refuse_datasets(input)
    tensor = as_dense(input)
    result = apply(lambda array: array, [tensor], tensor.spec)
    result.sizes = tensor.sizes
    return result


@export(v1="placeholder")
@named("Placeholder")
def placeholder(dtype: Any, shape: Any = None, name: Any = None) -> Tensor:
    if current().eager:
        raise failure(
            RuntimeError,
            "placeholders do not work in eager mode",
            "eager_mode",
            phrase="tf.placeholder() is not compatible with eager execution",
        )
    return outputs(Node(current().site(), ()), [(as_dtype(dtype), as_shape(shape))])[0]


@export(v1="placeholder_with_default")
@named("PlaceholderWithDefault")
def placeholder_with_default(input: Any, shape: Any, name: Any = None) -> Tensor:
    tensor = as_dense(input)
    if current().eager:
        raise Unsupported("tf.placeholder_with_default in eager mode")
    merge(tensor.static, as_shape(shape))
    node = Default(current().site(), (tensor.output,), lambda array: [array])
    return outputs(node, [(tensor.dtype, as_shape(shape))])[0]


@export("ensure_shape")
@named("EnsureShape")
def ensure_shape(x: Any, shape: Any, name: Any = None) -> Tensor:
    wanted = as_shape(shape)
    return shaped(lambda array: array, lambda tensor: merge(tensor.static, wanted), [as_dense(x)])


def shape_from(vector: Tensor) -> Shape | None:
    sizes = static_entries(vector)
    if any(size is not None and size < 0 for size in sizes or ()):
        raise ValueError("a dimension cannot be negative")
    return sizes


@export("fill")
@named("Fill")
def fill(dims: Any, value: Any, name: Any = None) -> Tensor:
    def rule(filler: Tensor, sizes: Tensor) -> Shape | None:
        if num_elements(filler.static) == 1 and filler.static:
            raise Unsupported("a list of one as the value to fill with")
        merge(filler.static, ())
        return shape_from(sizes)

    return shaped(
        lambda filler, sizes: np.full(sizes, filler), rule, [as_dense(value), as_indices(dims)]
    )


def _filler(value: int, dtype: DType) -> Array:
    if dtype is STRING and value:
        raise Unsupported("ones of strings")
    return string(b"") if dtype is STRING else np.array(value, dtype.numpy)


def _export_filled(path: str, value: int) -> None:
    @export(path)
    @named(path)
    def make(shape: Any, dtype: Any = FLOAT32, name: Any = None) -> Tensor:
        sizes = as_indices(shape)
        if sizes.static == ():
            sizes = convert([sizes])
        if any((size or 0) < 0 for size in static_entries(sizes) or ()):
            raise Unsupported("a negative dimension")
        return fill(sizes, _filler(value, as_dtype(dtype)))

    @named(f"{path}_like")
    def like(input: Any, dtype: Any = None, name: Any = None) -> Tensor:
        tensor = as_dense(input)
        filler = _filler(value, optional_dtype(dtype) or tensor.dtype)
        if num_elements(tensor.static) is not None:
            return fill(list(tensor.static or ()), filler)
        spec = as_dtype(filler.dtype), tensor.static
        return apply(lambda array: np.full(array.shape, filler), [tensor], spec)

    export(v2=f"{path}_like")(like)
    export(v1=f"{path}_like")(lambda tensor, dtype=None, name=None: like(tensor, dtype, name))


_export_filled("zeros", 0)
_export_filled("ones", 1)


@export("range")
def range_(
    start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: Any = "range"
) -> Tensor:
    given = (0, start, delta) if limit is None else (start, limit, delta)
    bounds = [as_dense(bound, "if") for bound in given]
    order = [INT32, INT64, FLOAT32, FLOAT64]
    kind = optional_dtype(dtype) or max((bound.dtype for bound in bounds), key=order.index)
    if kind not in order or (kind.is_integer and any(b.dtype.is_floating for b in bounds)):
        raise Unsupported(f"tf.range of these values as {kind.name}")
    if dtype is not None:
        bounds = [
            b if isinstance(g, Tensor) else convert(g, kind)
            for g, b in zip(given, bounds, strict=True)
        ]

    def length(*arrays: Array) -> int:
        first, last, step = (array.astype(kind.numpy).item() for array in arrays)
        if step == 0 or (last - first) * step < 0:
            raise ValueError(f"cannot count from {first} to {last} in steps of {step}")
        if kind.is_floating and any(number * 1024 % 1 for number in (first, last, step)):
            raise Unsupported("tf.range over fractions that floats round; use np.arange")
        return int(-((first - last) // step))

    def rule(*tensors: Tensor) -> Shape:
        arrays = [tensor.constant for tensor in tensors if tensor.constant is not None]
        if any(tensor.static == (1,) for tensor in tensors):
            raise Unsupported("a list of one as a bound of a range")
        if any(tensor.static for tensor in tensors):
            raise ValueError("the bounds of a range must be scalars")
        return (length(*arrays) if len(arrays) == len(tensors) else None,)

    return shaped(
        lambda a, b, c: a + c * np.arange(length(a, b, c), dtype=np.int64), rule, bounds, kind
    )


def _measure(function: Callable[..., Any], static: Any, tensor: Tensor, spec: Any) -> Tensor:
    """A `static` result becomes a constant, so fetching it does not run the tensor's inputs."""
    if static is None:
        return apply(function, [tensor], spec)
    return convert(np.array(static, spec[0].numpy))


@export(v2="shape")
@named("Shape")
def shape(input: Any, out_type: Any = None, name: Any = None) -> Tensor:
    tensor = as_dense(input)
    static = None if num_elements(tensor.static) is None else tensor.static
    result = _measure(np.shape, static, tensor, (index_type(out_type), (tensor.ndim,)))
    result.sizes = tensor.static
    return result


@export(v2="size")
@named("Size")
def size(input: Any, out_type: Any = None, name: Any = None) -> Tensor:
    tensor = as_dense(input)
    return _measure(np.size, num_elements(tensor.static), tensor, (index_type(out_type), ()))


export(v1="shape")(lambda input, name=None, out_type=None: shape(input, out_type, name))
export(v1="size")(lambda input, name=None, out_type=None: size(input, out_type, name))


@export("rank")
def rank(input: Any, name: Any = None) -> Tensor:
    tensor = as_dense(input)
    return _measure(np.ndim, tensor.ndim, tensor, (INT32, ()))


@export("one_hot")
@named("one_hot")
def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: Any = None,
    dtype: Any = None,
    name: Any = None,
) -> Tensor:
    if any(isinstance(value, Tensor) for value in (on_value, off_value)) and dtype is not None:
        raise Unsupported("a tensor as on_value or off_value, together with a dtype")
    given = [
        static_value("a value", v, optional_dtype(dtype))
        for v in (on_value, off_value)
        if v is not None
    ]
    kind = optional_dtype(dtype) or (as_dtype(given[0].dtype) if given else FLOAT32)
    axis = -1 if axis is None else integer("axis", axis)
    if axis != -1 or kind.kind not in "iuf" or any(v.ndim for v in given):
        raise Unsupported("tf.one_hot other than of numbers along the last axis")
    if any(value.dtype != kind.numpy for value in given):
        raise failure(TypeError, "on_value and off_value need the same dtype")
    on, off = 1 if on_value is None else given[0], 0 if off_value is None else given[-1]

    tensor = as_dense(indices, "iu")
    width = as_dense(depth, dtype=INT32) if executing_eagerly() else operand(depth, INT32)
    if width.static or tensor.dtype.name not in ("int8", "uint8", "int32", "int64"):
        raise Unsupported("tf.one_hot with several depths, or with indices of this dtype")

    def rule(tensor: Tensor, width: Tensor) -> Shape | None:
        size = None if width.constant is None else int(width.constant)
        if (size or 0) < 0:
            raise ValueError("depth cannot be negative")
        return None if tensor.static is None else (*tensor.static, size)

    def compute(array: Array, width: Array) -> Array:
        return np.where(array[..., None] == np.arange(int(width)), on, off)

    return shaped(compute, rule, [tensor, width], kind)


@export("sequence_mask")
def sequence_mask(lengths: Any, maxlen: Any = None, dtype: Any = bool, name: Any = None) -> Tensor:
    if (maxlen is not None and integer("maxlen", maxlen) < 0) or as_dtype(dtype) is STRING:
        raise Unsupported("a negative maxlen, or a mask of strings")

    def rule(tensor: Tensor) -> Shape | None:
        longest = None if tensor.constant is None else int(tensor.constant.max(initial=0))
        width = longest if maxlen is None else int(maxlen)
        return None if tensor.static is None else (*tensor.static, width)

    def compute(array: Array) -> Any:
        return np.arange(array.max(initial=0) if maxlen is None else maxlen) < array[..., None]

    return shaped(compute, rule, [as_indices(lengths)], as_dtype(dtype))


export("newaxis")(None)
export("is_tensor")(lambda x: isinstance(x, Tensor))
