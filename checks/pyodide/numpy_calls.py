"""Calls of all that a program can use of NumPy, whose default integer has 32 bits in Pyodide."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from pipeline_core import run
from pipeline_core.interpreter.library.arrays import NUMPY

_VALUES = (
    "3",
    "2**40",
    "True",
    "[3, 1, 2]",
    "[[3, 1], [2**31 - 1, 2]]",
    "[True, False, True]",
    "range(3)",
    "[1.5, 2, 3]",
    "[np.int32(3), 1, 2]",
    "np.int32(2)",
    "np.arange(3)",
    "np.array([3, 1, 2], np.int32)",
    "np.array([3, 1, 2], np.uint8)",
    "np.array([3, 2**32 - 1, 2], np.uint32)",
    "np.array([True, False, True])",
    "np.array([3, 1, 2], np.float32)",
)
_SECOND = "0", "2", "[0, 1, 1]", "np.array([0, 1, 1])", "dtype=int", "axis=0"
_OPERATORS = "+", "-", "*", "//", "%", "**", "&", "<<", "@", "<"
_RANDOM = (
    "randint(5)",
    "randint(5, size=3)",
    "randint(2**40, size=3)",
    "randint(-2**31, 2**32, 3)",
    "randint(0, 5, 3, dtype=np.int32)",
    "randint(0, 5, 3, dtype=int)",
    "randint(0, [5, 9])",
    "integers(5)",
    "integers(5, size=3)",
    "integers(2**40, size=3)",
    "integers(0, 5, 3, dtype=int)",
    "integers(0, 5, 3, dtype=np.int32)",
    "binomial(9, 0.5)",
    "binomial(9, 0.5, 3)",
    "poisson(3, 3)",
    "choice(5)",
    "choice(5, 3)",
    "choice(5, 3, replace=False)",
    "choice(3, 2, p=[0.2, 0.3, 0.5])",
    "choice([4, 5, 6], 2)",
    "choice(np.array([4, 5, 6], np.int32), 2)",
    "permutation(5)",
    "permutation([4, 5, 6])",
    "permutation(np.array([4, 5, 6], np.int32))",
    "normal(size=2)",
    "uniform(0, 2**40, 2)",
)
_OTHERS = (
    "np.arange(2**31 - 1, 2**31 + 1)",
    "np.arange(1, 7, 2, np.int32)",
    "np.arange(0, 1, 0.5)",
    "np.arange(stop=3)",
    "np.full(2, 7, np.int32)",
    "np.full(2, fill_value=7)",
    "np.array(object=[1, 2])",
    "np.array([1, 2], int)",
    "np.zeros(2, int)",
    "np.ones_like([1.5], int)",
    "np.array([1.5]).astype(int)",
    "np.dtype(int)",
    "np.array([1, 2], 'int')",
    "np.array([1, 2], 'uint')",
    "np.array([1, 2], 'l')",
    "np.array([1, 2], object)",
    "np.array([1, 2]).astype(str)",
    "np.array([1, 'a'])",
    "np.array([], int)",
    "np.array([10, 20]).astype(np.int_)",
    "np.linspace(0, 4, 3, dtype=int)",
    "np.frombuffer(bytes(8), int)",
    "np.arange(2).tobytes()",
    "np.arange(2).nbytes",
    "np.iinfo(int).max",
    "np.arange(2).dtype == int",
    "int != np.arange(2, dtype=np.int32).dtype",
    "np.arange(2).dtype == 'int'",
    "np.arange(2).dtype == np.int_",
    "isinstance(np.arange(2)[0], np.int64)",
    "isinstance(np.int32(1), np.intc)",
    "np.where([True, False], 1, 0)",
    "np.where([True, False], np.array([1, 2], np.int32), 0)",
    "np.clip([1, 5], 2, 3)",
    "np.clip(np.array([1, 5], np.int32), 2, 3)",
    "np.unique([2, 1, 2], return_index=True, return_inverse=True, return_counts=True)",
    "np.unique(np.array([2, 1, 2], np.int32), return_counts=True)",
    "np.sum([1, 2], dtype=np.int32)",
    "np.sum([1, 2], 0, np.int32)",
    "np.array([1, 2], np.int8).cumsum(dtype=np.int16)",
    "np.array([4, 5, 6])[np.array([2, 0])]",
    "np.array([4, 5, 6])[np.array([2, 0], np.uint32)]",
    "np.array([4, 5, 6])[np.int64(1)]",
    "np.repeat([1, 2], repeats=np.array([2, 1]))",
    "np.take([1, 2], indices=np.array([1, 0]))",
    "np.pad([1, 2], np.array([1, 2]))",
    "np.split(np.arange(4), np.array([1, 2]))",
    "np.concatenate([[1], np.array([2], np.int32)])",
    "np.stack(([1, 2], [3, 4]))",
    "[np.arange(2), np.arange(2, dtype=np.int32)]",
    "len(range(2**40))",
    "range(2**40)[2**39]",
)
_NOT_CALLED = "random", "load", "save", "savetxt", "set_printoptions"
# These are known to differ, each for the reason beside it.
_LEFT_OUT = {
    r"np\.(cos|exp|log\d*|sin|tanh)\(.*float32": "the last digit depends on the processor",
    r"np\.bincount\(\[1\.5": "NumPy's versions differ in whether they take floats",
    r".* << 2\*\*40": "a 32-bit NumPy cuts the length of a shift to 32 bits",
    r".*std\(.*dtype=int": "C does not define the cast of a float that is too large",
    r"np\.arange\(2\*\*40, \d": "a 32-bit NumPy refuses a length below -2**31",
}


def _calls() -> Iterator[str]:
    functions = [name for name in NUMPY.members if name not in _NOT_CALLED]
    for name, value in product(functions, _VALUES):
        yield f"np.{name}({value})"
        yield from (f"np.{name}({value}, {second})" for second in _SECOND)
    arrays = [value for value in _VALUES if value.startswith("np.")]
    for name, array in product(sorted({*functions, "astype"} & {*dir(np.ndarray)}), arrays):
        yield from (f"{array}.{name}({arguments})" for arguments in ("", *_SECOND))
    for sign, array, value in product(_OPERATORS, arrays, _VALUES):
        yield from (f"{array} {sign} {value}", f"{value} {sign} {array}")
    for generator, call in product(("RandomState", "default_rng"), _RANDOM):
        yield f"np.random.{generator}(1).{call}"
    yield from _OTHERS


def programs() -> dict[str, str]:
    """Those that succeed natively. The errors of nonsense vary with NumPy's version."""
    calls = (call for call in _calls() if not re.match("|".join(_LEFT_OUT), call))
    found = {call: f"import numpy as np\nprint(repr({call}))" for call in calls}
    return {call: source for call, source in found.items() if run(source).outcome == "ok"}
