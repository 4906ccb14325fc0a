"""`tf.lookup`: tables that never change. Eager execution fills them as they are made."""

from typing import Any

import numpy as np

from pipeline_core.engine.errors import FailedPreconditionError, Unsupported, failure
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.tf.base import export
from pipeline_core.tf.runtime import executing_eagerly
from pipeline_core.tf.tensors.dtypes import INT64, optional_dtype
from pipeline_core.tf.tensors.op_helpers import as_dense
from pipeline_core.tf.tensors.tensor import Tensor, apply, convert, static_value

_KINDS = ("string", "int32", "int64")
_NO_KERNEL = ("int32", "int64")  # TensorFlow has no table of such keys and values.


@export("lookup.KeyValueTensorInitializer")
class KeyValueTensorInitializer(Exposed):
    def __init__(
        self, keys: Any, values: Any, key_dtype: Any = None, value_dtype: Any = None
    ) -> None:
        if not executing_eagerly():
            raise Unsupported("making a lookup table in a graph or a traced function")
        self.keys = as_dense(keys, dtype=optional_dtype(key_dtype))
        self.values = as_dense(values, dtype=optional_dtype(value_dtype))
        if self.keys.ndim != 1 or self.keys.static != self.values.static:
            raise Unsupported("a table of other than one value for each key")
        if self.keys.dtype.name not in _KINDS or self.values.dtype.name not in _KINDS:
            raise Unsupported(f"a table of other than {', '.join(_KINDS)}")


@export("lookup.StaticHashTable")
class StaticHashTable(Exposed):
    NAMES = ("lookup", "size", "key_dtype", "value_dtype")

    def __init__(
        self, initializer: KeyValueTensorInitializer, default_value: Any, name: Any = None
    ) -> None:
        self.key_dtype, self.value_dtype = initializer.keys.dtype, initializer.values.dtype
        if not executing_eagerly() or (self.key_dtype.name, self.value_dtype.name) == _NO_KERNEL:
            raise Unsupported("this lookup table")
        default = static_value("default_value", default_value, self.value_dtype)
        if default.ndim:
            raise Unsupported("a default_value of other than one value")
        self._default = default.item()
        self._entries: dict[Any, Any] = {}
        keys, values = (static_value("a table", t) for t in (initializer.keys, initializer.values))
        for key, value in zip(keys.tolist(), values.tolist(), strict=True):
            if self._entries.setdefault(key, value) != value:
                raise FailedPreconditionError("the table has two values for one key")

    def lookup(self, keys: Any, name: Any = None) -> Tensor:
        if not isinstance(keys, Tensor):
            raise Unsupported("looking up other than a tensor; use tf.constant")
        if as_dense(keys).dtype is not self.key_dtype:
            raise failure(TypeError, f"the table's keys are of {self.key_dtype.name}")
        find = np.frompyfunc(lambda key: self._entries.get(key, self._default), 1, 1)
        return apply(find, [keys], (self.value_dtype, keys.static))

    __getitem__ = lookup

    def size(self, name: Any = None) -> Tensor:
        return apply(lambda size: size, [convert(len(self._entries), INT64)], (INT64, ()))
