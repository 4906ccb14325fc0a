"""Element-wise operations and Python's operators. NumPy does the arithmetic."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from pipeline_core.engine.errors import (
    InvalidArgumentError,
    UnimplementedError,
    Unsupported,
    failure,
)
from pipeline_core.engine.limits import check_size
from pipeline_core.engine.values import Array
from pipeline_core.tf.base import export
from pipeline_core.tf.runtime import current, executing_eagerly
from pipeline_core.tf.tensors import rounding
from pipeline_core.tf.tensors.dtypes import BOOL, DTYPES, FLOAT32, FLOAT64, STRING, DType, as_dtype
from pipeline_core.tf.tensors.op_helpers import as_dense, label, named, op_error, shaped
from pipeline_core.tf.tensors.shapes import broadcast
from pipeline_core.tf.tensors.tensor import Tensor, apply, convert, holds_tensor


@export("cast dtypes.cast")
def cast(x: Any, dtype: Any, name: Any = None) -> Tensor:
    tensor, dtype = as_dense(x), as_dtype(dtype)
    if tensor.dtype is dtype:
        return tensor
    with current().naming(name, "Cast") as unique:
        result = apply(partial(_cast, dtype), [tensor], (dtype, tensor.static))
    result.sizes = tensor.sizes
    return label(result, unique)


def _cast(dtype: DType, array: Array) -> Array:
    if array.dtype.hasobject or dtype is STRING:
        raise UnimplementedError("tf.cast does not convert strings; tf.strings.to_number does")
    floats = array.dtype.kind == "f" and dtype.is_integer
    if floats and not ((array > dtype.min - 1.0) & (array < dtype.max + 1.0)).all():
        raise Unsupported(f"casting a float outside the range of {dtype.name}; clip it first")
    return array.astype(dtype.numpy)


def _cast_to(dtype: DType, default: str) -> Callable[..., Tensor]:
    return lambda x, name=default: cast(x, dtype, name)


for _name, _dtype in {"float": "float32", "double": "float64", "int32": "", "int64": ""}.items():
    export(v1=f"to_{_name}")(_cast_to(DTYPES[_dtype or _name], f"To{_name.title()}"))


def _add(a: Array, b: Array) -> Any:
    if a.dtype.hasobject:
        check_size(sum(len(text) for x in np.broadcast_arrays(a, b) for text in x.flat))
    return np.add(a, b)


def _dividing(on_integers: np.ufunc, on_floats: Callable[..., Any]) -> Callable[..., Any]:
    def divide(a: Array, b: Array) -> Any:
        if a.dtype.kind == "f":
            return on_floats(a, b)
        if a.size and not b.all():
            raise InvalidArgumentError("integer division by zero")
        return on_integers(a, b)

    return divide


def _float_mod(a: Array, b: Array) -> Array:
    rest = np.fmod(a, b)
    return np.where((rest != 0) & ((b < 0) != (rest < 0)), rest + b, rest)


def _power(a: Array, b: Array) -> Any:
    if a.dtype.kind != "f":
        if (b < 0).any():
            raise Unsupported("a negative power of whole numbers; cast them to floats")
        return np.power(a, b)
    # Small whole powers of short numbers are exact, however they are computed.
    rounding.check_exact(b, np.clip(b.round(), 0, 64), "this power of floats")
    rounding.check_exact(a, a.astype(np.float32), "this power of floats")
    result = np.power(a.astype(np.float64), b)
    return rounding.check_exact(result.astype(np.float32), result, "this power of floats")


class _Binary(NamedTuple):
    node_name: str  # What TensorFlow calls the node.
    function: Callable[..., Any]
    kinds: str
    result: DType | None = None


_NUMBERS, _ALL = "iuf", "biufO"
_BINARY = {
    "add": _Binary("Add", _add, "iufO"),
    "subtract": _Binary("Sub", np.subtract, _NUMBERS),
    "multiply": _Binary("Mul", np.multiply, _NUMBERS),
    "truediv": _Binary("truediv", np.divide, _NUMBERS),
    "floordiv": _Binary(
        "floordiv", _dividing(np.floor_divide, lambda a, b: np.floor(a / b)), "iuf"
    ),
    "floormod": _Binary("FloorMod", _dividing(np.mod, _float_mod), _NUMBERS),
    "pow": _Binary("Pow", _power, "if"),
    "maximum": _Binary("Maximum", np.maximum, _NUMBERS),
    "minimum": _Binary("Minimum", np.minimum, _NUMBERS),
    "equal": _Binary("Equal", np.equal, _ALL, BOOL),
    "not_equal": _Binary("NotEqual", np.not_equal, _ALL, BOOL),
    "less": _Binary("Less", np.less, _NUMBERS, BOOL),
    "less_equal": _Binary("LessEqual", np.less_equal, _NUMBERS, BOOL),
    "greater": _Binary("Greater", np.greater, _NUMBERS, BOOL),
    "greater_equal": _Binary("GreaterEqual", np.greater_equal, _NUMBERS, BOOL),
    "logical_and": _Binary("LogicalAnd", np.logical_and, "b"),
    "logical_or": _Binary("LogicalOr", np.logical_or, "b"),
    "logical_xor": _Binary("LogicalXor", np.logical_xor, "b"),
}


def _like(value: Any, other: Tensor, lenient: bool = False) -> Tensor:
    """An operand in the other's dtype. If `lenient`, an eager mismatch fails in the kernel."""
    if holds_tensor(value):
        return as_dense(value)
    try:
        return as_dense(value, dtype=other.dtype)
    except TypeError:
        if lenient and executing_eagerly():
            return as_dense(value)
        raise


