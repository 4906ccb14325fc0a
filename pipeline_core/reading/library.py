"""Calls of opaque functions. A few names mean something for the order, and have a handler."""

import re
from collections import ChainMap
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pipeline_core.reading.opaque import Opaque, derived, inside
from pipeline_core.reading.state import state
from pipeline_core.reading.structure import RandomCall

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Handlers:
    """A handler returns NotImplemented if the call is not the one that it knows."""

    def __init__(self) -> None:
        # By the last word of the path, or the last two.
        self.functions: dict[str, Callable[..., Any]] = {}
        self.methods: dict[str, list[Callable[..., Any]]] = {}
        self.unknown: list[Callable[..., Any]] = []  # These judge any other call by its arguments.

    def function(self, names: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.functions.update(dict.fromkeys(names.split(), handler))
            return handler

        return register

    def method(self, names: str) -> Callable[[Handler], Handler]:
        """The handler's first argument is the object."""

        def register(handler: Handler) -> Handler:
            for name in names.split():
                self.methods.setdefault(name, []).append(handler)
            return handler

        return register


# A program is read with those of its framework, and with the common ones.
COMMON, TENSORFLOW, PYTORCH = Handlers(), Handlers(), Handlers()

# An attribute of one of these is a function, so `np.repeat` is no method of a dataset.
LIBRARIES = frozenset(
    [
        "absl",
        "argparse",
        "cv2",
        "glob",
        "itertools",
        "json",
        "keras",
        "layers",
        "math",
        "matplotlib",
        "np",
        "numpy",
        "os",
        "pandas",
        "pathlib",
        "pd",
        "plt",
        "random",
        "scipy",
        "shutil",
        "sklearn",
        "slim",
        "sys",
        "tensorflow",
        "tensorflow_addons",
        "tensorflow_datasets",
        "tf",
        "tf1",
        "tfa",
        "tfds",
        "time",
        "torch",
        "torchvision",
        "tqdm",
    ]
)
_SHORTEST_DISTINCT_NAME = 13  # A longer name of a function means the same in any module.
_RANDOM = re.compile(r"(?<!stateless_)(?<![a-z])(random|rand[A-Z_]|Random|Rand[A-Z])")
# A small run has its own session, readers and runners, so these are not skipped in it.
_RUNNING_A_GRAPH = re.compile(
    r"^tf\..*(Session|Coordinator|Reader|queue_runners?|variables_initializer|v2_behavior)$"
)
_NOT_RANDOM = re.compile(r"seed|Queue|State|initializer|Initializer|stateless|Random(Normal|Uni)")
_PYTHON_RANDOM = ("np.", "numpy.", "random.")


def called_name() -> str:
    """The name under which the running handler was called."""
    return state().callee.name


def call_opaque(callee: Opaque, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    state().callee = callee
    state().opaque_calls += 1
    name, is_method = callee.name, callee.owner is not None and not callee.in_library
    pair = ".".join(callee.path.split(".")[-2:])
    own = PYTORCH if state().reading.is_pytorch else TENSORFLOW
    functions = ChainMap(own.functions, COMMON.functions)
    methods = [*own.methods.get(name, ()), *COMMON.methods.get(name, ())]
    found = functions.get(pair) if pair != name else None
    for handler in methods if is_method and not found else ():
        if (result := handler(callee.owner, *args, **kwargs)) is not NotImplemented:
            return result
    if not found and (not is_method or len(name) >= _SHORTEST_DISTINCT_NAME):
        found = functions.get(name)
    if found and (result := found(*args, **kwargs)) is not NotImplemented:
        return result
    for handler in own.unknown:
        if (result := handler(*args, *kwargs.values())) is not NotImplemented:
            return result
    return opaque_result(callee, args, kwargs)


def opaque_result(callee: Opaque, args: Sequence[Any], kwargs: dict[str, Any]) -> Opaque:
    """Any other call computes something from its arguments, and may be random."""
    now, path = state(), short_path(callee.path)
    result = derived(args, kwargs, callee, made_by=path or callee.made_by)
    result.given = next((value.stage for value in inside([*args, kwargs]) if value.stage), None)
    if kwargs.get("training") is False:
        result.random_calls = derived(args).random_calls
    elif _RANDOM.search(path) and not _NOT_RANDOM.search(path) and now.call:
        once = path.startswith(_PYTHON_RANDOM) and not (now.traced and now.traced.in_callback)
        call = RandomCall(path, now.call, kwargs.get("seed") is not None, once)
        result.random_calls += (call,)
    if now.traced:
        # A random layer is made outside the function, and draws when it is called inside.
        own = set(result.random_calls) - set(derived(args, kwargs).random_calls)
        now.traced.random_calls += [call for call in result.random_calls if call in own]
        if result.origins:
            now.traced.skipped[path or callee.label] = None
    elif path and not _RUNNING_A_GRAPH.search(path):
        now.skipped.setdefault(path, now.line)
    return result


def short_path(path: str) -> str:
    return re.sub(r"^tensorflow\b", "tf", path).replace(".compat.v1", "").replace("numpy.", "np.")
