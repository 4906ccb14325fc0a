"""A link, with all else that decides a picture. Its address is what people share."""

from dataclasses import dataclass
from urllib.parse import urlencode

from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.settings import LANG


@dataclass(frozen=True)
class View:
    link: Link
    lang: str = LANG.default
    step: int | None = None
    pin: Link | None = None  # A run to compare with.
    manual: bool = False  # The learner is the scheduler.
    part: int | None = None  # Of the guide, from 1.
    compare: str | None = None  # The setting whose comparison the learner has chosen.
    theme: str | None = None  # None follows the browser.

    @property
    def options(self) -> dict[str, str]:
        """The parameters that are not the link's."""
        given = {
            "pin": self.pin,
            "manual": "true" if self.manual else None,
            "part": self.part,
            "compare": self.compare,
            "lang": None if self.lang == LANG.default else self.lang,
            "theme": self.theme,
            "step": self.step,
        }
        return {name: str(value) for name, value in given.items() if value is not None}

    @property
    def query(self) -> dict[str, str]:
        return self.link.query | self.options

    def __str__(self) -> str:
        return f"{self.link.lesson.route}?{urlencode(self.query, safe=',')}".removesuffix("?")
