"""The built-in functions and classes."""

import ast
import builtins
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.long_len import long_len
from pipeline_core.interpreter.attributes import allow, assign_attribute, attribute, class_of
from pipeline_core.interpreter.calls import (
    CONSTRUCTORS,
    Native,
    constant_cost,
    consuming,
    guarded_members,
    making_iterator,
    measuring,
    natives,
    unguarded,
)
from pipeline_core.interpreter.classes import Instance, Super, is_program_class
from pipeline_core.interpreter.execution import check_bits, check_use, execution
from pipeline_core.interpreter.exposed import Exposed, Module
from pipeline_core.interpreter.formatting import formatted, show
from pipeline_core.interpreter.functions import Function, Generator
from pipeline_core.interpreter.iteration import (
    MeteredIterator,
    checked_iterable,
    iterate_unmetered,
    metered,
)
from pipeline_core.interpreter.library.methods import check_codec
from pipeline_core.interpreter.operators import BINARY, check_operands
from pipeline_core.interpreter.program_errors import Unprintable, call_real


def _print(
    *values: Any, sep: Any = None, end: Any = None, file: Any = None, flush: Any = 0
) -> None:
    if not (isinstance(sep, str | None) and isinstance(end, str | None)):
        call_real(print, sep=sep, end=end)
    write = execution().write if file is None else attribute(file, "write")
    for place, value in enumerate(values):
        if place:
            write(" " if sep is None else sep)
        write(show(value))
    write("\n" if end is None else end)
    execution().spend(2 * len(values))
    if flush and file is not None:
        attribute(file, "flush")()