def combine(key: str, x: Tensor, y: Tensor) -> Tensor:
    op = _BINARY[key]
    if x.dtype is not y.dtype:
        text = f"both operands need the same dtype; got {x.dtype.name} and {y.dtype.name}"
        raise failure(TypeError, text) if key == "truediv" else op_error(text, TypeError)
    as_dense(x, op.kinds)
    # A graph turns some powers into products, and then forgets to broadcast the base.
    if key == "pow" and y.static and y.static != x.static and not executing_eagerly():
        raise Unsupported("a power in a graph whose exponent has another shape than its base")
    if key == "truediv" and x.dtype.is_integer:
        dtype = FLOAT32 if x.dtype.numpy.itemsize <= 2 else FLOAT64
        x, y = (apply(partial(_cast, dtype), [t], (dtype, t.static)) for t in (x, y))

    def plain() -> Tensor:
        if () in (x.static, y.static):  # The usual case, which needs no check when it is run.
            shape = y.static if x.static == () else x.static
            return apply(op.function, [x, y], (op.result or x.dtype, shape))
        return shaped(op.function, lambda a, b: broadcast(a.static, b.static), [x, y], op.result)

    function: Any = np.add if key == "add" else op.function
    return rounding.regroupable(function, x, y, plain)


def _function(key: str) -> Callable[..., Tensor]:
    @named(_BINARY[key].node_name)
    def function(x: Any, y: Any, name: Any = None) -> Tensor:
        # Eager execution lets a tensor decide the dtype. A graph mostly goes by the first operand.
        by_y = key not in ("add", "truediv") if executing_eagerly() else key in ("multiply", "pow")
        if by_y and isinstance(y, Tensor):
            return combine(key, _like(x, y), as_dense(y))
        first = as_dense(x)
        return combine(key, first, _like(y, first, key == "add"))

    return function


for _key in _BINARY:
    _short = _key not in ("floordiv", "floormod", "logical_xor")
    export(f"math.{_key} {_key * _short}", v1=_key)(_function(_key))
export("math.mod", v1="mod")(_function("floormod"))


@export("divide math.divide")
def divide(x: Any, y: Any, name: Any = None) -> Tensor:
    if name is not None:
        raise Unsupported("the argument name of tf.divide; use tf.truediv")
    return as_dense((x if isinstance(x, Tensor) or isinstance(y, Tensor) else as_dense(x)) / y)


@export(v1="div")
@named("div")
def div(x: Any, y: Any, name: Any = None) -> Tensor:
    first = as_dense(x, "f")
    return combine("truediv", first, as_dense(y, dtype=first.dtype))


def operate(key: str, node_name: str | None, tensor: Tensor, other: Any, reflected: bool) -> Tensor:
    """Python's operator for a binary operation. Its node may have a name of its own."""
    with current().naming(None, node_name or _BINARY[key].node_name) as unique:
        pair = [as_dense(tensor), _like(other, tensor, key == "add" and not reflected)]
        return label(combine(key, *pair[:: -1 if reflected else 1]), unique)


