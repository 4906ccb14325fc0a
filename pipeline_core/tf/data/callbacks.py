"""Where a pipeline calls the program's own Python: py_function and generators."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from pipeline_core.engine.data.function import Callback
from pipeline_core.engine.data.stage import require
from pipeline_core.engine.errors import (
    Failure,
    InvalidArgumentError,
    OpError,
    UnknownError,
    Unsupported,
    failure,
)
from pipeline_core.engine.values import Array, cause_of_misfit, fits
from pipeline_core.interpreter.calls import call
from pipeline_core.interpreter.default_integer import wide_data
from pipeline_core.tf.base import export
from pipeline_core.tf.data.dataset_base import Schema
from pipeline_core.tf.runtime import current, executing_eagerly
from pipeline_core.tf.shared_arrays import SharedArrays
from pipeline_core.tf.tensors import nest
from pipeline_core.tf.tensors.dtypes import STRING, DType, as_dtype, to_array
from pipeline_core.tf.tensors.tensor import (
    EagerTensor,
    Tensor,
    convert,
    outputs,
    static_value,
    to_numpy,
)


def note_side_effects(function: object) -> bool:
    """Note and return whether the function may have side effects."""
    if isinstance(function, type) and function is not range:
        raise Unsupported("a class in place of a function; wrap it in a lambda")
    found = (
        bool(function.has_side_effects(set()))
        if hasattr(function, "has_side_effects")
        else function is not range
    )
    if current().tracing:
        current().notes.side_effects.append(found)
    return found


def _call(function: Callable[..., Any], eager: bool, *arguments: Any) -> Any:
    """Call a function as TensorFlow does: untraced, with its errors turned into TensorFlow's."""
    runtime = current()
    before = runtime.eager, runtime.tracing
    runtime.eager, runtime.tracing = eager, False
    try:
        return call(function, *arguments)
    except Exception as error:
        # The interpreter marks the program's own errors. Any other error is our crash.
        if not (isinstance(error, Failure) or vars(error)):
            raise
        if isinstance(error, OpError | StopIteration | NotImplementedError | MemoryError):
            raise Unsupported(f"a {type(error).__name__} in Python that a dataset calls") from None
        kind = InvalidArgumentError if isinstance(error, ValueError | TypeError) else UnknownError
        said = [f"the Python that it calls raised {type(error).__name__}"]
        raise kind(". ".join([*said, *getattr(error, "__notes__", ())])) from None
    finally:
        runtime.eager, runtime.tracing = before


def _as_numpy(value: Any, dtype: DType | None = None) -> Array:
    """NumPy's conversion, which cuts floats down to integers silently."""
    try:
        array = np.array(wide_data(value))
        if array.dtype.kind in "SUO":
            if dtype not in (None, STRING):
                raise Unsupported("other than numbers where numbers were declared")
            return to_array(value if isinstance(value, list | str | bytes) else array)
        if dtype is STRING and array.size:
            raise Unsupported("a number where a string was declared")
        if array.dtype == np.uint64 and not isinstance(value, np.ndarray | np.generic):
            raise Unsupported("a whole number beyond 64 bits in a tensor")
        return array.astype(dtype.numpy) if dtype else array
    except (ValueError, TypeError):
        raise InvalidArgumentError("the value is not a tensor of the declared dtype") from None


def _as_tensor(value: Any, dtype: DType) -> Array:
    return static_value("a result", value, dtype)


