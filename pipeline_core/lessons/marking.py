"""Marks an answer by searching for a run that bears it out."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pipeline_core.analysis.predictions import Followed, follow
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.questions import Question, delivered
from pipeline_core.lessons.searching import GLANCE
from pipeline_core.lessons.settings import Values
from pipeline_core.progress import Progress, silent


@dataclass(frozen=True)
class Mark:
    verdict: Literal["right", "wrong", "undecided"]
    key: str  # Of the catalogue's [mark].
    facts: Values
    link: Link  # A run that shows it,
    step: int  # at this step.


def words_of(answer: str) -> list[str]:
    """From `[b'A1' b'b2']`, `1，9` or `#3 #4`."""
    bare = re.sub(r"\bb(?=['\"])|array|dtype=\w+", "", unicodedata.normalize("NFKC", answer))
    return re.findall(r"[^\W_]+", bare.upper())


def mark(question: Question, answer: Sequence[str], progress: Progress = silent) -> Mark:
    link = question.link

    def followed(wanted: Sequence[str], within: Link = link) -> Followed:
        return follow(within.searchable, question.output, wanted, GLANCE, progress)

    if question.kind == "first":
        return _mark_first(link, set(answer), followed([""]))
    if question.kind == "buffer":
        size = int(answer[0])
        asked, smaller = (link.changed(buffer_size=n) for n in (size, size - 1))
        verdict = _mark_order(asked, question.given, followed(question.given, asked))
        if verdict.verdict == "right" and size > 1:
            other = _mark_order(smaller, question.given, followed(question.given, smaller))
            if other.verdict == "right":
                return replace(other, verdict="wrong", key="smaller", facts={"size": size - 1})
            return (
                replace(
                    other, verdict="right", key="smallest", facts=other.facts | {"size": size - 1}
                )
                if other.verdict == "wrong"
                else other
            )
        return verdict
    if question.kind in ("count", "ending"):
        return _mark_end(question, answer[0])
    wanted = [*question.given, *answer]
    return _mark_order(link, wanted, followed(wanted))


def _shown(link: Link, found: Followed, name: str | None = None) -> tuple[Link, int]:
    schedule, step = found.witnesses[name or next(iter(found.witnesses))]
    return link.changed(schedule=schedule), step


def _mark_order(link: Link, wanted: Sequence[str], found: Followed) -> Mark:
    if found.matched == len(wanted):
        return Mark("right", "possible", {}, *_shown(link, found))
    facts = {
        "place": found.matched + 1,
        "name": wanted[found.matched],
        "instead": list(found.witnesses),
    }
    if not found.complete:
        return Mark("undecided", "undecided", facts, *_shown(link, found))
    return Mark("wrong", "ruled_out", facts, *_shown(link, found))


def _mark_first(link: Link, answer: set[str], found: Followed) -> Mark:
    extra = sorted(answer - set(found.witnesses), key=lambda name: (len(name), name))
    if extra and found.complete:
        return _mark_order(link, extra[:1], found)
    if missed := [name for name in found.witnesses if name not in answer]:
        return Mark(
            "wrong",
            "missed",
            {"name": missed[0], "instead": list(found.witnesses)},
            *_shown(link, found, missed[0]),
        )
    if extra:
        return _mark_order(link, extra[:1], found)
    return Mark("right", "all_found" if found.complete else "all_known", {}, *_shown(link, found))


def _mark_end(question: Question, answer: str) -> Mark:
    """No schedule of a lesson loses an example or changes how it ends, so one run decides."""
    run = question.link.run()
    assert run.trace is not None
    steps, found = run.trace.steps, delivered(question.link, question.output)
    ends = (
        i
        for i, step in enumerate(steps)
        for m in step.moves
        if run.trace.tokens[m.token].kind == "end"
    )
    step = next((i for i in ends if not found or i >= found[-1].step), len(steps) - 1)
    if question.kind == "count":
        truth = str(len(found))
    elif run.outcome == "ok":
        truth = "runs_out" if "OutOfRangeError" in run.stdout else "finishes"
    else:
        truth, step = "hangs" if run.outcome == "hang" else "fails", len(steps) - 1
    key = "count" if question.kind == "count" else truth
    return Mark(
        "right" if answer == truth else "wrong", key, {"number": truth}, question.link, step
    )
