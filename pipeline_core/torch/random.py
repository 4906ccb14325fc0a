"""Generators, and the functions that draw from them."""

from __future__ import annotations

import copy
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported, failure
from pipeline_core.engine.mersenne import Twister, Unseeded, draws_for
from pipeline_core.engine.values import Array
from pipeline_core.interpreter.attributes import PerRun
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.torch import dtypes
from pipeline_core.torch.base import export, integer, state
from pipeline_core.torch.creation import paid_shape
from pipeline_core.torch.tensor import Tensor

_NEW_GENERATORS_SEED = 67280421310721


@export("_C.Generator Generator")
class Generator(Exposed):
    NAMES = ("initial_seed", "manual_seed")

    def __init__(self, device: Any = None) -> None:
        dtypes.check_device(device)
        self.reset(_NEW_GENERATORS_SEED)

    def reset(self, seed: int | None, unknown: Callable[[], int] | None = None) -> Generator:
        """Without a seed, Chance decides its draws, and `unknown` what it says its seed is."""
        execution().spend(20)
        self._seed, self._unknown = seed, unknown
        self.draws = draws_for(seed, state().world)
        return self

    def manual_seed(self, seed: int) -> Generator:
        if type(seed) is not int or not -(2**63) <= seed < 2**64:
            raise Unsupported("a seed other than a Python int of 64 bits")
        return self.reset(seed % 2**64)

    def initial_seed(self) -> int:
        if self._seed is None:
            self._seed = self._unknown() if self._unknown else state().world.pick(2**31)
        return self._seed

    def forked(self) -> Generator:
        twin = copy.copy(self)
        twin.draws = copy.deepcopy(self.draws) if isinstance(self.draws, Twister) else self.draws
        return twin


def default_generator() -> Generator:
    process = state().process
    if "generator" not in process:
        process["generator"] = Generator().reset(None)
    generator: Generator = process["generator"]
    return generator


def draws_of(generator: Any) -> Twister | Unseeded:
    if not isinstance(generator, Generator | None):
        raise Unsupported(f"a {type(generator).__name__} as generator")
    return (generator or default_generator()).draws


@export("manual_seed random.manual_seed")
def manual_seed(seed: Any) -> Generator:
    number = seed if type(seed) is int else integer("seed", seed)
    return default_generator().manual_seed(number)


@export("initial_seed random.initial_seed")
def initial_seed() -> int:
    return default_generator().initial_seed()


@export("cuda.manual_seed cuda.manual_seed_all")
def seed_gpu(seed: int) -> None:
    """The CPU's generator is another one."""


class Cudnn(Exposed):
    """Recipes for reproducible runs set these flags, which do nothing on the CPU."""

    NAMES = SETTABLE = ("benchmark", "deterministic")
    benchmark = deterministic = False


export("backends.cudnn")(PerRun(Cudnn))


def permutation(n: int, draws: Twister | Unseeded, first: int | None = None) -> list[int]:
    execution().reserve(40 * n)
    execution().spend(n // 2)
    return draws.permutation(n, n if first is None else first)


@export("randperm")
def randperm(n: int, *, generator: Any = None) -> Tensor:
    (count,) = paid_shape((integer("n", n),))
    return Tensor(np.array(permutation(count, draws_of(generator)), np.int64))


def _paid_count(shape: tuple[int, ...]) -> int:
    execution().spend(prod(shape) // 64)
    return prod(shape)


@export("randint")
def randint(*args: Any, generator: Any = None, dtype: Any = None, **named: Any) -> Tensor:
    names = [name for name in ("low", "high", "size") if name not in named]
    given = dict(zip(reversed(names), reversed(args), strict=False)) | named
    is_complete = {"high", "size"} <= given.keys() <= {"low", "high", "size"}
    if len(args) > len(names) or not is_complete or not isinstance(given["size"], list | tuple):
        raise Unsupported("these arguments of torch.randint")
    low, high = integer("low", given.get("low", 0)), integer("high", given["high"])
    if low >= high:
        raise failure(RuntimeError, "low must be less than high")
    kind, shape = dtypes.numpy_type(dtype, dtypes.INT64), paid_shape((given["size"],))
    if kind != dtypes.INT64 and (kind == dtypes.BOOL or not 0 <= low < high <= 128):
        raise Unsupported(f"torch.randint of this range as {kind}")
    drawn = draws_of(generator).integers(high - low, _paid_count(shape)) + low
    return Tensor(drawn.astype(kind).reshape(shape))


def _float_type(dtype: Any) -> dtypes.NumpyType:
    if (kind := dtypes.numpy_type(dtype, dtypes.FLOAT32)).kind != "f":
        raise Unsupported(f"random floats as {kind}")
    return kind


@export("rand")
def rand(*size: Any, generator: Any = None, dtype: Any = None) -> Tensor:
    shape, kind = paid_shape(size), _float_type(dtype)
    drawn = draws_of(generator).uniform(_paid_count(shape), kind == dtypes.FLOAT64)
    return Tensor(drawn.astype(kind).reshape(shape))


@export("randn")
def randn(*size: Any, generator: Any = None, dtype: Any = None) -> Tensor:
    shape, kind = paid_shape(size), _float_type(dtype)
    draws_of(generator).skip_normal(_paid_count(shape), kind == dtypes.FLOAT64)
    return Tensor(np.zeros(shape, kind), "torch.randn")


@export("randn_like")
def randn_like(input: Tensor) -> Tensor:
    if not input.array.flags.c_contiguous:
        raise Unsupported("randn_like of a tensor that is not contiguous")
    return randn(input.shape, dtype=input.dtype)


def weighted(weights: Array, count: int, replacement: bool, generator: Any) -> list[int]:
    """`torch.multinomial` for one row of doubles."""
    if not (np.isfinite(weights).all() and weights.min(initial=0) >= 0 and weights.sum() > 0):
        raise failure(RuntimeError, "the weights must be finite and not negative, and not all 0")
    if not replacement and count > len(weights):
        text = "without replacement, there cannot be more samples than weights"
        raise failure(RuntimeError, text, phrase="samples without replacement")
    execution().spend(_paid_count(paid_shape((count,))) // 2 + len(weights) // 8)
    draws = draws_of(generator)
    if replacement and count > 1:
        bounds = np.cumsum(weights)
        return [*map(int, np.searchsorted(bounds / bounds[-1], draws.uniform(count, True)))]
    if count > np.count_nonzero(weights):
        raise Unsupported("drawing weights of 0 without replacement")
    # Each example gets an exponential waiting time, and the earliest are taken.
    rates = weights / -np.log1p(-draws.uniform(len(weights), True))
    return [*map(int, np.argsort(-rates, kind="stable")[:count])]
