"""Operations on tensors of strings, which are bytes."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from pipeline_core.engine.errors import InvalidArgumentError, Unsupported, failure
from pipeline_core.engine.limits import check_size
from pipeline_core.engine.values import Array, Shape
from pipeline_core.tf.base import export, flag, integer, text
from pipeline_core.tf.runtime import executing_eagerly
from pipeline_core.tf.tensors.dtypes import INT32, STRING, DType
from pipeline_core.tf.tensors.op_helpers import (
    as_dense,
    as_indices,
    axis_of,
    new_or_old,
    op_error,
    operand,
    shaped,
)
from pipeline_core.tf.tensors.reductions import reduced
from pipeline_core.tf.tensors.shapes import merge
from pipeline_core.tf.tensors.sparse_and_ragged import ROWS, pack_rows
from pipeline_core.tf.tensors.tensor import Tensor, apply, static_value


def map_strings(function: Callable[..., Any], value: Any, dtype: DType = STRING) -> Tensor:
    tensor = operand(value, STRING)
    return apply(np.frompyfunc(function, 1, 1), [tensor], (dtype, tensor.static))


def decode_utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise Unsupported("this operation on text that is not UTF-8") from None


def one_string(name: str, value: Any) -> bytes:
    """The bytes of an argument that is given as text or as a constant tensor."""
    return text(name, static_value(name, value)[()] if isinstance(value, Tensor) else value)


export("strings.lower")(lambda input, *, name=None: map_strings(bytes.lower, input))
export("strings.upper")(lambda input, *, name=None: map_strings(bytes.upper, input))
export("strings.strip", v1="string_strip")(lambda input, name=None: map_strings(bytes.strip, input))


@export("strings.length")
def length(input: Any, *, unit: Any = "BYTE", name: Any = None) -> Tensor:
    counters = {b"BYTE": len, b"UTF8_CHAR": lambda data: sum(b & 0xC0 != 0x80 for b in data)}
    if (counter := counters.get(text("unit", unit))) is None:
        raise Unsupported('a unit other than "BYTE" or "UTF8_CHAR"')
    return map_strings(counter, input, INT32)


@export("strings.substr", v1="substr")
def substr(input: Any, pos: Any, len: Any, *, name: Any = None) -> Tensor:
    def cut(data: bytes, start: int, size: int) -> bytes:
        if abs(start) > data.__len__():
            raise InvalidArgumentError(f"position {start} lies outside the string")
        return data[start:][: size if size >= 0 else None]

    tensor, bounds = operand(input, STRING), [as_indices(pos), as_indices(len)]
    lenient = executing_eagerly() and isinstance(pos, Tensor) != isinstance(len, Tensor)
    if any(b.static != () or not (lenient or b.dtype is bounds[0].dtype) for b in bounds):
        raise Unsupported("tf.strings.substr with other than one position and length of one dtype")
    return apply(np.frompyfunc(cut, 3, 1), [tensor, *bounds], tensor.spec)


def _joined(separator: bytes, parts: Any) -> bytes:
    check_size(sum(map(len, parts)) + len(separator) * len(parts))
    return separator.join(parts)


@export("strings.join", v1="string_join")
def join(inputs: Any, separator: Any = "", name: Any = None) -> Tensor:
    if isinstance(inputs, Tensor) and not executing_eagerly():
        raise failure(TypeError, "tf.strings.join takes a list; see tf.strings.reduce_join")
    if not (isinstance(inputs, list | tuple) or getattr(inputs, "ndim", None)) or not len(inputs):
        raise Unsupported("tf.strings.join of other than a list of strings")
    between, tensors = text("separator", separator), [as_dense(x, "O") for x in inputs]

    def rule(*tensors: Tensor) -> Shape | None:
        return reduce(merge, [tensor.static for tensor in tensors if tensor.static != ()] or [()])

    compute = np.frompyfunc(lambda *parts: _joined(between, parts), len(tensors), 1)
    return shaped(compute, rule, tensors)


@export("strings.reduce_join", v1="reduce_join")
def reduce_join(inputs: Any, axis: Any = None, *, separator: Any = "", name: Any = None) -> Tensor:
    between = text("separator", separator)
    axes = None if axis is None else (integer("axis", axis),)

    def compute(array: Array) -> Any:
        rows = array.ravel() if axes is None else np.moveaxis(array, axes[0], -1)
        joined = [_joined(between, rows[at].tolist()) for at in np.ndindex(rows.shape[:-1])]
        return np.array(joined, object).reshape(rows.shape[:-1])

    tensor = as_dense(inputs, "O")
    if axes and tensor.static is not None:
        axis_of(tensor, axes[0])
    return shaped(compute, lambda t: reduced(t.static, axes), [tensor])


@export("as_string strings.as_string", v1="dtypes.as_string")
def as_string(input: Any, precision: Any = -1, *, name: Any = None) -> Tensor:
    tensor, digits = as_dense(input, "bifO"), integer("precision", precision)
    if not -1 <= digits <= 50 or (digits >= 0 and not tensor.dtype.is_floating):
        raise Unsupported("this precision")
    forms: dict[str, Callable[[Any], bytes]] = {
        "b": lambda value: b"true" if value else b"false",
        "i": lambda value: b"%d" % value,
        "f": lambda value: b"%.*f" % (6 if digits < 0 else digits, value),
        "O": bytes,
    }
    return apply(np.frompyfunc(forms[tensor.dtype.kind], 1, 1), [tensor], (STRING, tensor.static))


def _rows(tensor: Tensor, layout: str, pieces: Callable[[bytes], list[bytes]]) -> Tensor:
    dtype = ROWS[layout, STRING]

    def compute(array: Array) -> Array:
        return pack_rows([pieces(data) for data in array.ravel().tolist()], array.shape, dtype)

    return apply(compute, [tensor], (dtype, tensor.static))


def _splitter(sep: Any, maxsplit: Any) -> Callable[[bytes], list[bytes]]:
    separator, most = one_string("sep", "" if sep is None else sep), integer("maxsplit", maxsplit)

    def pieces(data: bytes) -> list[bytes]:
        found = data.split(separator or None, most) if most else [data]
        # Unlike Python, TensorFlow keeps an empty rest after the last split at white space.
        return found + [b""] * (not separator and len(found) == most)

    return pieces


@export(v2="strings.split")
def split(input: Any, sep: Any = None, maxsplit: Any = -1, name: Any = None) -> Tensor:
    return _split(input, _splitter(sep, maxsplit))


@export("strings.bytes_split")
def bytes_split(input: Any, name: Any = None) -> Tensor:
    return _split(as_dense(input, "O"), lambda data: [bytes([byte]) for byte in data])


@export("strings.unicode_split")
def unicode_split(input: Any, input_encoding: Any, *, name: Any = None) -> Tensor:
    if text("input_encoding", input_encoding) != b"UTF-8":
        raise Unsupported('an encoding other than "UTF-8"')
    return _split(
        as_dense(input, "O"), lambda data: [letter.encode() for letter in decode_utf8(data)]
    )


def _split(input: Any, pieces: Callable[[bytes], list[bytes]]) -> Tensor:
    tensor = as_dense(input, dtype=STRING)
    if tensor.static == ():
        return apply(lambda data: pieces(data.item()), [tensor], (STRING, (None,)))
    if tensor.ndim != 1:
        raise Unsupported("splitting other than one string or a vector of them")
    return _rows(tensor, "ragged", pieces)


@export(v1="strings.split")
def split_v1(input: Any, sep: Any = None, maxsplit: Any = -1) -> Tensor:
    tensor = as_dense(input, dtype=STRING)
    if tensor.ndim != 1:
        raise Unsupported("splitting other than a vector of strings; write [text]")
    return _rows(tensor, "sparse", _splitter(sep, maxsplit))


@export(v1="string_split")
def string_split(
    source: Any, sep: Any = None, skip_empty: Any = True, delimiter: Any = None
) -> Tensor:
    """Unlike in `strings.split`, each byte of `sep` is a separator by itself."""
    tensor, given = as_dense(source, dtype=STRING), new_or_old(sep, delimiter)
    marks = one_string("sep", " " if given is None else given)
    skips = flag("skip_empty", skip_empty)
    if tensor.ndim not in (1, None):
        raise op_error("tf.string_split needs a vector of strings; write [text]")
    table = bytes.maketrans(marks, marks[:1] * len(marks))

    def pieces(data: bytes) -> list[bytes]:
        if not marks or not data:
            return [bytes([byte]) for byte in data]
        return [piece for piece in data.translate(table).split(marks[:1]) if piece or not skips]

    return _rows(tensor, "sparse", pieces)


@export("compat.as_bytes")
def as_bytes(bytes_or_text: Any) -> bytes:
    if isinstance(bytes_or_text, Tensor | np.ndarray | np.number):
        raise Unsupported("a tensor or an array as text; use its bytes")
    if not isinstance(bytes_or_text, str | bytes):
        raise failure(TypeError, "expected text or bytes")
    return bytes_or_text.encode() if isinstance(bytes_or_text, str) else bytes_or_text


@export("compat.as_str compat.as_text")
def as_text(bytes_or_text: Any) -> str:
    return decode_utf8(as_bytes(bytes_or_text))
