"""The base of a framework's simulated objects and modules, as programs meet them."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.graph import ProgramObject


class Exposed:
    """An object that programs may hold. They reach only the attributes in NAMES."""

    NAMES: ClassVar[tuple[str, ...]] = ()
    SETTABLE: ClassVar[tuple[str, ...]] = ()  # The attributes that a program may assign.
    ABSENT: ClassVar[tuple[str, ...]] = ()  # Often tried, though the real class lacks them too.
    IS_COPIED: ClassVar[bool] = False  # A forked process gets a copy of its attributes.
    IS_CONSTANT: ClassVar[bool] = False  # It never changes, so processes can share it.
    built: ProgramObject | None = None  # The picture labels this with the object's variable name.

    @classmethod
    def lacks(cls, name: str) -> bool:
        """Is it certain that the real class has no such attribute?"""
        return name in cls.ABSENT

    def __repr__(self) -> str:
        raise Unsupported(f"printing a {type(self).__name__}")


class ExposedSequence(Exposed):
    """A sequence of plain values, which NumPy may read too."""

    def __iter__(self) -> Iterator[Any]:
        raise NotImplementedError


class Module(Exposed):
    def __init__(self, name: str, members: Mapping[str, Any]) -> None:
        self.name = name
        self.members = members


def exposed_classes(base: type[Exposed] = Exposed) -> Iterator[type[Exposed]]:
    """Only the classes of the files that have been imported are found."""
    for child in base.__subclasses__():
        yield child
        yield from exposed_classes(child)
