"""The modules of the standard library that only compute."""

import ast
import collections
import copy
import itertools
import math
import pprint
import string
import struct
import textwrap
from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.attributes import allow
from pipeline_core.interpreter.calls import (
    Native,
    call,
    callback,
    constant_cost,
    consuming,
    guarded_members,
    hashing,
    making_iterator,
    measuring,
    natives,
    reserving,
)
from pipeline_core.interpreter.classes import namedtuple
from pipeline_core.interpreter.execution import check_bits, execution
from pipeline_core.interpreter.exposed import Exposed, Module
from pipeline_core.interpreter.formatting import check_showable
from pipeline_core.interpreter.functions import Function
from pipeline_core.interpreter.iteration import checked_iterable, iterate, measured, metered
from pipeline_core.interpreter.library.methods import copying, searching, shifting
from pipeline_core.interpreter.measurement import measure
from pipeline_core.interpreter.operators import BINARY, get_item
from pipeline_core.interpreter.program_errors import call_real


def _counting(function: Any, /, *args: Any) -> Any:
    """Each factor adds at least a bit, and at most as many as the first argument has."""
    whole = [abs(int(arg)) for arg in args if isinstance(arg, int | np.integer)] or [0]
    check_bits(min(whole) * max(whole).bit_length() // 2)
    execution().spend(min(whole))
    return call_real(function, *args)


def _prod(items: Any, /, *, start: Any = 1) -> Any:
    return reduce(BINARY[ast.Mult], iterate(items), start)


MATH = Module(
    "math",
    {
        **{name: getattr(math, name) for name in ("e", "inf", "nan", "pi", "tau")},
        **guarded_members(
            math,
            {
                "atan atan2 ceil copysign cos degrees exp fabs floor fmod gcd hypot isclose "
                "isfinite isinf isnan isqrt log log2 log10 log1p modf pow radians sin sqrt tan "
                "tanh trunc": measuring,
                "comb factorial perm": _counting,
                "fsum": consuming,
            },
        ),
        **natives(prod=_prod),
    },
)


def _combinatoric(iterables: slice) -> Any:
    def guard(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        sizes = [int(x) for x in (*args, *kwargs.values()) if isinstance(x, int | np.integer)]
        execution().spend(abs(sum(sizes)) * len(args))
        return making_iterator(iterables)(function, *args, **kwargs)

    return guard


def _accumulate(items: Any, /, func: Any = None, *, initial: Any = None) -> Any:
    step = BINARY[ast.Add] if func is None else partial(call, func)
    return metered(itertools.accumulate(iterate(items), step, initial=initial))


def _groupby(items: Any, /, key: Any = None) -> Any:
    groups = itertools.groupby(iterate(items), callback(key) or measured)
    return metered((key, metered(group)) for key, group in groups)


def _tee(items: Any, n: int = 2, /) -> tuple[Any, ...]:
    execution().spend(4 * abs(n))
    return tuple(map(metered, call_real(itertools.tee, iterate(items), n)))


class _Chain(Native):
    from_iterable = Native(
        "from_iterable",
        lambda items, /: metered(itertools.chain.from_iterable(map(iterate, iterate(items)))),
    )

    def __init__(self) -> None:
        super().__init__("chain", lambda *parts: self.from_iterable(parts))


def _count(start: Any = 0, step: Any = 1) -> Any:
    if not all(isinstance(x, int | float) for x in (start, step)):
        raise Unsupported("itertools.count of anything but numbers")
    return metered(itertools.count(start, step))


def _starmap(function: Any, items: Any, /) -> Any:
    return metered(itertools.starmap(callback(function), map(iterate, iterate(items))))


allow([_Chain], {"from_iterable": None})
ITERTOOLS = Module(
    "itertools",
    {
        **{
            name: Native(name, partial(guard, getattr(itertools, name)))
            for names, guard in {
                "repeat": making_iterator(slice(0)),
                "cycle islice pairwise": making_iterator(slice(1)),
                "compress zip_longest": making_iterator(slice(None)),
                "dropwhile filterfalse takewhile": making_iterator(slice(1, 2), called=0),
                "combinations combinations_with_replacement permutations": _combinatoric(slice(1)),
                "product": _combinatoric(slice(None)),
            }.items()
            for name in names.split()
        },
        **natives(accumulate=_accumulate, groupby=_groupby, tee=_tee),
        **natives(count=_count, starmap=_starmap),
        "chain": _Chain(),
    },
)


def _defaultdict(kind: Any, factory: Any = None, /, *args: Any, **kwargs: Any) -> Any:
    harmless = (None, bool, dict, float, int, list, set, str, tuple, collections.Counter)
    if callable(factory) and not any(factory is x for x in (*harmless, collections.deque)):
        factory = Native("a default factory", partial(call, factory))
    return call_real(kind, factory, *map(checked_iterable, args), **kwargs)


def _elements(method: Any, /) -> Iterator[Any]:
    return metered(method())


allow([collections.Counter], {"most_common total": measuring, "subtract": consuming})
allow([collections.Counter], {"elements": _elements})
allow([collections.OrderedDict], {"move_to_end": hashing})
allow([collections.deque], {"append appendleft clear pop popleft": constant_cost, "maxlen": None})
allow([collections.deque], {"extend extendleft": consuming, "count index remove": searching})
allow([collections.deque], {"copy reverse": copying, "rotate insert": shifting})
COLLECTIONS = Module(
    "collections",
    guarded_members(
        collections, {"Counter OrderedDict deque": consuming, "defaultdict": _defaultdict}
    )
    | natives(namedtuple=namedtuple),
)


def _partial(function: Any, /, *first: Any, **named: Any) -> Native:
    if not callable(function):
        call_real(partial, function)
    return Native("partial", partial(call, function, *first, **named))


def _reduce(function: Any, items: Any, /, *initial: Any) -> Any:
    return call_real(reduce, partial(call, function), iterate(items), *initial)


def _wraps(wrapped: Function, /) -> Native:
    def rename(wrapper: Any, /) -> Any:
        if not isinstance(wrapper, Function) or not isinstance(wrapped, Function):
            raise Unsupported("functools.wraps of anything but functions")
        wrapper.__name__, wrapper.__doc__ = wrapped.__name__, wrapped.__doc__
        wrapper.bind.__qualname__ = wrapped.bind.__qualname__
        return wrapper

    return Native("wraps", rename)


FUNCTOOLS = Module("functools", natives(partial=_partial, reduce=_reduce, wraps=_wraps))


def _itemgetter(key: Any, /, *more: Any) -> Native:
    def get(owner: Any, /) -> Any:
        return tuple(get_item(owner, k) for k in (key, *more)) if more else get_item(owner, key)

    return Native("itemgetter", get)


OPERATOR = Module(
    "operator",
    natives(add=BINARY[ast.Add], sub=BINARY[ast.Sub], mul=BINARY[ast.Mult], itemgetter=_itemgetter),
)


def _copying(function: Any, value: Any, /) -> Any:
    found = measure(value)
    if any(not isinstance(other, set | frozenset | range) for other in found.others):
        raise Unsupported("copying anything but plain data")
    execution().reserve(found.cells * found.widest)
    execution().spend(2 * found.items + found.cells // 16)
    return call_real(function, value)


COPY = Module("copy", guarded_members(copy, {"copy deepcopy": _copying}))


def _pformat(value: Any, /, *, width: int = 80, sort_dicts: bool = True) -> Any:
    check_showable(value, 8)
    execution().spend(20 * measure(value).items)
    return call_real(pprint.pformat, value, width=width, sort_dicts=sort_dicts)


def _packing(function: Any, layout: str, /, *values: Any) -> Any:
    execution().spend(size := call_real(struct.calcsize, layout))
    execution().reserve(size)
    return measuring(function, layout, *values)


PPRINT = Module(
    "pprint",
    natives(pformat=_pformat)
    | natives(pprint=lambda value, /, **how: execution().write(_pformat(value, **how) + "\n")),
)
STRUCT = Module("struct", guarded_members(struct, {"calcsize pack unpack": _packing}))
SIX = Module("six", {"moves": Module("six.moves", {"range": range, "xrange": range})})
TEXTWRAP = Module(
    "textwrap", guarded_members(textwrap, {"dedent": reserving(lambda text: 4 * len(text))})
)

_ALPHABETS = "ascii_letters ascii_lowercase ascii_uppercase digits punctuation whitespace"
STRING = Module("string", {name: getattr(string, name) for name in _ALPHABETS.split()})


class _Hint(Exposed):
    """Annotations are not evaluated beyond their names, but a base such as `Sampler[...]` is."""

    IS_CONSTANT, __iter__ = True, None

    def __getitem__(self, key: Any) -> "_Hint":
        return self


_HINTS = "Any Callable Dict Generator Iterable Iterator List Optional Sequence Set Tuple Union"
TYPING = Module("typing", {name: _Hint() for name in _HINTS.split()})


def _filter_warnings(action: str, *_: Any, **details: Any) -> None:
    """Warnings go to standard error, unless a filter makes errors of them."""
    if action not in ("ignore", "default", "always", "once", "module"):
        raise Unsupported("a warnings filter that does more than show or hide")
    if details.keys() - {"message", "category", "module", "lineno", "append"}:
        raise Unsupported("this argument of a warnings filter")


WARNINGS = Module(
    "warnings",
    natives(filterwarnings=_filter_warnings, simplefilter=_filter_warnings)
    | natives(warn=lambda message, category=None, stacklevel=1: None),
)
