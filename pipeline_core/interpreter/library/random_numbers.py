"""`random` and `numpy.random`. Each run has its own generators; Chance seeds the unseeded ones."""

import random
from functools import partial
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.attributes import allow, attribute
from pipeline_core.interpreter.calls import Guard, Native, guarded, measuring, natives
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Module
from pipeline_core.interpreter.iteration import checked_iterable
from pipeline_core.interpreter.library.arrays import cells, computing
from pipeline_core.interpreter.measurement import measure
from pipeline_core.interpreter.program_errors import call_real


def _seed(seed: Any) -> Any:
    execution().spend(150)
    if seed is None:
        return execution().world.pick(2**31)
    if not isinstance(seed, int | np.integer | str | float) or seed != seed:
        raise Unsupported(f"a {type(seed).__name__} as a seed")
    return seed


def _seeded(make: Any, /, seed: Any = None) -> Any:
    return measuring(make, _seed(seed))


def _generators() -> dict[type, Any]:
    return {}


def global_generators() -> dict[type, Any]:
    """Those behind the two modules, by class. One that is missing has not been seeded."""
    return execution().per_run(_generators)


def _random_module(name: str, kind: type, methods: dict[str, Guard], **others: Any) -> Module:
    """The module's functions are the methods of one hidden generator."""

    def seed(seed: Any = None) -> None:
        global_generators()[kind] = _seeded(kind, seed)

    def draw(method: str, /, *args: Any, **kwargs: Any) -> Any:
        if kind not in global_generators():
            seed()
        return attribute(global_generators()[kind], method)(*args, **kwargs)

    allow([kind], {**methods, "seed": _seeded})
    functions = {n: Native(n, partial(draw, n)) for names in methods for n in names.split()}
    return Module(name, functions | natives(seed=seed) | others)


def _picking(method: Any, population: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Guard a method whose work grows with the number of picks, which is among its arguments."""
    counts = [x for x in (*args, *kwargs.values()) if isinstance(x, int | np.integer)]
    execution().spend(sum(abs(int(count)) for count in counts))
    measure(*args, *kwargs.values())
    if args or "weights" in kwargs or method.__name__ == "shuffle":
        checked_iterable(population)
    return call_real(method, population, *args, **kwargs)


def _drawing(place: int) -> Guard:
    """A guard for a method whose `size` is at `place`. The parameters before it may be arrays."""

    def estimate(*args: Any, size: Any = None, dtype: Any = None, **named: Any) -> int:
        if "out" in named or len(args) > place + 1:
            raise Unsupported("these arguments of a random function")
        given = [*args[:place], *named.values()]
        spread = cells(np.broadcast_shapes(*map(np.shape, given)))
        return 8 * max(spread, cells(args[place] if len(args) > place else size))

    return computing(estimate, price=32)


def _population(x: Any) -> int:
    return 8 * int(x) if isinstance(x, int | np.integer) else 8 * cells(np.shape(x))


def _choice(a: Any, size: Any = None, replace: Any = True, p: Any = None) -> int:
    return 8 * cells(size) * cells(np.shape(a)[1:]) + (0 if replace else _population(a))


def _shuffle(method: Any, items: Any, /) -> None:
    if not isinstance(items, list | np.ndarray):
        raise Unsupported(f"shuffling a {type(items).__name__} with NumPy")
    execution().spend(len(items) // 4 + measure(items).cells // 256)
    call_real(method, items)


_SHARED: dict[str, Guard] = {
    "random standard_normal": _drawing(0),
    "exponential poisson": _drawing(1),
    "binomial normal uniform": _drawing(2),
    "choice": computing(_choice, price=32),
    "permutation": computing(_population, price=32),
    "shuffle": _shuffle,
}
allow([np.random.Generator], {**_SHARED, "integers": _drawing(2)})

NUMPY_RANDOM = _random_module(
    "numpy.random",
    np.random.RandomState,
    {
        **_SHARED,
        "rand randn": computing(lambda *shape: 8 * cells(shape), price=32),
        "random_sample": _drawing(0),
        "randint": _drawing(2),
    },
    RandomState=guarded(np.random.RandomState, _seeded),
    default_rng=guarded(np.random.default_rng, _seeded),
)
NUMPY_RANDOM.members = {**NUMPY_RANDOM.members, "sample": NUMPY_RANDOM.members["random_sample"]}
RANDOM = _random_module(
    "random",
    random.Random,
    {
        "gauss normalvariate randint random randrange uniform": measuring,
        "choice choices sample shuffle": _picking,
    },
    Random=guarded(random.Random, _seeded),
)
