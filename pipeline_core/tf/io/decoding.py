"""Reading numbers out of bytes: raw, comma-separated, or a serialized tensor."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from pipeline_core.engine import messages
from pipeline_core.engine.errors import InvalidArgumentError, Unsupported, check_quotable, failure
from pipeline_core.engine.values import Array, string
from pipeline_core.tf.base import export, flag, text
from pipeline_core.tf.tensors.dtypes import FLOAT32, STRING, DType, as_dtype
from pipeline_core.tf.tensors.op_helpers import as_dense, named, operand
from pipeline_core.tf.tensors.tensor import Tensor, apply, apply_many, static_value

_INTEGER = re.compile(rb"\s*[-+]?\d{1,100}\s*")
_FLOAT = re.compile(rb"\s*[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf|nan)\s*", re.IGNORECASE)
_UNUSUAL_FLOAT = re.compile(rb"0x|inf|nan", re.IGNORECASE)
# The numbers by which a serialized tensor names its dtype.
_CODES = {"float32": 1, "float64": 2, "int32": 3, "uint8": 4, "int16": 5, "int8": 6}
_CODES |= {"string": 7, "int64": 9, "bool": 10}


def _parse_number(field: bytes, dtype: DType) -> Any:
    unusual = dtype.is_floating and _UNUSUAL_FLOAT.search(field) and not _FLOAT.fullmatch(field)
    if len(field) > 30 or unusual:
        raise Unsupported("reading a very long or unusual number from text")
    if dtype.is_floating and _FLOAT.fullmatch(field):
        return float(field)
    if dtype.is_integer and _INTEGER.fullmatch(field) and dtype.min <= int(field) <= dtype.max:
        return int(field)
    check_quotable(field)
    raise InvalidArgumentError(f"{field.decode(errors='replace')!r} is not a valid {dtype.name}")


@export("io.decode_raw", v1="decode_raw")
@named("DecodeRaw")
def decode_raw(
    input_bytes: Any, out_type: Any, little_endian: Any = True, *, name: Any = None
) -> Tensor:
    tensor, dtype = operand(input_bytes, STRING), as_dtype(out_type)
    if dtype.kind not in "iuf" or dtype.name in ("uint32", "uint64"):
        raise Unsupported(f"decode_raw to {dtype.name}")
    stored = dtype.numpy.newbyteorder("<" if flag("little_endian", little_endian) else ">")

    def compute(array: Array) -> Array:
        texts = array.ravel().tolist()
        if len(set(map(len, texts))) > 1:
            raise ValueError("decode_raw needs strings of equal length")
        width = len(texts[0]) // stored.itemsize if texts else 0
        return np.frombuffer(b"".join(texts), stored).reshape(*array.shape, width)

    return apply(
        compute, [tensor], (dtype, None if tensor.static is None else (*tensor.static, None))
    )


def csv_fields(line: bytes, delimiter: bytes, quotes: bool) -> list[bytes]:
    stop = re.escape(delimiter)
    quoted = rb'"((?:[^"]|"")*+)"|' if quotes else rb"(?!)()|"
    plain = rb"([^%s\r\n%s]*+)" % (stop, b'"' * quotes)
    pattern = re.compile(rb"[\r\n]*+(?:%s%s)(?:%s|\Z)" % (quoted, plain, stop))
    fields, position = [], 0
    while line[position:].lstrip(b"\r\n"):
        if (match := pattern.match(line, position)) is None:
            raise InvalidArgumentError("a field has a stray quote or line break")
        fields.append(match[2] if match[1] is None else match[1].replace(b'""', b'"'))
        position = match.end()
    return fields + [b""] * line.endswith(delimiter)


@export("io.decode_csv", v1="decode_csv")
@named("DecodeCSV")
def decode_csv(
    records: Any,
    record_defaults: Iterable[Any],
    field_delim: Any = ",",
    use_quote_delim: Any = True,
    *,
    na_value: Any = "",
    name: Any = None,
) -> list[Tensor]:
    tensor, quotes = as_dense(records, "O"), flag("use_quote_delim", use_quote_delim)
    if not isinstance(record_defaults, list | tuple) or any(d is None for d in record_defaults):
        raise Unsupported("record_defaults other than a list of values")
    defaults = [static_value("record_defaults", default) for default in record_defaults]
    dtypes = [as_dtype(default.dtype) for default in defaults]
    delimiter, absent = text("field_delim", field_delim), (b"", text("na_value", na_value))
    allowed = ("float32", "float64", "int32", "int64", "string")
    if len(delimiter) != 1 or any(d.size > 1 or d.ndim > 1 for d in defaults) or not defaults:
        raise Unsupported("other than a delimiter of one byte and one default for each column")
    if any(dtype.name not in allowed for dtype in dtypes):
        raise Unsupported(f"a column other than of {', '.join(allowed)}")

    def value(field: bytes, default: Array, dtype: DType) -> Any:
        if field not in absent:
            return field if dtype is STRING else _parse_number(field, dtype)
        if not default.size:
            raise InvalidArgumentError("a field is required but missing")
        return default.item()

    def compute(array: Array) -> list[Array]:
        rows = [csv_fields(line, delimiter, quotes) for line in array.ravel().tolist()]
        for row in rows:
            if len(row) != len(defaults):
                raise InvalidArgumentError(f"expected {len(defaults)} fields; got {len(row)}")
        return [
            np.array([value(row[i], default, dtype) for row in rows], dtype.numpy).reshape(
                array.shape
            )
            for i, (default, dtype) in enumerate(zip(defaults, dtypes, strict=True))
        ]

    return apply_many(compute, [tensor], [(dtype, tensor.static) for dtype in dtypes])


@export("strings.to_number", v1="string_to_number")
@named("StringToNumber")
def to_number(input: Any, out_type: Any = FLOAT32, name: Any = None) -> Tensor:
    tensor, dtype = operand(input, STRING), as_dtype(out_type)
    if dtype.name not in ("float32", "float64", "int32", "int64"):
        raise Unsupported(f"reading {dtype.name} from text")
    read = np.frompyfunc(lambda field: _parse_number(field, dtype), 1, 1)
    return apply(read, [tensor], (dtype, tensor.static))


def _code(dtype: DType) -> int:
    if dtype.name not in _CODES:
        raise Unsupported(f"a serialized tensor of {dtype.name}")
    return _CODES[dtype.name]


@export("io.serialize_tensor", v1="serialize_tensor")
def serialize_tensor(tensor: Any, name: Any = None) -> Tensor:
    values = as_dense(tensor)
    code = _code(values.dtype)

    def compute(array: Array) -> Array:
        shape = {"dim": [{"size": size} for size in array.shape]}
        proto = messages.message_class("TensorProto")(dtype=code, tensor_shape=shape)
        if array.dtype.hasobject:
            proto.string_val.extend(array.ravel().tolist())
        else:
            proto.tensor_content = array.tobytes()
        return string(proto.SerializeToString())

    return apply(compute, [values], (STRING, ()))


@export("io.parse_tensor", v1="parse_tensor")
def parse_tensor(serialized: Any, out_type: Any, name: Any = None) -> Tensor:
    dtype = as_dtype(out_type)
    code = _code(dtype)

    def compute(data: Array) -> Array:
        proto = None if data.ndim else messages.parse(data.item(), "TensorProto")
        if proto is None or proto.dtype != code:
            raise failure(ValueError, f"the bytes are not one serialized tensor of {dtype.name}")
        shape = [dim.size for dim in proto.tensor_shape.dim]
        values = (
            np.array(proto.string_val, object)
            if dtype is STRING
            else np.frombuffer(proto.tensor_content, dtype.numpy)
        )
        if values.size != math.prod(shape):
            raise Unsupported("a tensor that tf.io.serialize_tensor did not write")
        return values.reshape(shape)

    return apply(compute, [operand(serialized, STRING)], (dtype, None))
