"""The results of searches in words, for the pages and the command line."""

import re
from collections.abc import Sequence

from pipeline_core.search.explain import Explanation
from pipeline_core.search.outcomes import Outcomes
from pipeline_core.text import Text

_MOST_NAMED = 12


def badge(count: int, complete: bool, text: Text) -> str:
    return text("badge.one_of" if complete else "badge.at_least", count=count)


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


def one_line(stdout: str, text: Text) -> str:
    """An output without what all outputs share, so that the differences show."""
    bare = re.sub(r", (shape=\(.*?\)|dtype=\w+)", "", stdout.strip())
    bare = re.sub(r"(?:tf\.Tensor|array)\((.*?)\)", r"\1", bare, flags=re.S)
    line = re.sub(r"\s+", " ", re.sub(r"\n(?!\s)", " ¦ ", bare))
    return line.replace("[ ", "[") or text("outcomes.nothing")
