"""`tf.train.Example` and its parts: protobuf's own messages, behind proxies with allow-lists."""

from collections.abc import Callable, Iterator, Mapping, Sized
from functools import partial
from typing import Any

import numpy as np

from pipeline_core.engine import message_formats, messages
from pipeline_core.engine.errors import Failure, Unsupported, failure
from pipeline_core.engine.limits import check_size
from pipeline_core.interpreter.default_integer import wide_data
from pipeline_core.interpreter.exposed import Exposed, ExposedSequence
from pipeline_core.tf.base import export
from pipeline_core.tf.runtime import current
from pipeline_core.tf.tensors.tensor import EagerTensor

METHODS = (
    *("SerializeToString", "ParseFromString", "MergeFromString", "CopyFrom", "MergeFrom"),
    *("WhichOneof", "HasField", "ByteSize", "Clear"),
)


class DecodeError(Failure):
    pass


def _unwrapped(value: Any) -> Any:
    if isinstance(value, _Proxy):
        if isinstance(value, Message):
            check_size(64 * value.proto.ByteSize())  # Merging into itself doubles it.
        return value.proto
    if isinstance(value, Exposed) and not isinstance(value, EagerTensor):
        raise Unsupported(f"a {type(value).__name__} in a message")
    if isinstance(value, bool):
        raise Unsupported("a bool in a message, which only some versions of protobuf take; use int")
    if isinstance(value, dict):
        return {key: _unwrapped(item) for key, item in value.items()}
    if isinstance(value, Sized) and not isinstance(value, bytes | np.ndarray | EagerTensor):
        check_size(16 * len(value))
    if isinstance(value, list | tuple | Iterator):
        return [_unwrapped(item) for item in value]
    return value


def _wrapped(value: Any) -> Any:
    if value is None or isinstance(value, int | float | str | bytes):
        return value
    if isinstance(value, list):
        return [_wrapped(item) for item in value]
    if hasattr(value, "DESCRIPTOR"):
        return Message(value)
    return Map(value) if isinstance(value, Mapping) else Repeated(value)


def _call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    given, named = _unwrapped(args), _unwrapped(kwargs)
    try:
        return _wrapped(function(*given, **named))
    except Failure:
        raise
    except (TypeError, ValueError, IndexError, AttributeError, OverflowError) as error:
        if isinstance(error, UnicodeError):
            raise Unsupported("a name that is not UTF-8 in a message") from None
        raise failure(type(error), str(error)) from None
    except Exception as error:
        if type(error).__name__ != DecodeError.__name__:
            raise
        raise DecodeError("the bytes are not a message of this type") from None


class _Proxy(Exposed):
    def __init__(self, proto: Any) -> None:
        self.proto = proto

    def __getattr__(self, name: str) -> Any:
        if name not in self.NAMES:
            raise AttributeError(name)
        found = getattr(self.proto, name)
        return partial(_call, found) if callable(found) else _wrapped(found)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, np.ndarray | np.generic | EagerTensor):
            raise Unsupported("comparing part of a message with an array; make a list of it")
        return bool(self.proto == _unwrapped(other))


class Message(_Proxy):
    def __init__(self, proto: Any) -> None:
        super().__init__(proto)
        fields = proto.DESCRIPTOR.fields_by_name
        vars(self)["NAMES"] = (*fields, *METHODS)

    def SerializeToString(self, deterministic: Any = None) -> bytes:
        if not deterministic:
            current().loose_keys.update(messages.loose_keys(self.proto))
        return message_formats.as_bytes(self.proto)

    def __repr__(self) -> str:
        return message_formats.as_text(self.proto)


class _Container(_Proxy):
    def __len__(self) -> int:
        return len(self.proto)

    def __getitem__(self, key: Any) -> Any:
        return _call(self.proto.__getitem__, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        _call(self.proto.__setitem__, key, value)


class Repeated(_Container, ExposedSequence):
    NAMES = ("append", "extend", "add", "pop")

    def __iter__(self) -> Iterator[Any]:
        return map(_wrapped, list(self.proto))

    def extend(self, values: Any) -> None:
        check_size(32 * len(self))
        _call(self.proto.extend, values)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array(wide_data(list(self.proto)), dtype)

    def __repr__(self) -> str:
        return repr(list(self))


class Map(_Container):
    """A map field. In TensorFlow, the order of its keys changes from one process to the next."""

    NAMES = ("get", "keys", "values", "items")

    def __contains__(self, key: Any) -> bool:
        return bool(_call(self.proto.__contains__, key))

    def __iter__(self) -> Iterator[str]:
        if len(self) > 1:
            current().world.nondeterminism.add("order")
        return iter(sorted(self.proto))

    def keys(self) -> "_View":
        return _View(self, lambda key: key)

    def values(self) -> "_View":
        return _View(self, self.__getitem__)

    def items(self) -> "_View":
        return _View(self, lambda key: (key, self[key]))

    def __repr__(self) -> str:
        return repr(dict(self.items()))


class _View(Exposed):
    def __init__(self, entries: Map, entry: Callable[[str], Any]) -> None:
        self._entries, self._entry = entries, entry

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Any]:
        return map(self._entry, self._entries)


class _MessageClass(Exposed):
    NAMES = ("FromString",)

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, /, *args: Any, **fields: Any) -> Any:
        return _call(messages.message_class(self._name), *args, **fields)

    def FromString(self, data: Any) -> Any:
        return _call(messages.message_class(self._name).FromString, data)


for _name in messages.MESSAGES:
    export(f"train.{_name}")(_MessageClass(_name))
