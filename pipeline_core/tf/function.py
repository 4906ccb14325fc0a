"""`tf.function`, for functions that only compute. Python runs once for each signature."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline_core.engine.data.function import Body
from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.values import Array
from pipeline_core.interpreter.calls import call
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.tf.base import export
from pipeline_core.tf.data.dataset_base import Schema
from pipeline_core.tf.data.tracing import trace
from pipeline_core.tf.runtime import current
from pipeline_core.tf.tensors import nest
from pipeline_core.tf.tensors.tensor import Spec, Tensor, apply_many, convert


@dataclass(frozen=True)
class _ConcreteFunction:
    signature: Any
    body: Body
    specs: list[Spec]
    result: Any  # What the trace returned. Only its structure and its Nones matter.

    def compute(self, *arrays: Array) -> list[Array]:
        current().world.spend(self.body.cost)
        return self.body.compute(current().world, arrays)


class TracedFunction(Exposed):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        # The program's own functions can tell their arguments by name, with defaults filled in.
        self._bind = getattr(function, "bind", lambda *args, **kwargs: {"": (args, kwargs)})
        self._traces: list[_ConcreteFunction] = []

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        raise Unsupported("tf.function on a method")

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if not current().eager:
            raise Unsupported("tf.function in graph mode")
        leaves = [_argument(leaf) for leaf in nest.flatten((args, kwargs), True)]
        tensors = [leaf for leaf in leaves if isinstance(leaf, Tensor)]

        def given(substitutes: Any) -> Any:
            supply = iter(substitutes)
            filled = [next(supply) if isinstance(leaf, Tensor) else leaf for leaf in leaves]
            return nest.pack((args, kwargs), filled, True)

        # One trace takes its tensors in one order, which keywords could change.
        marked = given(slice(place, tensor.spec) for place, tensor in enumerate(tensors))
        signature = self._bind(*marked[0], **marked[1])
        if len(tensors) > 1 and any(isinstance(x, Tensor) for x in nest.flatten(kwargs, True)):
            raise Unsupported("several tensors for a tf.function, with some given by keyword")
        current().world.spend(1 + len(self._traces) // 8)
        concrete = next((t for t in self._traces if t.signature == signature), None)
        if concrete is None:
            concrete = self._trace(signature, given, tensors)
            self._traces.append(concrete)
        made = iter(apply_many(concrete.compute, tensors, concrete.specs))
        results = [x if x is None else next(made) for x in nest.flatten(concrete.result, True)]
        return nest.pack(concrete.result, results, True)

    def _trace(
        self, signature: Any, given: Callable[[Any], Any], tensors: list[Tensor]
    ) -> _ConcreteFunction:
        returned = []

        def run(*parameters: Tensor) -> Any:
            args, kwargs = given(parameters)
            names = {id(value): name for name, value in self._bind(*args, **kwargs).items()}
            for parameter in parameters:
                name = names.get(id(parameter), "?")
                parameter.label = f"{name}:0" if name.isascii() and name.islower() else None
            returned.append(call(self._function, *args, **kwargs))
            # A trace needs at least one result, so a spare 0 is added.
            return *(x for x in nest.flatten(returned[0], True) if x is not None), 0

        body, schema = trace(run, Schema((None,) * len(tensors), tuple(t.spec for t in tensors)))
        if body.stateful or body.captures or body.datasets:
            raise Unsupported("a tf.function that does more than compute tensors; remove it")
        return _ConcreteFunction(signature, body, schema.specs, returned[0])


def _argument(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return convert(value)
    if not isinstance(value, Tensor | int | float | str | bytes | None):
        raise Unsupported(f"a {type(value).__name__} as an argument of a tf.function")
    return value


@export("function")
def function(func: Any = None) -> Any:
    return function if func is None else TracedFunction(func)
