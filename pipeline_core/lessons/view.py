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

    @property
    def query(self) -> dict[str, str]:
        lang = None if self.lang == LANG.default else self.lang
        own = {
            "pin": self.pin,
            "manual": "true" if self.manual else None,
            "lang": lang,
            "step": self.step,
        }
        return self.link.query | {name: str(v) for name, v in own.items() if v is not None}

    def __str__(self) -> str:
        return f"{self.link.lesson.route}?{urlencode(self.query, safe=',')}".removesuffix("?")
