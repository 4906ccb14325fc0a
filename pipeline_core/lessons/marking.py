"""Marks an answer to a question, and finds the run and the step that show why."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pipeline_core.lessons import seen
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.questions import Question, delivered
from pipeline_core.lessons.searching import BRIEF_SECONDS, any_schedule
from pipeline_core.lessons.settings import Values
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.progress import Progress, silent
from pipeline_core.search import verdicts
from pipeline_core.search.matching import shortest_first
from pipeline_core.search.predictions import OrderMatch, match_order
from pipeline_core.search.schedules import UNFINISHED
from pipeline_core.text import Text


@dataclass(frozen=True)
class Mark:
    verdict: Literal["right", "wrong", "undecided"]
    key: str  # Of the catalogue's [mark].
    facts: Values
    link: Link  # A run that shows why.
    step: int

    def reason(self, text: Text) -> str:
        instead = verdicts.listed(self.facts.get("instead", ()), text)
        return text(f"mark.{self.key}", step=self.step, **self.facts | {"instead": instead})


def words_of(answer: str) -> list[str]:
    """The names in a typed answer, such as `[b'A1' b'b2']`, `1，9` or `#3 #4`."""
    bare = re.sub(r"\bb(?=['\"])|array|dtype=\w+", "", unicodedata.normalize("NFKC", answer))
    return re.findall(r"[^\W_]+", bare.upper())


def mark(question: Question, answer: Sequence[str], progress: Progress = silent) -> Mark:
    link = question.link

    def search(link: Link, wanted: Sequence[str]) -> OrderMatch:
        return match_order(link.with_inputs, question.output, wanted, BRIEF_SECONDS, progress)

    def mark_size(size: int) -> Mark:
        resized = link.changed(buffer_size=size)
        return _mark_order(resized, question.given, search(resized, question.given))

    match question.kind:
        case "first":
            # No example has an empty name, so the search lists all that can come instead.
            return _mark_first(link, set(answer), search(link, [""]))
        case "buffer":
            return _mark_smallest(int(answer[0]), mark_size)
        case "twice":
            return _mark_twice(link, answer[0])
        case "count" | "ending":
            return _mark_end(question, answer[0])
    wanted = [*question.given, *answer]
    return _mark_order(link, wanted, search(link, wanted))


def _witness(link: Link, found: OrderMatch, name: str | None = None) -> tuple[Link, int]:
    schedule, step = found.witnesses[name or next(iter(found.witnesses))]
    return link.changed(schedule=schedule), step


def _mark_order(link: Link, wanted: Sequence[str], found: OrderMatch) -> Mark:
    place, witness = found.matched, _witness(link, found)
    if place == len(wanted):
        return Mark("right", "possible", {}, *witness)
    facts = {"place": place + 1, "name": wanted[place], "instead": list(found.witnesses)}
    if not found.complete:
        return Mark("undecided", "undecided", facts, *witness)
    return Mark("wrong", "ruled_out", facts, *witness)


def _mark_smallest(size: int, mark_size: Callable[[int], Mark]) -> Mark:
    """A size is the smallest if it can give the order, and one less cannot."""
    if (own := mark_size(size)).verdict != "right" or size == 1:
        return own
    smaller, facts = mark_size(size - 1), {"size": size - 1}
    if smaller.verdict == "right":
        return replace(smaller, verdict="wrong", key="smaller", facts=facts)
    if smaller.verdict == "wrong":
        return replace(smaller, verdict="right", key="smallest", facts=smaller.facts | facts)
    return smaller


def _mark_first(link: Link, answer: set[str], found: OrderMatch) -> Mark:
    extra = sorted(answer - set(found.witnesses), key=shortest_first)
    missed = [name for name in found.witnesses if name not in answer]
    # An unfinished search proves that an example was missed, but not that one is impossible.
    if extra and (found.complete or not missed):
        return _mark_order(link, extra[:1], found)
    if missed:
        facts = {"name": missed[0], "instead": list(found.witnesses)}
        return Mark("wrong", "missed", facts, *_witness(link, found, missed[0]))
    return Mark("right", "all_found" if found.complete else "all_known", {}, *_witness(link, found))


def _mark_end(question: Question, answer: str) -> Mark:
    """A count or an ending is judged by the run on screen, in all its epochs."""
    link, run, trace = question.link, question.link.run(), question.link.trace
    index, last = TraceIndex(trace), len(trace.steps) - 1
    outputs = index.places("output")
    ends = [
        (number, move.to)
        for number, step in enumerate(trace.steps)
        for move in step.moves
        if trace.tokens[move.token].kind == "end" and move.to in outputs
    ]
    if run.outcome in UNFINISHED:
        return Mark("undecided", "unfinished", {}, link, last)
    if question.kind == "count":
        output = outputs[question.output]
        truth = str(sum(len(index.examples(item)) for item in index.end.members(output)))
        step = max(number for number, place in ends if place == output)
    elif run.outcome != "ok":
        truth, step = "hangs" if run.outcome == "hang" else "fails", last
    else:
        truth, step = ("runs_out", ends[0][0]) if ends else ("finishes", last)
    key = "count" if question.kind == "count" else truth
    return Mark("right" if answer == truth else "wrong", key, {"number": truth}, link, step)


def _mark_twice(link: Link, answer: str) -> Mark:
    epoch = next(seen.epochs(link.trace))
    truth = str(sum(times > 1 for times in seen.times_seen(link.trace, epoch).values()))
    verdict: Literal["right", "wrong"] = "right" if answer == truth else "wrong"
    return Mark(verdict, "twice", {"number": truth}, link, epoch.last_step)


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
