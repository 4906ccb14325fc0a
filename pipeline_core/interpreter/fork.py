"""A forked process's own copy of the program's state.

Objects are copied at the fork. Variables and the attributes of classes cannot be, since functions
find them by identity, so their values are exchanged whenever the process runs.
"""

import ast
import copy
import random
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from types import FunctionType, ModuleType
from typing import Any, NoReturn

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.values import Array
from pipeline_core.interpreter.calls import Native
from pipeline_core.interpreter.classes import Instance, is_program_class
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.exposed import Exposed, Module
from pipeline_core.interpreter.extensible import Extensible
from pipeline_core.interpreter.functions import Function, Method
from pipeline_core.interpreter.library.path_objects import Path
from pipeline_core.interpreter.measurement import SCALAR_TYPES
from pipeline_core.interpreter.scope import Frame

ABSENT = object()  # The value of a variable that does not exist.

_PLAIN = SCALAR_TYPES | {str, bytes, complex, range, slice}
_UNCHANGING = (np.generic, np.dtype, re.Pattern, Path, Module, ModuleType, FunctionType)
_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)


class _Uncopied(Exposed):
    """Stands for an object, such as a running generator, that cannot be copied."""

    def __init__(self, original: object) -> None:
        self._title = type(original).__name__

    def refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise Unsupported(f"a worker's use of a {self._title} that was made before it started")

    __bool__ = __call__ = __getitem__ = __iter__ = __len__ = __next__ = __repr__ = refuse
    lacks = refuse


