"""What an export shows of a View, and how."""

import re
import unicodedata
from dataclasses import dataclass

from pipeline_core.charts.runs import charts_of
from pipeline_core.lessons.playground import shown_timeline
from pipeline_core.lessons.view import View
from pipeline_core.player import comparison_rows
from pipeline_core.text import BadInput

STILLS = {"png": "image/png", "svg": "image/svg+xml"}
FORMATS = STILLS | {"gif": "image/gif", "html": "text/html", "csv": "text/csv"}
FOUR_WAYS = "four_ways"  # A figure of four runs, which belongs to no link.
MOST_STEPS, LONGEST_CAPTION = 12, 1000
STAGES = "stage", "timeline"  # A run has one of these two, and only they have steps.
OF_MIXING = "summary", "comparison", "order", "classes", "sweep"
FIGURES = tuple(
    dict.fromkeys((*STAGES, "comparison", "positions", "activity", "frequencies", *OF_MIXING))
)


@dataclass(frozen=True)
class Options:
    figure: str | None = None  # One of FIGURES. None is the first that the View has.
    bare: bool = False  # The figure alone, cropped, on a transparent ground.
    caption: str | None = None  # If it is empty, the figure's own sentence is its caption.
    steps: tuple[int, ...] = ()  # They make a strip of moments.

    def __post_init__(self) -> None:
        if len(self.steps) > MOST_STEPS:
            raise BadInput("export.many_steps", {"most": MOST_STEPS})
        if len(self.caption or "") > LONGEST_CAPTION:
            raise BadInput("export.long_caption", {"most": LONGEST_CAPTION})


def steps_in(typed: str) -> tuple[int, ...]:
    parts = re.findall(r"[^\s,、;]+", unicodedata.normalize("NFKC", typed))
    if not all(re.fullmatch("[0-9]{1,9}", part) for part in parts):
        raise BadInput("export.bad_steps", {"given": typed[:40]})
    return tuple(map(int, parts))


def figures_of(view: View) -> tuple[str, ...]:
    """Those that its page shows."""
    if (link := view.link).lesson.route == "mixing":
        return OF_MIXING
    applies = {
        "timeline" if shown_timeline(link) else "stage": True,
        "comparison": view.pin or comparison_rows.chosen(view),
        **dict.fromkeys(charts_of(link), True),
        "frequencies": link.run().racy and not link.run().small,
    }
    return tuple(name for name, holds in applies.items() if holds)
