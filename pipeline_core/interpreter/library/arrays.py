"""Everyday NumPy. Nothing here reaches a file, raw memory or a setting that outlives the run."""

from collections.abc import Callable
from importlib import import_module
from math import prod
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.long_len import long_len
from pipeline_core.interpreter.attributes import PerRun, allow
from pipeline_core.interpreter.calls import Guard, Native, constant_cost, estimated, guarded_members
from pipeline_core.interpreter.default_integer import call_numpy, wide_dtype
from pipeline_core.interpreter.execution import check_use, execution
from pipeline_core.interpreter.exposed import ExposedSequence, Module
from pipeline_core.interpreter.formatting import check_showable
from pipeline_core.interpreter.measurement import measure
from pipeline_core.interpreter.operators import check_broadcast, check_data, check_product
from pipeline_core.interpreter.program_errors import call_real

_KEYWORDS = {"axis", "axes", "dtype", "keepdims", "decimals", "ddof", "copy", "side", "kind"}
_KEYWORDS |= {"return_counts", "return_index", "return_inverse", "rtol", "atol", "shift", "k"}


def itemsize(dtype: Any, default: int = 8) -> int:
    if dtype is None:
        return default
    if not isinstance(dtype, str | type | np.dtype):
        raise Unsupported(f"a {type(dtype).__name__} as a NumPy dtype")
    found = call_real(np.dtype, wide_dtype(dtype))
    if found.kind not in "biufSUO" or found.itemsize > 4096:
        raise Unsupported(f"the NumPy dtype {found}")
    return int(found.itemsize) or max(default, 128)


def cells(shape: Any) -> int:
    """The cells of a shape. An empty axis counts as 1, since loops still run over the others."""
    sizes = np.ravel(np.array(() if shape is None else shape, object)).tolist()
    return prod(abs(int(size)) or 1 for size in sizes[:64])


