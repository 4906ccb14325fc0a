"""How long work says how far it has come."""

from collections.abc import Callable

Progress = Callable[[float], object]  # Called with a share from 0 to 1.


def silent(share: float) -> None:
    pass
