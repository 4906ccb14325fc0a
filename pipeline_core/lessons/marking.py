"""Marks an answer by searching for a run that bears it out."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.questions import Question, delivered
from pipeline_core.lessons.searching import GLANCE, any_schedule
from pipeline_core.lessons.settings import Values
from pipeline_core.picture.story import Story
from pipeline_core.progress import Progress, silent
from pipeline_core.search.predictions import OrderMatch, match_order
from pipeline_core.search.schedules import UNFINISHED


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

    def followed(wanted: Sequence[str], within: Link = link) -> OrderMatch:
        return match_order(within.searchable, question.output, wanted, GLANCE, progress)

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


def _shown(link: Link, found: OrderMatch, name: str | None = None) -> tuple[Link, int]:
    schedule, step = found.witnesses[name or next(iter(found.witnesses))]
    return link.changed(schedule=schedule), step


def _mark_order(link: Link, wanted: Sequence[str], found: OrderMatch) -> Mark:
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


def _mark_first(link: Link, answer: set[str], found: OrderMatch) -> Mark:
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
    """By the run on screen, in all its epochs."""
    link, run = question.link, question.link.run()
    assert run.trace is not None
    story, last = Story(run.trace), len(run.trace.steps) - 1
    outputs = story.places("output")
    ends = [
        (index, move.to)
        for index, step in enumerate(run.trace.steps)
        for move in step.moves
        if run.trace.tokens[move.token].kind == "end" and move.to in outputs
    ]
    if run.outcome in UNFINISHED:
        return Mark("undecided", "unfinished", {}, link, last)
    if question.kind == "count":
        output = outputs[question.output]
        truth = str(sum(len(story.examples(item)) for item in story.end.members(output)))
        step = max(index for index, place in ends if place == output)
    elif run.outcome != "ok":
        truth, step = "hangs" if run.outcome == "hang" else "fails", last
    else:
        truth, step = ("runs_out", ends[0][0]) if ends else ("finishes", last)
    key = "count" if question.kind == "count" else truth
    return Mark("right" if answer == truth else "wrong", key, {"number": truth}, link, step)


def mark_steering(question: Question, link: Link) -> Mark | None:
    """A link's schedule goes on past the learner's choices, so this holds only from its step on."""
    if any_schedule(link) != question.link or not link.values["schedule"]:
        return None
    found = delivered(link, question.output)[: len(question.given)]
    for got, name in zip(found, question.given, strict=False):
        if got.name != name:
            return Mark("wrong", "steer", {"got": got.name, "name": name}, link, got.step)
    if len(found) < len(question.given):
        return None
    return Mark("right", "steered", {}, link, max(arrival.step for arrival in found))