def _str(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    if len(args) == 1 and not kwargs:
        return show(args[0])
    if "object" in kwargs:
        raise Unsupported("the keyword object")
    check_codec(*args[1:], **kwargs)
    return measuring(function, *args, **kwargs)


def _bytes(function: Any, source: Any = b"", /, *args: Any, **kwargs: Any) -> Any:
    check_codec(*args, **kwargs)
    if hasattr(source, "__index__") and not np.ndim(source):
        execution().reserve(int(source))
    elif isinstance(source, np.ndarray) and source.dtype.hasobject:
        raise Unsupported("the bytes of an array of objects")
    return call_real(
        function,
        source if isinstance(source, Exposed) else checked_iterable(source),
        *args,
        **kwargs,
    )


def _converted(function: Any, args: tuple[Any, ...]) -> Any:
    converter = execution().converter
    return converter.call_builtin(function, args[0]) if converter and len(args) == 1 else None


def _number(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    if (result := _converted(function, args)) is not None:
        return result
    execution().spend(len(args[0]) // 16 if args and isinstance(args[0], str | bytes) else 0)
    return call_real(function, *args, **kwargs)


def _len(function: Any, /, *args: Any) -> Any:
    if len(args) == 1 and type(args[0]) is range and long_len(args[0]) < 2**63:
        return long_len(args[0])
    result = _converted(function, args)
    return call_real(function, *args) if result is None else result


def _iter(value: Any, /) -> Any:
    items = iterate_unmetered(value)
    return items if isinstance(items, Exposed | Unprintable) else metered(items)


def _next(function: Any, /, *args: Any) -> Any:
    check_use("next", *args[:1])
    item = call_real(function, *args)
    execution().pay_for_moves()
    return item


def _sum(items: Any, /, start: Any = 0) -> Any:
    call_real(sum, (), start)
    add = BINARY[ast.Add]
    for item in call_real(iter, checked_iterable(items)):
        start = add(start, item)
    return start


def _extreme(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    if len(args) == 1 and isinstance(args[0], set | frozenset) and "key" not in kwargs:
        args = (_sorted(sorted, args[0]),)
    return consuming(function, *([args] if len(args) > 1 else args), **kwargs)


def _sorted(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    if len(args) == 1 and isinstance(args[0], set | frozenset) and "key" not in kwargs:
        return measuring(function, sorted(measuring(list, args[0]), key=_repr), **kwargs)
    result = consuming(function, *args, **kwargs)
    execution().spend(len(result) // 2)
    return result


def _repr(value: Any, /) -> str:
    return show(value, repr)


def _making_set(function: Any, /, *args: Any) -> Any:
    """A set that is copied into another needs no random order."""
    return (measuring if args and isinstance(args[0], set | frozenset) else consuming)(
        function, *args
    )


def _round(function: Any, number: Any, ndigits: Any = None) -> Any:
    if isinstance(number, int) and isinstance(ndigits, int | np.integer):
        check_bits(-4 * int(ndigits))
    return measuring(function, number, ndigits)


def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return BINARY[ast.Pow](base, exp)
    execution().spend(int(exp).bit_length() * (int(mod).bit_length() // 256 + 1) ** 2)
    return call_real(pow, base, exp, mod)


def _isinstance(value: Any, kinds: Any, /) -> bool:
    given = kinds if isinstance(kinds, tuple) else (kinds,)
    given = tuple(_class_behind(kind) for kind in given)
    if not all(isinstance(kind, type) for kind in given):
        raise Unsupported("isinstance with this second argument")
    return isinstance(value, given)


def _issubclass(kind: Any, base: Any, /) -> bool:
    if not all(isinstance(x, type) for x in (kind, base)):
        raise Unsupported("issubclass of anything but two classes")
    return issubclass(kind, base)


def _class_behind(kind: Any) -> Any:
    return (isinstance(kind, Module) and execution().front_end.class_behind(kind)) or kind


def _type(function: Any, value: Any, /) -> type:
    return class_of(value)


def _getattr(owner: Any, name: str, /, *default: Any) -> Any:
    if not isinstance(name, str) or len(default) > 1:
        call_real(getattr, None, name, *default)
    try:
        return attribute(owner, name)
    except AttributeError:
        if default:
            return default[0]
        raise


def _hasattr(owner: Any, name: str, /) -> bool:
    if name in ("__len__", "__iter__") and not isinstance(owner, Exposed | type):
        return hasattr(owner, name)
    return _getattr(owner, name, absent := object()) is not absent


def _range(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    check_use("range", *args)
    return call_real(function, *args, **kwargs)


def _wrapping(function: Any, wrapped: Any, /) -> Any:
    if not isinstance(wrapped, Function):
        raise Unsupported(f"{function.__name__} of anything but a function")
    return function(wrapped)


def _super(kind: type, instance: Any = None, /) -> Super:
    if not (isinstance(kind, type) and is_program_class(kind)):
        raise Unsupported("super() of a class that the program did not define")
    # Without an instance it reaches no method of the program's, but `__init__()` does no harm.
    return Super(Instance, Instance()) if instance is None else Super(kind, instance)


def _reversed(function: Any, items: Any, /) -> MeteredIterator:
    return metered(call_real(function, items))


def _open(path: Any, /, *args: Any, **kwargs: Any) -> Any:
    from pipeline_core.interpreter.library.operating_system import (
        open_file,  # Few programs need it.
    )

    return open_file(path, *args, **kwargs)


def _divmod(a: Any, b: Any, /) -> Any:
    check_operands("divmod", a, b)
    return call_real(divmod, a, b)


_ERRORS = (
    "ArithmeticError AssertionError AttributeError BaseException DeprecationWarning EOFError "
    "Exception FileExistsError FileNotFoundError FutureWarning IOError ImportError IndexError "
    "IsADirectoryError KeyError KeyboardInterrupt LookupError ModuleNotFoundError NameError "
    "NotADirectoryError NotImplementedError OSError OverflowError PermissionError RuntimeError "
    "RuntimeWarning StopIteration TypeError UnboundLocalError UnicodeDecodeError "
    "UnicodeEncodeError UnicodeError UserWarning ValueError Warning ZeroDivisionError"
)

BUILTINS: dict[str, Any] = {
    **{name: getattr(builtins, name) for name in f"{_ERRORS} object Ellipsis".split()},
    **guarded_members(
        builtins,
        {
            "bool callable chr ord slice": constant_cost,
            "abs bin complex hex oct": measuring,
            "all any dict list tuple": consuming,
            "frozenset set": _making_set,
            "max min": _extreme,
            "classmethod property staticmethod": _wrapping,
            "enumerate": making_iterator(slice(1)),
            "zip": making_iterator(slice(None)),
            "filter map": making_iterator(slice(1, None), called=0),
            **{"bytes": _bytes, "str": _str, "int": _number},
            **{"float": _number, "len": _len, "next": _next, "range": _range},
            **{"reversed": _reversed, "round": _round, "sorted": _sorted, "type": _type},
        },
    ),
    **natives(print=_print, repr=_repr, format=formatted, iter=_iter, sum=_sum, pow=_pow),
    **natives(isinstance=_isinstance, getattr=_getattr, hasattr=_hasattr, super=_super),
    **natives(setattr=assign_attribute, open=_open, divmod=_divmod),
    **natives(issubclass=_issubclass, ascii=lambda value, /: show(value, ascii)),
}
CONSTRUCTORS[object] = Native("object", type("object", (Unprintable,), {}))

allow([Generator], {"send close": unguarded})
allow([MeteredIterator], {"__next__": constant_cost})
allow([Exception], {"args __cause__": None})
allow([OSError], {"errno strerror filename": None})
allow([StopIteration], {"value": None})
