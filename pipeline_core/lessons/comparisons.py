"""The runs that a comparison shows, and what can be said of them."""

from typing import Any, NamedTuple

from pipeline_core.engine.philox import MAX_SEED
from pipeline_core.lessons.lesson import Comparison, Link
from pipeline_core.lessons.settings import Values
from pipeline_core.text import Text


class Row(NamedTuple):
    value: Any
    race: int  # From 1, or 0 for a value that has only one row.
    link: Link
    current: bool  # Is it the run on screen?


def changes(link: Link, comparison: Comparison) -> Values:
    """The other settings in which every row differs from the link."""
    values = link.values
    return {name: new for name, new in comparison.adjust(values).items() if new != values[name]}


def rows(link: Link, comparison: Comparison) -> list[Row]:
    """A value's first row is the run that the learner gets by choosing that value."""
    changed, own = changes(link, comparison), link.values[comparison.setting]
    found = []
    for value in sorted({own, *comparison.values(link.values)}, key=lambda value: value or 0):
        current = value == own and not changed
        first = link if current else link.changed(**changed, **{comparison.setting: value})
        races = comparison.races if "threads" in first.run().depends_on else 1
        found.append(Row(value, int(races > 1), first, current))
        for race in range(1, races):
            seed = (link.values["schedule_seed"] + race) % (MAX_SEED + 1)
            other = first.changed(schedule_seed=seed, scheduler="uniform")
            found.append(Row(value, race + 1, other, False))
    return found


def title(row: Row, comparison: Comparison, text: Text) -> str:
    shown = row.link.settings[comparison.setting]
    if row.value is None:
        shown = text(f"none.{comparison.setting}")
    race = [text("charts.race", number=row.race)] * bool(row.race)
    current = [text("charts.current")] * row.current
    return " · ".join([*current, f"{comparison.setting}={shown}", *race])


def note(link: Link, comparison: Comparison, shown: list[Row], text: Text) -> str:
    changed = changes(link, comparison)
    applies = {
        f"{comparison.setting}.note": True,
        "changed" if changed else "own": True,
        "batches": link.values["batch_size"] is not None,
        "chance": any(row.link.run().racy for row in shown),
        "uniform": any(row.race for row in shown),
    }
    listed = ", ".join(f"`{name}={value}`" for name, value in changed.items())
    sentences = (text(f"charts.{key}", changes=listed) for key, holds in applies.items() if holds)
    return "".join(sentences)