def equality(key: str, tensor: Tensor, other: Any) -> Any:
    """`==` or `!=`. Only TensorFlow 2 compares values; a graph compares the objects."""
    if other is None or not current().eager:
        return (tensor is other) == (key == "equal")
    other = _like(other, tensor)
    try:
        broadcast(tensor.static, other.static)
    except ValueError:
        return convert(key != "equal")
    return combine(key, as_dense(tensor), other)


def _unary(node_name: str, function: Callable[..., Any], kinds: str) -> Callable[..., Tensor]:
    @named(node_name)
    def unary(x: Any, name: Any = None) -> Tensor:
        tensor = as_dense(x, kinds)
        return apply(
            function, [tensor], (BOOL if "Is" in node_name else tensor.dtype, tensor.static)
        )

    return unary


UNARY: dict[str, Callable[..., Tensor]] = {}
for _paths, _v1, _node, _numpy, _kinds in (
    ("abs math.abs", "", "Abs", np.abs, "if"),
    ("negative math.negative", "", "Neg", np.negative, "if"),
    ("square math.square", "", "Square", np.square, "if"),
    ("sqrt math.sqrt", "", "Sqrt", np.sqrt, "f"),
    ("sign math.sign", "", "Sign", np.sign, "if"),
    ("round math.round", "", "Round", np.round, "if"),
    ("floor math.floor", "", "Floor", np.floor, "f"),
    ("math.ceil", "ceil", "Ceil", np.ceil, "f"),
    ("math.is_nan", "is_nan", "IsNan", np.isnan, "f"),
    ("logical_not math.logical_not", "", "LogicalNot", np.logical_not, "b"),
):
    UNARY[_node] = export(_paths, v1=_v1)(_unary(_node, _numpy, _kinds))


@export("add_n math.add_n")
def add_n(inputs: Any, name: Any = None) -> Tensor:
    tensors = [as_dense(value, "i") for value in inputs]
    if len({tensor.spec for tensor in tensors}) != 1:
        raise Unsupported("tf.add_n of tensors that differ in shape or dtype")
    return apply(lambda *arrays: reduce(np.add, arrays), tensors, tensors[0].spec)


@export("clip_by_value")
@named("clip_by_value")
def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any, name: Any = None) -> Tensor:
    tensor = as_dense(t, _NUMBERS)
    low, high = _like(clip_value_min, tensor), _like(clip_value_max, tensor)
    if low.static or high.static:
        raise Unsupported("tf.clip_by_value with other than scalar bounds")
    return combine("maximum", combine("minimum", tensor, high), low)


def _select(condition: Any, x: Any, y: Any, by_rows: bool) -> Tensor:
    if x is None and y is None:
        test = as_dense(condition, "biuf")
        if test.static == ():
            raise Unsupported("tf.where on a scalar, without x and y")
        rank = None if test.static is None else len(test.static)
        return apply(np.argwhere, [test], (DTYPES["int64"], (None, rank)))
    if x is None or y is None:
        raise failure(ValueError, "tf.where needs both x and y, or neither")
    first = _like(x, y) if isinstance(y, Tensor) and executing_eagerly() else as_dense(x)
    inputs = [as_dense(condition, "b"), first, _like(y, first)]
    if inputs[2].dtype is not first.dtype:
        raise op_error("x and y need the same dtype", TypeError)
    if by_rows and len({tensor.static for tensor in inputs}) > 1:
        raise Unsupported("TensorFlow 1's tf.where on different shapes; use tf.where_v2")
    return shaped(np.where, lambda *ts: broadcast(*(t.static for t in ts)), inputs, first.dtype)


@export(v2="where", v1="where_v2")
def where(condition: Any, x: Any = None, y: Any = None, name: Any = None) -> Tensor:
    return _select(condition, x, y, False)


@export(v1="where")
def where_v1(condition: Any, x: Any = None, y: Any = None, name: Any = None) -> Tensor:
    return _select(condition, x, y, True)


@export("image.convert_image_dtype")
def convert_image_dtype(image: Any, dtype: Any, saturate: Any = False, name: Any = None) -> Tensor:
    tensor, dtype = as_dense(image, _NUMBERS), as_dtype(dtype)
    if tensor.dtype is dtype:
        return apply(lambda array: array, [tensor], tensor.spec)
    if not dtype.is_floating:
        raise Unsupported("converting an image to whole numbers; use tf.cast")
    result = apply(partial(_cast, dtype), [tensor], (dtype, tensor.static))
    if tensor.dtype.is_floating:
        return result
    return combine("multiply", result, convert(1 / tensor.dtype.max, dtype))