def generator_starter(
    generator: Callable[..., Any], schema: Schema
) -> Callable[..., Iterator[Any]]:
    """A function that starts one pass over the generator, and checks what it yields."""
    eager, runtime, end = current().eager, current(), object()
    strict = schema.structure is None and schema.specs[0][1] is None
    started: list[Any] = []
    arguments, results = SharedArrays(8), SharedArrays(2 * len(schema.parts))

    def element(value: Any) -> tuple[Array, ...]:
        try:
            arrays, leaves = [], nest.flatten_like(schema.structure, value)
        except Failure:
            raise InvalidArgumentError("a yielded element has another structure") from None
        for leaf, (dtype, shape) in zip(leaves, schema.specs, strict=True):
            array = _call(_as_tensor, True, leaf, dtype) if strict else _as_numpy(leaf, dtype)
            if shape is not None and not fits(array.shape, shape):
                cause = cause_of_misfit(array.shape, shape)
                raise InvalidArgumentError(f"a yielded shape is not {shape}", cause)
            arrays.append(array)
        results.watch(leaves, arrays)
        return tuple(arrays)

    def start(*arrays: Array) -> Iterator[tuple[Array, ...]]:
        arguments.check()
        results.clear()  # A generator may shuffle its data between two passes.
        arguments.watch(given := list(map(to_numpy, arrays)), arrays)
        made = _call(generator, eager, *given)
        if isinstance(made, Tensor | np.ndarray) and not (made.ndim and hasattr(made, "__array__")):
            raise Unsupported("a generator function that returns a scalar or a symbolic tensor")
        require(hasattr(made, "__iter__"), "the function gave nothing to iterate over")
        source = iter(made)
        # Whatever an earlier pass read ahead is lost to a pass that shares its iterator.
        if started and started[0] is source:
            runtime.world.shares_generator = True
        started[:] = [source]
        return map(element, yielded(source))

    def yielded(source: Iterator[Any]) -> Iterator[Any]:
        while (value := _call(next, eager or strict, source, end)) is not end:
            results.check()
            yield value
        results.check()
        arguments.check()

    return start


def _python_op(on_tensors: bool, func: Any, inp: Any, tout: Any) -> Any:
    if tout is None or (func is None) != (inp is None):
        raise failure(TypeError, "give func, inp and Tout, or only Tout for a decorator")
    if func is None:
        return lambda decorated: lambda *args: _python_op(on_tensors, decorated, args, tout)
    if not isinstance(inp, list | tuple) or not callable(func):
        raise Unsupported("other than a function and a list of its inputs")
    several = isinstance(tout, list | tuple)
    dtypes = [as_dtype(dtype) for dtype in (tout if several else [tout])]
    if any(value is None for value in inp):
        raise Unsupported("None among the inputs")
    tensors = [convert(value) for value in inp]
    note_side_effects(func)
    run = partial(_on_tensors, func, dtypes)
    if not on_tensors:
        shared = SharedArrays(2 * (len(tensors) + len(dtypes)))
        run = partial(_on_arrays, func, dtypes, current().eager, shared)
    if executing_eagerly():
        if not on_tensors:
            raise Unsupported("numpy_function outside a dataset or a graph; call the function")
        results: list[Any] = list(map(EagerTensor, run(*(static_value("inp", t) for t in tensors))))
    else:
        inputs = tuple(tensor.output for tensor in tensors)
        node = Callback(current().site(), inputs, run)
        results = outputs(node, [(dtype, None) for dtype in dtypes])
        if current().tracing:
            current().notes.callbacks.append(results[0].output.node if results else node)
        elif not dtypes:
            raise Unsupported("a py_func without results in a graph; return a value")
    return results if several else results[0]


def _listed(result: Any, dtypes: list[DType]) -> list[Any]:
    results = list(result) if isinstance(result, list | tuple) else [result]
    if result is None and not dtypes:
        return []
    if result is None or len(results) != len(dtypes):
        raise Unsupported("a function that returns other than one value for each dtype in Tout")
    return results


def _on_tensors(func: Any, dtypes: list[DType], *arrays: Array) -> list[Array]:
    results = _listed(_call(func, True, *map(EagerTensor, arrays)), dtypes)
    return [_call(_as_tensor, True, *pair) for pair in zip(results, dtypes, strict=True)]


def _on_arrays(
    func: Any, dtypes: list[DType], eager: bool, shared: SharedArrays, *arrays: Array
) -> list[Array]:
    shared.watch(given := list(map(to_numpy, arrays)), arrays)
    returned = _listed(_call(func, eager, *given), dtypes)
    shared.check()
    shared.watch(returned, results := list(map(_as_numpy, returned)))
    for array, dtype in zip(results, dtypes, strict=True):
        require(array.dtype == dtype.numpy, f"it returned {array.dtype}, but Tout is {dtype.name}")
    return results


@export("py_function")
def py_function(func: Any = None, inp: Any = None, Tout: Any = None, name: Any = None) -> Any:
    return _python_op(True, func, inp, Tout)


@export("numpy_function", v1="py_func")
def numpy_function(
    func: Any = None, inp: Any = None, Tout: Any = None, stateful: Any = True, name: Any = None
) -> Any:
    if stateful is not True:
        raise Unsupported("stateful=False")
    return _python_op(False, func, inp, Tout)
