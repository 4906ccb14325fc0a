"""One thing to say about a program. Its words are in `checking.toml` and `hints.toml`."""

from collections.abc import Mapping
from typing import NamedTuple

from pipeline_core.text import Text


class Remark(NamedTuple):
    code: str  # As `batchscope check` prints it.
    line: int
    key: str  # The catalogue has its sentences under `KEY.title` and `KEY.advice`.
    facts: Mapping[str, object] = {}
    lesson: str = ""  # A link to a lesson that shows the same thing.
    pipelines: tuple[str, ...] = ()  # The names of those that it concerns.
    fixed: str | None = None  # The whole program with the smallest change that mends it.

    @property
    def is_about_speed(self) -> bool:
        return self.lesson.startswith("speed")

    def title(self, text: Text) -> str:
        return text(f"{self.key}.title", line=self.line, **self.facts)

    def advice(self, text: Text) -> str:
        return text(f"{self.key}.advice", line=self.line, **self.facts)
