"""All that the interpreter knows of a framework. `tf/hooks` and `torch/front_end.py` supply it."""

import ast
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from pipeline_core.engine.values import Array
from pipeline_core.engine.world import World
from pipeline_core.interpreter.exposed import Exposed, Module
from pipeline_core.interpreter.outline import Outline
from pipeline_core.interpreter.scope import Converter
from pipeline_core.result import Assumption

# What a program can try to do with a framework's object in Python's own library.
Use = Literal["assign_item", "to_numpy", "open_path", "edit_path", "next", "range"]


@dataclass
class SharedState:
    """What both the interpreter and the framework read or write during a run."""

    world: World
    line: int = 0  # The line of the program that is running.
    tracing: bool = False  # The framework is calling a function in order to build a graph of it.
    handled: Exception | None = None  # The last error that the program caught.
    built: int = 0  # How many sites there are.
    # How many elements the program took from a queue, or in a loop from a loader, by its line.
    delivered: Counter[int] = field(default_factory=Counter)


class HoldsArray(Protocol):
    array: Array


class FrontEnd(Protocol):
    """One framework, for one run."""

    title: str  # As messages name it.
    package: str  # As programs import it.
    alias: str  # As stand-ins name the package.
    state: SharedState
    eager_tensor: type[HoldsArray]  # Its array counts towards the run's limits.
    dataset: type[Exposed]

    def start(self) -> None:
        """The run begins, in a context of its own."""

    def finish(self, stdout: str) -> None:
        """The run has ended. Add to the World's reasons why its output may vary."""

    def choose_dialect(self, outline: Outline) -> list[Assumption]:
        """Before the run, decide which version of the framework the program was written for."""

    # Modules and classes

    def root_module(self, path: Sequence[str]) -> Module | None:
        """The module at the start of an import's dotted path, if it is the framework's."""

    def missing_member(self, module: Module, name: str) -> Any:
        """Give a member that the module does not list, or raise its error. None refuses it."""

    def class_behind(self, module: Module) -> type[Exposed] | None:
        """The class that a module of static methods stands for."""

    def can_construct(self, kind: type) -> bool:
        """May a program call this class?"""

    def class_path(self, kind: type) -> str | None:
        """The real module and name of one of the framework's classes, where they are known."""

    def class_names(self) -> Iterable[str]:
        """The names of all simulated classes. An error of Python's that has one is refused."""

    # Tensors

    def check_use(self, use: Use, value: Exposed) -> None:
        """Raise the framework's error, or refuse, if the object cannot be used in this way."""

    def cause_of_lack(self, value: Any, name: str) -> str:
        """The known mistake, if any, behind a missing attribute. For an operator, `name` is ""."""
        return ""

    def converter_for(
        self, function: ast.FunctionDef | ast.Lambda, outline: Outline
    ) -> Converter | None:
        """What would convert this function if the framework traced it."""

    # Fragments

    def is_fragment(self, outline: Outline) -> bool:
        """Does the text use the framework without importing it?"""

    def is_earlier_dataset(self, name: str, outline: Outline) -> bool:
        """Is this undefined name a dataset that an earlier listing must have built?"""

    def usual_imports(self) -> Mapping[str, str]:
        """The import statement of each name that fragments use without importing it."""

    def stand_in(self, name: str, outline: Outline) -> str | None:
        """An expression for an undefined name, or None if nothing can stand in for it."""

    def elements(self, dataset: Any) -> Iterable[Any]:
        """Read a dataset as a loop of the program would."""
