"""The results of searches in words, for the pages and the command line."""

from collections.abc import Sequence

from pipeline_core.analysis.explain import Explanation
from pipeline_core.analysis.outcomes import Outcomes
from pipeline_core.text import Text

_MOST_NAMED = 12


def badge(found: Outcomes, text: Text) -> str:
    return text("badge.one_of" if found.complete else "badge.at_least", count=len(found.outputs))


def reasons(gaps: Sequence[str], text: Text) -> str:
    return "".join(text(f"gap.{gap}") for gap in gaps)


def count(found: Outcomes, text: Text) -> str:
    key = "outcomes.complete" if found.complete else "outcomes.partial"
    return text(key, count=len(found.outputs)) + reasons(found.gaps, text)


def listed(names: Sequence[str], text: Text) -> str:
    shown = [name or text("explain.end") for name in names[:_MOST_NAMED]]
    return ", ".join(shown + ["…"] * (len(names) > _MOST_NAMED))


def explanation(found: Explanation, text: Text) -> str:
    if found.verdict == "possible":
        return text(f"explain.{found.how}")
    place = text(
        "explain.place",
        line=found.line,
        column=found.column,
        found=f"{found.before}▸{found.found}" if found.found else text("explain.ends"),
    )
    said = text(f"explain.{found.verdict}", place=place, instead=listed(found.instead, text))
    return said + reasons(found.gaps, text)
