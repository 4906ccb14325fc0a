"""Arrays, paths and options, in any framework. An array stays opaque, but its shape is known."""

import posixpath
from typing import Any

from pipeline_core.engine.long_len import long_len
from pipeline_core.engine.values import Shape
from pipeline_core.reading import containers
from pipeline_core.reading.builtins import computed, counting
from pipeline_core.reading.library import COMMON, called_name, opaque_result
from pipeline_core.reading.opaque import Opaque, as_tensor, derived
from pipeline_core.reading.state import state

function, method = COMMON.function, COMMON.method

_DTYPES = [
    "bool",
    "string",
    "uint8",
    "int8",
    "int16",
    "int32",
    "int64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
]


def result_with(*args: Any, kwargs: dict[str, Any] | None = None, **known: Any) -> Opaque:
    result = opaque_result(state().callee, args, kwargs or {})
    vars(result).update(known)
    return result


def sizes(shape: Any) -> Shape | None:
    if isinstance(shape, int):
        return (shape,)
    if not isinstance(shape, list | tuple):
        return None
    return tuple(size if isinstance(size, int) and size >= 0 else None for size in shape)


def dtype_name(value: Any) -> str:
    name = value.name if isinstance(value, Opaque) else value
    return name if name in _DTYPES else ""


# Arrays


@function("constant convert_to_tensor array asarray identity Variable")
def array(value: Any = None, *args: Any, **kwargs: Any) -> Any:
    if isinstance(value, int | float | str) and not state().traced:
        return value
    tensor = as_tensor(value)
    return derived(tensor, shape=tensor.shape, rows=tensor.rows, all_equal=tensor.all_equal)


@function("zeros ones empty full fill TensorSpec placeholder")
def filled(*args: Any, **kwargs: Any) -> Opaque:
    name = called_name()
    shape = kwargs.get("shape", args[name == "placeholder" :][:1] and args[name == "placeholder"])
    rows = (shape[0] if isinstance(shape, list | tuple) and shape else shape) or None
    is_data = name not in ("empty", "placeholder", "TensorSpec")
    dtype = dtype_name(kwargs.get("dtype", args[1] if name == "TensorSpec" and args[1:] else None))
    known = None if name == "placeholder" or shape == () else sizes(shape)
    return Opaque(shape=known, rows=rows if is_data else None, all_equal=is_data, dtype=dtype)


@function("random.uniform random.normal random_uniform random_normal random.random random.sample")
@function("random.rand random.randn random.randint random.random_sample random.choice")
def random_array(*args: Any, **kwargs: Any) -> Opaque:
    in_numpy = not state().callee.path.startswith(("tf", "tensorflow"))
    first = args if called_name() in ("rand", "randn") else args[0] if args else None
    if in_numpy and called_name() not in ("rand", "randn", "random", "sample", "random_sample"):
        first = args[2] if len(args) > 2 else None
    return result_with(
        *args, kwargs=kwargs, shape=sizes(kwargs.get("shape", kwargs.get("size", first)))
    )


@function("arange tf.range tensorflow.range")
def arange(*bounds: Any, **_: Any) -> Opaque:
    whole = all(isinstance(bound, int) for bound in bounds)
    return Opaque(shape=(long_len(range(*bounds)),)) if whole else counting(*bounds)


@function("ceil floor round np.int32 np.int64 minimum maximum")
def arithmetic(*args: Any, **_: Any) -> Any:
    name = {"minimum": "min", "maximum": "max"}.get(called_name(), called_name())
    is_size = all(isinstance(x, int | float | Opaque) for x in args) and not state().traced
    return computed("int" if "int" in name else name, *args) if is_size else NotImplemented


@function("tf.shape tensorflow.shape")
def shape(value: Any, **_: Any) -> Any:
    return derived(value) if state().traced else containers.shape_of(as_tensor(value))


@function("cast convert_image_dtype to_float to_int32 to_int64")
@method("astype")
def cast(x: Any = None, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
    if isinstance(x, int | float) or (
        getattr(x, "formula", None) and not x.origins and not x.shape
    ):
        return x
    x = as_tensor(kwargs.get("image", x))
    return derived(x, shape=x.shape, rows=x.rows, all_equal=x.all_equal, dtype=dtype_name(dtype))


@function("reshape ensure_shape random_crop")
@method("reshape")
def reshape(tensor: Any = None, *args: Any, **kwargs: Any) -> Opaque:
    given = args[0] if len(args) == 1 else args or kwargs.get("shape", kwargs.get("size"))
    source = as_tensor(tensor)
    rows = None if source.origins else (source.shape or [source.rows])[0]
    return result_with(tensor, kwargs=kwargs, shape=sizes(given), dtype=source.dtype, rows=rows)


@method("set_shape")
def set_shape(tensor: Any, shape: Any) -> None:
    if isinstance(tensor, Opaque):
        tensor.shape = sizes(shape)


@function("expand_dims to_categorical one_hot pad_sequences")
@method("copy to_numpy tolist sample")
def same_rows(first: Any = None, *args: Any, **kwargs: Any) -> Any:
    source = as_tensor(first)
    rows = (
        None if source.origins or called_name() == "sample" else (source.shape or [source.rows])[0]
    )
    return result_with(first, args, kwargs=kwargs, rows=rows)


@method("get pop")
def get(owner: Any, key: Any = None, *default: Any) -> Any:
    if not isinstance(owner, Opaque) or not isinstance(key, str):
        return NotImplemented
    has_default = default and default[0] is not None and not owner.origins
    return default[0] if has_default else containers.subscript(owner, key)


# Paths and options


@function("path.join")
def join(*parts: Any) -> Any:
    return posixpath.join(*parts) if all(isinstance(p, str) for p in parts) else NotImplemented


@function("DEFINE_integer DEFINE_float DEFINE_string DEFINE_bool DEFINE_boolean DEFINE_enum")
def define_flag(name: Any, default: Any = None, *args: Any, **_: Any) -> None:
    if isinstance(name, str) and default not in (None, ""):
        state().defaults[name] = default


@method("add_argument")
def add_argument(parser: Any, *names: Any, default: Any = None, **kwargs: Any) -> None:
    longest = max((name for name in names if isinstance(name, str)), key=len, default="")
    define_flag(kwargs.get("dest", longest.lstrip("-").replace("-", "_")), default)