def computing(estimate: Callable[..., Any] | None = None, *, price: int = 256) -> Guard:
    """`estimate` takes the arguments that are allowed, and gives the bytes of the result.

    Without one, the result is no larger than the arguments. `price` is in cells for each step.
    """

    def guard(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        owner = getattr(function, "__self__", None)
        receiver = [owner] if isinstance(owner, np.ndarray | np.generic) else []
        given = [*receiver, *args, *kwargs.values()]
        widest, found = check_data(*given), measure(*given)
        converts = getattr(function, "nin", 0) == 1 or function in (np.array, np.asarray)
        if converts and len(args) == 1 and not kwargs:
            check_use("to_numpy", args[0])
        for other in found.others:
            if not isinstance(other, type | np.dtype | range | complex | ExposedSequence):
                raise Unsupported(f"a {type(other).__name__} given to NumPy; make a list of it")
        if found.objects and function.__name__ not in _STRUCTURAL:
            raise Unsupported("arithmetic on an array of Python objects")
        if estimate is not None:
            size = estimated(estimate, function, *receiver, *args, **kwargs)
        elif unknown := kwargs.keys() - _KEYWORDS:
            raise Unsupported(f"the argument {min(unknown)} of {function.__name__}")
        else:
            types = [x for x in args[1 - len(receiver) :] if isinstance(x, str | type | np.dtype)]
            for dtype in (*types, kwargs.get("dtype")):
                widest = max(widest, 1 if dtype in ("C", "F") else itemsize(dtype, 1))
            size = found.cells * widest * (price < _REDUCTION_PRICE)
        execution().reserve(size)
        execution().spend(8 + (found.cells + found.items + int(size) // 8) // price)
        try:
            return call_numpy(function, *args, **kwargs)
        except TypeError as error:
            if execution().front_end.eager_tensor in found.kinds:
                raise Unsupported(f"this use of a tensor in {function.__name__}") from error
            raise

    return guard


def _elementwise(*args: Any, dtype: Any = None, **named: Any) -> int:
    if unknown := named.keys() - {"min", "max", "a_min", "a_max", "rtol", "atol"}:
        raise Unsupported(f"the NumPy argument {min(unknown)}")
    args = (*args, *named.values())
    check_broadcast(args, max(check_data(*args), itemsize(dtype, 4)))
    return 0


def _product(a: Any, b: Any) -> int:
    check_product(a, b)
    return 0


def _converted(value: Any, dtype: Any = None, *, copy: Any = None, ndmin: int = 0) -> int:
    found = measure(value)
    in_ranges = sum(long_len(x) for x in found.others if isinstance(x, range))
    return (found.cells + found.items + in_ranges) * itemsize(dtype, found.widest)


def _arange(*args: Any, dtype: Any = None, **named: Any) -> float:
    given = dict(zip(("start", "stop", "step", "dtype"), args, strict=False)) | named
    start, stop = (given.get("start", 0), given["stop"]) if "stop" in given else (0, given["start"])
    count = (float(stop) - float(start)) / (float(given.get("step", 1)) or 1)
    return max(count, 0) * itemsize(given.get("dtype", dtype))


def _repeated(a: Any, repeats: Any, axis: Any = None) -> int:
    return _converted(a) * max(int(np.max(repeats, initial=0)), 1) or 8 * cells(repeats)


def _taken(a: Any, indices: Any, axis: Any = None) -> int:
    rest = 1 if axis is None else np.size(a) // (np.shape(a)[axis] or 1)
    return cells([np.size(indices), rest]) * np.asarray(a).itemsize


def _padded(array: Any, pad_width: Any, mode: str = "constant", constant_values: Any = 0) -> int:
    most = 2 * int(np.max(pad_width))
    widths = np.broadcast_to(pad_width, (np.ndim(array), 2)).sum(1).tolist() if most else []
    sizes = [size + width for size, width in zip(np.shape(array), widths, strict=False)]
    return cells(sizes) * np.asarray(array).itemsize


def _split(ary: Any, indices_or_sections: Any, axis: int = 0) -> int:
    count = np.size(indices_or_sections) + (
        not np.ndim(indices_or_sections) and indices_or_sections
    )
    execution().spend(4 * abs(int(count)))
    return 0


def _to_list(method: Any, /) -> Any:
    count = cells(method.__self__.shape)
    execution().reserve(count * (32 + method.__self__.itemsize))
    execution().spend(count // 4)
    return method()


def _to_bytes(method: Any, /) -> Any:
    if method.__self__.dtype.hasobject:  # Its bytes are memory addresses.
        raise Unsupported("the bytes of an array of objects")
    execution().reserve(method.__self__.nbytes)
    return method()


def _reshaping(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    result = computing(lambda *args, **kwargs: 0, price=4096)(function, *args, **kwargs)
    execution().reserve(0 if np.size(result) else cells(np.shape(result)))
    return result


def _scalar(kind: Any, /, *args: Any) -> Any:
    if args and not isinstance(args[0], int | float | np.generic):
        return computing(lambda value: _converted(value, kind))(kind, *args)
    return call_real(kind, *args)


def _dtype(kind: Any, name: Any, /) -> Any:
    itemsize(name)
    return call_real(kind, wide_dtype(name))


def _limits(kind: Any, dtype: Any, /) -> Any:
    return constant_cost(kind, wide_dtype(dtype))


def _as_text(function: Any, array: Any, /, *, precision: Any = None, separator: str = " ") -> Any:
    check_showable(array, len(separator) + (precision or 0) + 1)
    options = {"separator": separator} if function is np.array2string else {}
    return call_real(function, array, precision=precision, **options)


def _set_printoptions(
    precision: Any = None, *, suppress: Any = None, linewidth: Any = None
) -> None:
    """NumPy keeps these in a context variable, and each run has a context of its own."""
    if not 0 <= (precision or 0) <= 30:
        raise Unsupported("a precision above 30")
    call_real(np.set_printoptions, precision, suppress=suppress, linewidth=linewidth)


_REDUCTION_PRICE = 512  # A function at this price or above gives less than it takes.
_REDUCING = "all any argmax argmin max mean min prod sum"
_ORDERING = "argsort cumprod cumsum nonzero round searchsorted std var"
_RESHAPING = "ravel reshape squeeze swapaxes transpose"
_JOINING = "append column_stack concatenate copy flip hstack roll stack vstack"
_CONVERTING = "array asarray ascontiguousarray"
_STRUCTURAL = frozenset(
    f"{_RESHAPING} {_JOINING} {_CONVERTING} array_equal array_split expand_dims flatten repeat "
    "shape size ndim sort split tile unique astype choice permutation shuffle".split()
)

_SCALARS = (
    "bool_ float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 double single"
)
_NAMES = "e generic inf integer floating nan ndarray newaxis number object_ pi str_ bytes_"


def _file_function(name: str) -> PerRun:
    return PerRun(lambda: Native(name, getattr(import_module(f"{__package__}.array_files"), name)))


NUMPY = Module(
    "numpy",
    {
        **{name: getattr(np, name) for name in _NAMES.split()},
        **guarded_members(
            np,
            {
                f"{_REDUCING} amax amin count_nonzero ndim ptp shape size": computing(
                    price=_REDUCTION_PRICE
                ),
                f"{_ORDERING} around argwhere flatnonzero intersect1d isin median percentile "
                "setdiff1d sort union1d unique": computing(price=16),
                f"{_JOINING} array_equal delete": computing(),
                f"{_RESHAPING} atleast_1d expand_dims": _reshaping,
                "abs absolute add allclose ceil clip cos divide equal exp floor floor_divide "
                "greater isclose isfinite isnan less log log2 log10 logical_and logical_not "
                "logical_or maximum minimum mod multiply not_equal power rint sign sin sqrt "
                "square subtract tanh where": computing(_elementwise, price=64),
                _CONVERTING: computing(_converted),
                "outer": computing(lambda a, b: 8 * cells([np.size(a), np.size(b)])),
                "take": computing(_taken),
                "dot matmul": computing(_product),
                "ones zeros": computing(lambda shape, dtype=None: cells(shape) * itemsize(dtype)),
                "ones_like zeros_like": computing(_converted),
                "full": computing(
                    lambda shape, fill_value, dtype=None: (
                        cells(shape) * itemsize(dtype, max(8, measure(fill_value).widest))
                    )
                ),
                "full_like": computing(lambda a, fill_value, dtype=None: _converted(a, dtype)),
                "eye": computing(
                    lambda n, m=0, /, *, dtype=None: max(int(n), int(m)) ** 2 * itemsize(dtype)
                ),
                "arange": computing(_arange),
                "linspace": computing(
                    lambda start, stop, num=50, endpoint=True, *, dtype=None: (
                        int(num) * np.size(start) * np.size(stop) * max(8, itemsize(dtype))
                    )
                ),
                "bincount": computing(
                    lambda x, *, minlength=0: 8 * max(int(np.max(x, initial=0)), minlength)
                ),
                "diff": computing(lambda a, *, axis=-1: _converted(a)),
                "tile": computing(lambda A, reps: max(_converted(A), 8) * cells(reps)),
                "repeat": computing(_repeated),
                "pad": computing(_padded),
                "split array_split": computing(_split),
                "frombuffer": computing(lambda buffer, dtype=None: 0 * itemsize(dtype)),
                "array2string array_str": _as_text,
                "iinfo finfo": _limits,
                "dtype": _dtype,
                _SCALARS: _scalar,
            },
        ),
        "set_printoptions": Native("set_printoptions", _set_printoptions),
        **{name: _file_function(name) for name in ("load", "save", "savetxt")},
        "random": PerRun(lambda: import_module(f"{__package__}.random_numbers").NUMPY_RANDOM),
    },
)

# These two are other types where C's integers have other sizes.
NUMPY.members = {**NUMPY.members, "intc": NUMPY.members["int32"], "int_": NUMPY.members["int64"]}

allow([np.ndarray, np.generic], {"dtype itemsize nbytes ndim shape size T": None})
allow(
    [np.ndarray, np.generic],
    {
        _REDUCING: computing(price=_REDUCTION_PRICE),
        f"{_ORDERING} sort": computing(price=16),
        "copy fill flatten": computing(),
        _RESHAPING: _reshaping,
        "astype": computing(_converted),
        "clip": computing(_elementwise),
        "dot": computing(_product),
        "repeat": computing(_repeated),
        "item": constant_cost,
        "tolist": _to_list,
        "tobytes": _to_bytes,
    },
)
allow([np.dtype], {"itemsize kind name": None})
allow([np.iinfo, np.finfo], {"max min eps": None})
