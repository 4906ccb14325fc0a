"""One measured figure, and the target that it is held against."""

from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    detail: str = ""
    least: float | None = None
    most: float | None = None

    @property
    def met(self) -> bool:
        too_low = self.least is not None and self.value < self.least
        return not too_low and (self.most is None or self.value <= self.most)

    def __str__(self) -> str:
        bounds = [
            f"{sign} {n:g}" for sign, n in [(">=", self.least), ("<=", self.most)] if n is not None
        ]
        verdict = "" if not bounds else "ok" if self.met else "MISSED"
        return f"{self.name:52}{self.value:9.2f} {' '.join(bounds):8}{verdict:7}{self.detail}"
