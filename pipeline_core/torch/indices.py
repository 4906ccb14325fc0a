"""A tensor's methods that find or count examples, from which programs build subsets and weights."""

from typing import Self

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.limits import check_array
from pipeline_core.engine.values import Array
from pipeline_core.interpreter.execution import execution
from pipeline_core.torch import dtypes
from pipeline_core.torch.base import integer
from pipeline_core.torch.operators import Operators
from pipeline_core.torch.tensor_base import refusing_errors


class Indices(Operators):
    def _of_int64(self, array: Array | np.generic) -> Self:
        return type(self)(array.astype(np.int64))

    def _comparable(self, operation: str) -> Array:
        values = self.values
        if not values.ndim or values.dtype == dtypes.BOOL or np.isnan(values).any():
            raise Unsupported(f"{operation} of a scalar, of bools or of nan")
        execution().spend(values.size // 8)
        return values

    def nonzero(self, *, as_tuple: bool = False) -> Self | tuple[Self, ...]:
        if not self.ndim:
            raise Unsupported("nonzero of a scalar")
        check_array([self.numel(), self.ndim])
        found = np.argwhere(self.values)
        return tuple(map(self._of_int64, found.T)) if as_tuple else self._of_int64(found)

    def argmax(self, dim: int | None = None) -> Self:
        axis = None if dim is None else self._axis(dim)
        with refusing_errors("argmax"):
            return self._of_int64(self._comparable("argmax").argmax(axis))

    def argsort(self, dim: int = -1, descending: bool = False, *, stable: bool = False) -> Self:
        values, axis = self._comparable("argsort"), self._axis(dim)
        ranks = np.unique(values, return_inverse=True)[1].reshape(values.shape)
        if not (stable or np.diff(np.sort(ranks, axis), axis=axis).all()):
            raise Unsupported("the order of equal values in argsort, unless stable=True")
        return self._of_int64(np.argsort(-ranks if descending else ranks, axis, kind="stable"))

    def unique(self, *, return_counts: bool = False) -> Self | tuple[Self, Self]:
        if self.array.dtype.kind == "f":
            raise Unsupported("unique of floats")
        values, counts = np.unique(self.values, return_counts=True)
        return (self.like(values), self._of_int64(counts)) if return_counts else self.like(values)

    def bincount(self, *, minlength: int = 0) -> Self:
        if self.array.dtype != dtypes.INT64:
            raise Unsupported(f"bincount of {self.array.dtype}")
        check_array([max(self.values.max(initial=0), integer("minlength", minlength))])
        with refusing_errors("bincount"):
            return self._of_int64(np.bincount(self.values.astype(np.intp), minlength=minlength))
