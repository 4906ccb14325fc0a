"""Operations that stay opaque, but whose result has a known structure, shape or length."""

import posixpath
from typing import Any

from pipeline_core.engine.long_len import long_len
from pipeline_core.engine.values import Shape
from pipeline_core.reading import containers
from pipeline_core.reading.builtins import computed, counting
from pipeline_core.reading.library import called_name, function, method, opaque_result
from pipeline_core.reading.opaque import Opaque, as_tensor, derived
from pipeline_core.reading.state import state
from pipeline_core.reading.tf.sources import csv_columns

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


def _result(*args: Any, kwargs: dict[str, Any] | None = None, **known: Any) -> Opaque:
    result = opaque_result(state().callee, args, kwargs or {})
    vars(result).update(known)
    return result


def sizes(shape: Any) -> Shape | None:
    if isinstance(shape, int):
        return (shape,)
    if not isinstance(shape, list | tuple):
        return None
    return tuple(size if isinstance(size, int) and size >= 0 else None for size in shape)


def _dtype(value: Any) -> str:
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
    dtype = _dtype(kwargs.get("dtype", args[1] if name == "TensorSpec" and args[1:] else None))
    known = None if name == "placeholder" or shape == () else sizes(shape)
    return Opaque(shape=known, rows=rows if is_data else None, all_equal=is_data, dtype=dtype)


@function("random.uniform random.normal random_uniform random_normal random.random random.sample")
@function("random.rand random.randn random.randint random.random_sample random.choice")
def random_array(*args: Any, **kwargs: Any) -> Opaque:
    in_numpy = not state().callee.path.startswith(("tf", "tensorflow"))
    first = args if called_name() in ("rand", "randn") else args[0] if args else None
    if in_numpy and called_name() not in ("rand", "randn", "random", "sample", "random_sample"):
        first = args[2] if len(args) > 2 else None
    return _result(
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
    return derived(x, shape=x.shape, rows=x.rows, all_equal=x.all_equal, dtype=_dtype(dtype))


@function("reshape ensure_shape random_crop")
@method("reshape")
def reshape(tensor: Any = None, *args: Any, **kwargs: Any) -> Opaque:
    given = args[0] if len(args) == 1 else args or kwargs.get("shape", kwargs.get("size"))
    source = as_tensor(tensor)
    rows = None if source.origins else (source.shape or [source.rows])[0]
    return _result(tensor, kwargs=kwargs, shape=sizes(given), dtype=source.dtype, rows=rows)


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
    return _result(first, args, kwargs=kwargs, rows=rows)


@method("get pop")
def get(owner: Any, key: Any = None, *default: Any) -> Any:
    if not isinstance(owner, Opaque) or not isinstance(key, str):
        return NotImplemented
    has_default = default and default[0] is not None and not owner.origins
    return default[0] if has_default else containers.subscript(owner, key)


# Images


@function("decode_jpeg decode_png decode_bmp")
def decode_image(contents: Any = None, channels: Any = None, **kwargs: Any) -> Opaque:
    depth = channels if isinstance(channels, int) and channels else None
    return _result(contents, shape=(None, None, depth), dtype=_dtype(kwargs.get("dtype", "uint8")))


@function("image.resize resize_images resize_with_crop_or_pad resize_image_with_crop_or_pad")
def resize(images: Any = None, *args: Any, **kwargs: Any) -> Opaque:
    image, pads = as_tensor(images), "pad" in called_name()
    size = sizes(args[:2] if pads else args[0] if args else kwargs.get("size")) or ()
    keeps_ratio = kwargs.get("preserve_aspect_ratio", False) is not False
    known = len(size) == 2 and image.shape is not None and len(image.shape) > 2 and not keeps_ratio
    shape = (*image.shape[:-3], *size, image.shape[-1]) if known and image.shape else None
    is_plain = not pads and len(args) < 2 and "method" not in kwargs
    return _result(images, shape=shape, dtype=image.dtype if pads else "float32" * is_plain)


@function(
    "random_flip_left_right random_flip_up_down random_brightness random_contrast random_hue "
    "random_saturation flip_left_right flip_up_down clip_by_value"
)
def same_shape(image: Any = None, *args: Any, **kwargs: Any) -> Opaque:
    source = as_tensor(image)
    return _result(image, args, kwargs=kwargs, shape=source.shape, dtype=source.dtype)


# Records


@function("FixedLenFeature")
def fixed_len_feature(shape: Any = None, dtype: Any = None, *args: Any, **_: Any) -> Opaque:
    return Opaque(shape=sizes(shape), dtype=_dtype(dtype))


@function("parse_single_example parse_example")
def parse_single_example(serialized: Any = None, features: Any = None, *args: Any, **_: Any) -> Any:
    if not isinstance(features, dict) or not features:
        return derived(serialized)
    record = as_tensor(serialized)

    def feature(name: Any, spec: Any) -> Opaque:
        own = getattr(spec, "shape", None)
        shape = None if own is None or record.shape is None else (*record.shape, *own)
        word = str(name).rpartition("/")[2] if isinstance(name, str) else ""
        return derived(record, label=word, shape=shape, dtype=getattr(spec, "dtype", ""))

    return {name: feature(name, spec) for name, spec in features.items()}


@function("parse_single_sequence_example")
def parse_single_sequence_example(
    serialized: Any, context_features: Any = None, sequence_features: Any = None, **_: Any
) -> Any:
    lists = derived(serialized)  # The number of steps is unknown, and so is each shape.
    return parse_single_example(serialized, context_features), parse_single_example(
        lists, sequence_features
    )


@function("decode_csv")
def decode_csv(records: Any, record_defaults: Any = None, *args: Any, **_: Any) -> Any:
    columns, line = csv_columns(record_defaults), as_tensor(records)
    if not isinstance(columns, list):
        return derived(line)
    return [derived(line, label=column.label, shape=line.shape) for column in columns]


# Python inside a graph


@function("py_function numpy_function py_func")
def py_function(func: Any = None, inp: Any = (), Tout: Any = None, *args: Any, **_: Any) -> Any:
    now = state()
    inputs = list(inp) if isinstance(inp, list | tuple) else [inp]
    if now.traced:
        outer, now.traced.in_callback = now.traced.in_callback, True
        now.traced.calls_python = True
    result = now.call_any(func, *inputs)
    if now.traced:
        now.traced.in_callback = outer
    if not isinstance(Tout, list | tuple):
        return derived(inputs, result, dtype=_dtype(Tout))
    parts = result if isinstance(result, tuple | list) and len(result) == len(Tout) else None
    return [
        derived(
            parts[i] if parts else inputs[min(i, len(inputs) - 1) :][:1], inputs, dtype=_dtype(kind)
        )
        for i, kind in enumerate(Tout)
    ]


@function("cond")
def cond(pred: Any = None, true_fn: Any = None, false_fn: Any = None, **_: Any) -> Any:
    yes, _no = state().call_any(true_fn), state().call_any(false_fn)
    return yes


@function("tf.function tensorflow.function do_not_convert")
def traced_function(func: Any = None, **_: Any) -> Any:
    return NotImplemented if func is None else func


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
