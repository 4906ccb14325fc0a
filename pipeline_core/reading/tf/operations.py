"""Operations that stay opaque, but whose result has a known structure, shape or length."""

from typing import Any

from pipeline_core.reading.arrays import dtype_name, result_with, sizes
from pipeline_core.reading.library import called_name
from pipeline_core.reading.opaque import Opaque, as_tensor, derived
from pipeline_core.reading.state import state
from pipeline_core.reading.tf.handlers import function
from pipeline_core.reading.tf.sources import csv_columns

# Images


@function("decode_jpeg decode_png decode_bmp")
def decode_image(contents: Any = None, channels: Any = None, **kwargs: Any) -> Opaque:
    depth = channels if isinstance(channels, int) and channels else None
    return result_with(
        contents, shape=(None, None, depth), dtype=dtype_name(kwargs.get("dtype", "uint8"))
    )


@function("image.resize resize_images resize_with_crop_or_pad resize_image_with_crop_or_pad")
def resize(images: Any = None, *args: Any, **kwargs: Any) -> Opaque:
    image, pads = as_tensor(images), "pad" in called_name()
    size = sizes(args[:2] if pads else args[0] if args else kwargs.get("size")) or ()
    keeps_ratio = kwargs.get("preserve_aspect_ratio", False) is not False
    known = len(size) == 2 and image.shape is not None and len(image.shape) > 2 and not keeps_ratio
    shape = (*image.shape[:-3], *size, image.shape[-1]) if known and image.shape else None
    is_plain = not pads and len(args) < 2 and "method" not in kwargs
    return result_with(images, shape=shape, dtype=image.dtype if pads else "float32" * is_plain)


@function(
    "random_flip_left_right random_flip_up_down random_brightness random_contrast random_hue "
    "random_saturation flip_left_right flip_up_down clip_by_value"
)
def same_shape(image: Any = None, *args: Any, **kwargs: Any) -> Opaque:
    source = as_tensor(image)
    return result_with(image, args, kwargs=kwargs, shape=source.shape, dtype=source.dtype)


# Records


@function("FixedLenFeature")
def fixed_len_feature(shape: Any = None, dtype: Any = None, *args: Any, **_: Any) -> Opaque:
    return Opaque(shape=sizes(shape), dtype=dtype_name(dtype))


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
        return derived(inputs, result, dtype=dtype_name(Tout))
    parts = result if isinstance(result, tuple | list) and len(result) == len(Tout) else None
    return [
        derived(
            parts[i] if parts else inputs[min(i, len(inputs) - 1) :][:1],
            inputs,
            dtype=dtype_name(kind),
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
