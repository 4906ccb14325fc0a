"""Writing TFRecord files, and building and parsing the messages in them."""

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from pipeline_core.engine import messages
from pipeline_core.engine.errors import InvalidArgumentError, Unsupported
from pipeline_core.engine.records import frame
from pipeline_core.engine.values import Array
from pipeline_core.tf.base import Exposed, export, failure, refuse
from pipeline_core.tf.dtypes import STRING, as_dtype, to_array
from pipeline_core.tf.runtime import current
from pipeline_core.tf.shapes import as_shape
from pipeline_core.tf.tensor import Spec, Tensor, apply_many, convert

_KINDS = {"int64": "int64_list", "float32": "float_list", "string": "bytes_list"}


@export("io.TFRecordWriter", v1="python_io.TFRecordWriter")
class TFRecordWriter(Exposed):
    NAMES = ("write", "close")

    def __init__(self, path: str, options: Any = None) -> None:
        refuse(options=options or None)
        if "/" in path:
            raise Unsupported("writing into a folder")
        self._name = path.encode()
        self._records: list[bytes] | None = []
        current().world.files[self._name] = b""

    def write(self, record: bytes | str) -> None:
        if self._records is None:
            raise Unsupported("writing to a closed TFRecordWriter")
        self._records.append(frame(record.encode() if isinstance(record, str) else record))

    def close(self) -> None:
        if self._records is not None:
            current().world.files[self._name] = b"".join(self._records)
        self._records = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Message(Exposed):
    NAMES = ("SerializeToString",)

    def __init__(self, proto: Any) -> None:
        self.proto = proto

    def SerializeToString(self) -> bytes:
        return bytes(self.proto.SerializeToString(deterministic=True))


def message_maker(name: str) -> Callable[..., Message]:
    def make(**fields: Any) -> Message:
        return Message(messages.message_class(name)(**_unwrapped(fields)))

    return make


for _name in messages.MESSAGES:
    export(f"train.{_name}")(message_maker(_name))


def _unwrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unwrapped(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_unwrapped(item) for item in value]
    return value.proto if isinstance(value, Message) else value


class _Feature(Exposed):
    def __init__(self, shape: Any, dtype: Any) -> None:
        sizes = as_shape(shape)
        self.dtype = as_dtype(dtype)
        if sizes is None or None in sizes or self.dtype.name not in _KINDS:
            raise Unsupported("a feature other than int64, float32 or string of a fixed shape")
        self.shape = tuple(size or 0 for size in sizes)

    def read(self, key: str, feature: Any) -> Array:
        kind, values = messages.feature_values(feature)
        if kind != _KINDS[self.dtype.name] or len(values) != math.prod(self.shape):
            raise InvalidArgumentError(
                f"feature {key} is not {self.dtype.name} of shape {list(self.shape)}"
            )
        return np.array(values, self.dtype.numpy).reshape(self.shape)


@export("io.FixedLenFeature", v1="FixedLenFeature")
class FixedLenFeature(_Feature):
    def __init__(self, shape: Any, dtype: Any, default_value: Any = None) -> None:
        super().__init__(shape, dtype)
        self.spec: Spec = self.dtype, self.shape
        self.default = None if default_value is None else to_array(default_value, self.dtype)

    def parse(self, key: str, example: Any) -> Array:
        feature = example.context.feature.get(key)
        if feature is not None and feature.WhichOneof("kind"):
            return self.read(key, feature)
        if self.default is None:
            raise InvalidArgumentError(f"feature {key} is required but could not be found")
        return self.default.reshape(self.shape)


@export("io.FixedLenSequenceFeature", v1="FixedLenSequenceFeature")
class FixedLenSequenceFeature(_Feature):
    def __init__(self, shape: Any, dtype: Any, allow_missing: Any = False) -> None:
        super().__init__(shape, dtype)
        self.spec: Spec = self.dtype, (None, *self.shape)
        self.allow_missing = allow_missing

    def parse(self, key: str, example: Any) -> Array:
        steps = example.feature_lists.feature_list.get(key)
        if steps is None and not self.allow_missing:
            raise InvalidArgumentError(f"feature list {key} is required but could not be found")
        rows = [self.read(key, feature) for feature in (steps.feature if steps else ())]
        return np.stack(rows) if rows else np.empty((0, *self.shape), self.dtype.numpy)


@export("io.parse_single_sequence_example", v1="parse_single_sequence_example")
def parse_single_sequence_example(
    serialized: Any, context_features: Any = None, sequence_features: Any = None
) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    context = sorted((context_features or {}).items())
    sequence = sorted((sequence_features or {}).items())
    if not context and not sequence:
        raise failure(ValueError, "no features were named")
    record = convert(serialized, STRING)
    if (
        record.static not in ((), None)
        or not all(isinstance(feature, FixedLenFeature) for _, feature in context)
        or not all(isinstance(feature, FixedLenSequenceFeature) for _, feature in sequence)
    ):
        raise Unsupported("parsing other than one record, with fixed-length features")

    def parse(data: Array) -> list[Array]:
        example = None if data.ndim else messages.parse(data.item())
        if example is None:
            raise InvalidArgumentError("could not parse the record")
        return [feature.parse(key, example) for key, feature in context + sequence]

    tensors = iter(apply_many(parse, [record], [f.spec for _, f in context + sequence]))
    return {key: next(tensors) for key, _ in context}, {key: next(tensors) for key, _ in sequence}


@export("io.parse_single_example", v1="parse_single_example")
def parse_single_example(serialized: Any, features: Any) -> dict[str, Tensor]:
    return parse_single_sequence_example(serialized, features)[0]


def compression_of(options: Any) -> str:
    refuse(options=options)
    return ""
