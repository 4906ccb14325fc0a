"""Times, rates and sizes as people write them."""

from math import floor, log10

from pipeline_core.text import Text
from pipeline_core.trace.timeline import MILLISECOND, SECOND

_MINUTE, _HOUR, _DAY = 60 * SECOND, 3_600 * SECOND, 86_400 * SECOND
# Each unit is used from the first of its two numbers on.
_TIMES = (
    (2 * _DAY, _DAY, "days"),
    (100 * _MINUTE, _HOUR, "hours"),
    (100 * SECOND, _MINUTE, "minutes"),
    (10 * MILLISECOND, SECOND, "seconds"),
    (1, MILLISECOND, "milliseconds"),
    (0, SECOND, "seconds"),
)


def number(value: float) -> str:
    """Three significant digits, or all of a larger number's whole ones."""
    places = max(0, 2 - floor(log10(value))) if value else 0
    written = f"{value:,.{places}f}"
    return written.rstrip("0").removesuffix(".") if places else written


def duration(nanoseconds: float, text: Text, like: float | None = None) -> str:
    """With `like`, it is in the unit that suits that other time."""
    size, name = unit(nanoseconds if like is None else like)
    return text(f"timeline.{name}", value=number(nanoseconds / size))


def unit(nanoseconds: float) -> tuple[int, str]:
    return next((size, name) for least, size, name in _TIMES if nanoseconds >= least)


def percent(part: float, whole: float) -> int:
    """Only the whole is 100, and only nothing is 0."""
    if not 0 < part < whole:
        return 100 * bool(part)
    return min(99, max(1, round(100 * part / whole)))


def memory(kilobytes: float) -> str:
    power = min(4, max(0, floor(log10(kilobytes) / 3))) if kilobytes else 0
    return f"{number(kilobytes / 1000**power)} {'kMGTP'[power]}B"
