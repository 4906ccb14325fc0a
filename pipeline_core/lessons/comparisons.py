"""The runs that a comparison shows: "What if this setting were…"."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pipeline_core.lessons.lesson import Comparison, Link
from pipeline_core.lessons.searching import any_schedule

_MOST_TRIES = 4  # So many schedules are tried for a race that ends differently.

# A run's output, and whether a race could change it. The caller may remember these.
Outcome = Callable[[Link], tuple[str, bool]]


class Row(NamedTuple):
    value: Any
    race: int  # From 1, or 0 for a value that has only one row.
    link: Link


def applicable(link: Link) -> list[Comparison]:
    unused = link.lesson.unused(link.values)
    return [each for each in link.lesson.comparisons if each.setting not in unused]


def rows(link: Link, comparison: Comparison, outcome: Outcome) -> Iterator[Row]:
    """Exactly one of them is the link itself."""
    name, own = comparison.setting, link.values[comparison.setting]
    values = list(dict.fromkeys([*comparison.values(link.values), own]))
    if not isinstance(own, bool | tuple):
        values.sort(key=lambda value: value or 0)
    for value in values:
        first = link if value == own and comparison.races == 1 else link.changed(**{name: value})
        links = _races(first, comparison.races, outcome) if comparison.races > 1 else [first]
        if value == own:
            alike = [i for i, other in enumerate(links) if outcome(other) == outcome(link)]
            position = alike[0] if alike else min(len(links), comparison.races - 1)
            links[position : position + 1] = [link]
        for number, each in enumerate(links, 1):
            yield Row(value, number if len(links) > 1 else 0, each)


def _races(link: Link, most: int, outcome: Outcome) -> list[Link]:
    """Runs with different outputs. Their seeds are fixed, so watching one moves no row."""
    first = any_schedule(link)
    stdout, racy = outcome(first)
    found = {stdout: first}
    for seed in range(1, _MOST_TRIES + 1):
        if not racy or len(found) == most:
            break
        # The uniform scheduler meets rare orders sooner.
        other = first.changed(scheduler="uniform", schedule_seed=seed)
        found.setdefault(outcome(other)[0], other)
    return list(found.values())