class Copier:
    """Makes deep copies, in which what was shared stays shared."""

    def __init__(self) -> None:
        self._copies: dict[int, tuple[Any, Any]] = {}  # Each keeps its original, and so its id.

    def __call__(self, value: Any) -> Any:
        if type(value) in _PLAIN or isinstance(value, _UNCHANGING):
            return value
        if id(value) not in self._copies:
            execution().spend(2)
            self._remember(value, self._copy(value))
        return self._copies[id(value)][1]

    def code(self, value: Function | type) -> None:
        """Is told of each function and class of the program, which are not copied."""

    def other(self, value: Any) -> Any:
        """What stands for an object that cannot be copied."""
        return _Uncopied(value)

    def _remember(self, value: Any, twin: Any) -> Any:
        self._copies[id(value)] = value, twin
        return twin

    def _copy(self, value: Any) -> Any:
        if isinstance(value, list | deque | set | dict):
            return self._container(value)
        if isinstance(value, tuple | frozenset):
            self(type(value))
            base: Any = tuple if isinstance(value, tuple) else frozenset
            return base.__new__(type(value), map(self, value))
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, _GENERATORS):
            execution().spend(50)
            return copy.deepcopy(value)
        is_exposed = isinstance(value, Exposed)
        if isinstance(value, Instance | Extensible) or (is_exposed and value.IS_COPIED):
            twin = self._remember(value, object.__new__(self(type(value))))
            vars(twin).update({name: self(part) for name, part in vars(value).items()})
            return twin
        if is_exposed and value.IS_CONSTANT:
            return value
        return self._callable(value)

    def _callable(self, value: Any) -> Any:
        match value:
            case Function() | type():
                if isinstance(value, Function) or is_program_class(value):
                    self.code(self._remember(value, value))
                return value
            case Method(function, instance):
                return Method(self(function), self(instance))
            case Native(function=function):
                twin = self(function)
                return value if twin is function else Native(value.name, twin)
            case partial():
                return partial(self(value.func), *self(value.args), **self(value.keywords))
            case staticmethod() | classmethod():
                self(value.__func__)
                return value
            case property():
                self(value.fget)
                return value
        if not callable(value) or isinstance(value, Exposed):
            return self.other(value)
        owner = self(original := getattr(value, "__self__", None))
        if isinstance(owner, _Uncopied):
            return owner
        return value if owner is original else getattr(owner, value.__name__)

    def _container(self, value: Any) -> Any:
        execution().spend(len(value) // 8)
        twin = self._remember(value, execution().track(copy.copy(value)))
        if isinstance(value, defaultdict):
            twin.default_factory = self(value.default_factory)
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        if set(map(type, parts)) <= _PLAIN:
            return twin
        twin.clear()
        if isinstance(value, dict):
            for key, part in value.items():
                twin[self(key)] = self(part)
        else:
            (twin.update if isinstance(value, set) else twin.extend)(map(self, value))
        return twin

    def _array(self, array: Array) -> Array:
        execution().reserve(array.nbytes)
        if array.dtype.hasobject:
            twin = self._remember(array, array.copy())
            for place in np.ndindex(array.shape):
                twin[place] = self(array[place])
            return twin  # type: ignore[no-any-return]
        return self.memory(array)

    def memory(self, array: Array) -> Array:
        """A view of another array becomes the same view of that array's copy."""
        base = array.base
        if not (isinstance(base, np.ndarray) and base.flags.c_contiguous and array.size):
            return execution().track(array.copy("K"))
        offset = array.ctypes.data - base.ctypes.data
        return np.ndarray(array.shape, array.dtype, self(base), offset, array.strides)


class Fork(Copier):
    """Call it on each object that the new process starts from."""

    def __init__(self) -> None:
        super().__init__()
        self._variables: dict[tuple[int, Any], tuple[dict[Any, Any], Any]] = {}
        self._exchanges: list[Callable[[], None]] = []

    def keep_own(self, variables: dict[Any, Any], name: Any, value: Any) -> None:
        """While the process runs, the variable has this value, or what the process assigns."""
        self._variables[id(variables), name] = variables, value

    @contextmanager
    def running(self) -> Iterator[None]:
        execution().spend(len(self._variables) // 16 + len(self._exchanges))
        self._exchange()
        try:
            yield
        finally:
            self._exchange()

    def _exchange(self) -> None:
        for key, (variables, value) in self._variables.items():
            name = key[1]
            self._variables[key] = variables, variables.get(name, ABSENT)
            if value is ABSENT:
                variables.pop(name, None)
            else:
                variables[name] = value
        for exchange in self._exchanges:
            exchange()

    def code(self, value: Function | type) -> None:
        if isinstance(value, type):
            self(value.__bases__)
            self._own_attributes(value)
            return
        if value.bind.__defaults__ or value.bind.__kwdefaults__:
            self._own_defaults(value.bind)
        frame: Frame | None = value.closure
        while frame:
            # Only a variable that is named in the process's code can be read or assigned there.
            for name in _names(value.definition.code):
                found = frame.values.get(name, ABSENT)
                self.keep_own(frame.values, name, found if found is ABSENT else self(found))
            frame = frame.parent

    def _own_attributes(self, kind: type) -> None:
        for name, member in vars(kind).items():
            if name.startswith("__") and isinstance(member, Function):
                self(member)
        own = self(_attributes(kind))

        def exchange() -> None:
            nonlocal own
            own, wanted = _attributes(kind), own
            for name in own.keys() - wanted.keys():
                delattr(kind, name)
            for name, member in wanted.items():
                if own.get(name, ABSENT) is not member:
                    setattr(kind, name, member)

        self._exchanges.append(exchange)

    def _own_defaults(self, bind: FunctionType) -> None:
        own = self(bind.__defaults__), self(bind.__kwdefaults__)

        def exchange() -> None:
            nonlocal own
            own, (bind.__defaults__, bind.__kwdefaults__) = (
                (bind.__defaults__, bind.__kwdefaults__),
                own,
            )

        self._exchanges.append(exchange)


class Sent(Copier):
    """What one process sends to another is pickled, which functions and local classes cannot be."""

    def code(self, value: Function | type) -> None:
        if isinstance(value, Function) or "<locals>" in value.__qualname__:
            self.other(value)

    def other(self, value: Any) -> NoReturn:
        raise Unsupported(f"sending a {type(value).__name__} from one process to another")

    def memory(self, array: Array) -> Array:
        return execution().track(array.copy("K"))


def _attributes(kind: type) -> dict[str, Any]:
    return {name: member for name, member in vars(kind).items() if not name.startswith("__")}


@lru_cache(maxsize=256)
def _names(code: ast.AST) -> tuple[str, ...]:
    return tuple(dict.fromkeys(node.id for node in ast.walk(code) if isinstance(node, ast.Name)))
