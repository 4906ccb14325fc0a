"""Floats whose last bits depend on how TensorFlow groups the work are refused."""

from collections.abc import Callable
from functools import reduce
from itertools import permutations
from typing import NoReturn

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.graph import Node
from pipeline_core.engine.values import Array
from pipeline_core.tf.runtime import current, executing_eagerly
from pipeline_core.tf.tensors.tensor import Tensor, apply

_FAMILIES = ((np.add, np.subtract), (np.multiply, np.divide))
_MOST_TERMS = 4

Term = tuple[Tensor, bool]  # True if it is subtracted, or divided by.


def _refuse(what: str, instead: str) -> NoReturn:
    raise Unsupported(f"{what}, whose last digits TensorFlow may round differently; {instead}")


def check_sum(array: Array, axis: tuple[int, ...] | None = None) -> None:
    """Refuse a sum unless it is exact in every order, or has only one order."""
    if array.dtype.kind != "f" or array.size <= 2 * array.sum(axis).size:
        return
    wide = array.astype(np.float64)
    _, exponent = np.frexp(np.abs(wide).sum(axis, keepdims=True))
    if (np.ldexp(wide, np.finfo(array.dtype).nmant + 1 - exponent) % 1 > 0).any():
        _refuse("a sum of these floats", "add them up in NumPy")


def check_exact(result: Array, precise: Array, what: str) -> Array:
    if not np.array_equal(result, precise):
        _refuse(what, "use whole numbers, or NumPy")
    return result


def _is_power_of_two(tensor: Tensor) -> bool:
    return tensor.constant is not None and bool((abs(np.frexp(tensor.constant)[0]) == 0.5).all())


def regroupable(function: np.ufunc, x: Tensor, y: Tensor, plain: Callable[[], Tensor]) -> Tensor:
    """The result of `plain()`, refused when it is run if a graph's optimiser could change it.

    The optimiser folds the constants of a sum or product together. In a session it also divides
    by a constant by multiplying with its reciprocal, unless the graph is tiny.
    """
    family = next((pair for pair in _FAMILIES if function in pair), None)
    if family is None or executing_eagerly() or not x.dtype.is_floating:
        return plain()
    result = plain()
    if result.constant is not None:
        return result
    inverse = function is family[1]
    if function is np.divide and y.constant is not None and not current().tracing:
        product = apply(lambda a, b: a * (1 / b), [x, y], result.spec)
        if type(x.output.node) is Node:
            product = apply(_require_same, [product, result], result.spec)
        result, y, inverse = product, apply(np.reciprocal, [y], y.spec), False
    terms: list[Term] = [
        (term, inverted != flip)
        for tensor, flip in ((x, False), (y, inverse))
        for term, inverted in (
            tensor.terms[1] if tensor.terms[:1] == (family,) else [(tensor, False)]
        )
    ]
    rounded = [t for t, _ in terms if family is _FAMILIES[0] or not _is_power_of_two(t)]
    if len(rounded) > 2:
        flags = [inverted for _, inverted in terms]
        inputs = [result, *(term for term, _ in terms)]
        result = apply(lambda a, *b: _check_orders(a, family, b, flags), inputs, result.spec)
    result.terms = family, terms
    return result


def _require_same(a: Array, b: Array) -> Array:
    if not np.array_equal(a, b, equal_nan=True):
        _refuse("this arithmetic on floats", "combine its constants first, or use NumPy")
    return a


def _check_orders(
    result: Array, family: tuple[np.ufunc, np.ufunc], arrays: tuple[Array, ...], flags: list[bool]
) -> Array:
    terms = list(zip(arrays, flags, strict=True))
    turns = (terms[i:] + terms[:i] for i in range(len(terms)))
    for order in permutations(terms) if len(terms) <= _MOST_TERMS else turns:
        if not order[0][1]:
            _require_same(
                result, reduce(lambda a, term: family[term[1]](a, term[0]), order[1:], order[0][0])
            )
    return result
