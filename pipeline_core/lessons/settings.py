"""The kinds of setting, and how each is written in a link."""

from dataclasses import dataclass
from typing import Any

from pipeline_core.engine.chance import SCHEDULERS, decode
from pipeline_core.engine.philox import MAX_SEED
from pipeline_core.engine.timed.milliseconds import milliseconds
from pipeline_core.text import LANGUAGES, Text

Values = dict[str, Any]


@dataclass(frozen=True)
class Setting:
    name: str
    default: Any

    def parse(self, text: str) -> Any:
        """Raises ValueError for anything that `accepts` does not describe."""
        raise NotImplementedError

    def accepts(self, text: Text) -> str:
        raise NotImplementedError

    def write(self, value: Any) -> str:
        return str(value).lower()

    def show(self, value: Any) -> str:
        """For people to read."""
        written = str(value) if value is None or isinstance(value, bool) else self.write(value)
        return written if len(written) <= 40 else f"{written[:32]}…"


@dataclass(frozen=True)
class Number(Setting):
    low: int
    high: int
    optional: bool = False

    def parse(self, text: str) -> int | None:
        if self.optional and text.lower() == "none":
            return None
        if not self.low <= int(text) <= self.high:
            raise ValueError
        return int(text)

    def accepts(self, text: Text) -> str:
        key = "accepts.optional_number" if self.optional else "accepts.number"
        return text(key, low=self.low, high=self.high)


@dataclass(frozen=True)
class Cost(Setting):
    """A time in milliseconds."""

    low: float
    high: float

    def parse(self, text: str) -> float:
        if not self.low <= (cost := milliseconds(self.name, text)) <= self.high:
            raise ValueError
        return cost

    def accepts(self, text: Text) -> str:
        return text("accepts.cost", low=self.write(self.low), high=self.write(self.high))

    def write(self, value: Any) -> str:
        return write_milliseconds(value)


def write_milliseconds(value: float) -> str:
    return f"{value:f}".rstrip("0").removesuffix(".")


class Flag(Setting):
    def parse(self, text: str) -> bool:
        if text.lower() not in ("true", "1", "false", "0"):
            raise ValueError
        return text.lower() in ("true", "1")

    def accepts(self, text: Text) -> str:
        return text("accepts.flag")


@dataclass(frozen=True)
class OneOf(Setting):
    options: tuple[str, ...]

    def parse(self, text: str) -> Any:
        if text.lower() not in self.options:
            raise ValueError
        return text.lower()

    def accepts(self, text: Text) -> str:
        return text("accepts.choice", options=", ".join(self.options))


class Order(OneOf):
    """Some of the options, each at most once, in an order that matters."""

    def parse(self, text: str) -> tuple[str, ...]:
        parts = [] if text.lower() == "none" else text.lower().split(",")
        chosen = tuple(part.strip() for part in parts)
        if len(set(chosen)) < len(chosen) or not set(chosen) <= set(self.options):
            raise ValueError
        return chosen

    def accepts(self, text: Text) -> str:
        return text("accepts.order", options=", ".join(self.options))

    def write(self, value: Any) -> str:
        return ",".join(value) or "none"


class Schedule(Setting):
    def parse(self, text: str) -> str:
        decode(text)
        return text

    def accepts(self, text: Text) -> str:
        return text("accepts.schedule")

    def write(self, value: Any) -> str:
        return str(value)


class FreeText(Setting):
    """Free text, such as the name of a feature."""

    def parse(self, text: str) -> str:
        return text

    def write(self, value: Any) -> str:
        return str(value)


def seed(default: int | None) -> Number:
    return Number("seed", default, 0, MAX_SEED, optional=True)


def chance(schedule_seed: int = 0) -> tuple[Setting, ...]:
    """What decides races and unseeded picks. A `schedule` overrides the other two."""
    return (
        Number("schedule_seed", schedule_seed, 0, MAX_SEED),
        OneOf("scheduler", "bursty", tuple(SCHEDULERS)),
        Schedule("schedule", None),
    )


# Set while a visitor's own files are in use, so that the link can say what it lacks.
UPLOAD = Flag("upload", False)

# These belong to the view, and never change the run.
LANG = OneOf("lang", "en", LANGUAGES)
THEME = OneOf("theme", None, ("light", "dark"))
STEP = Number("step", 0, 0, 1_000_000)
