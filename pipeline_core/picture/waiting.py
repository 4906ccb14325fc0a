"""The picture of a hang, in which each row shows who waits for whom."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pipeline_core.picture import svg
from pipeline_core.picture.svg import ZERO, Point, Size
from pipeline_core.text import Text
from pipeline_core.trace.events import Wait
from pipeline_core.trace.places import Place
from pipeline_core.trace.trace import State, Trace

_MOST_ROWS = 8
_CARD, _PITCH, _PAD = 44, 54, 10


class Card(NamedTuple):
    name: str
    note: str
    classes: str


class Row(NamedTuple):
    who: Card
    waits: str
    what: Card | None
    needs: str
    whom: Card


def thread_name(trace: Trace, names: Sequence[str], text: Text) -> str:
    """The name of one thread, or one name for several threads of one runner."""
    if names[0] not in trace.places:
        return text("thread.main" if names[0] == "main" else "waiting.a_thread")
    numbers = [trace.places[n].number for n in names if n in trace.places]
    role, listed = trace.places[names[0]].role, text("waiting.comma").join(map(str, numbers))
    if len(numbers) > 4 and numbers == list(range(numbers[0], numbers[-1] + 1)):
        listed = f"{numbers[0]}–{numbers[-1]}"
    return text(f"{'threads' if len(numbers) > 1 else 'thread'}.{role}", number=listed)


def rows(trace: Trace, line: int, text: Text) -> Iterator[Row]:
    """The program, blocked at `line`, comes first, and then the threads that it waits for."""
    waits = {wait.thread: wait for wait in reversed(trace.steps[-1].waits)}
    states = {holder: state for step in trace.steps for holder, state in step.states.items()}

    def card(names: Sequence[str]) -> Card:
        wait, name = waits.get(names[0]), thread_name(trace, names, text)
        if wait is None:
            fault, state = trace.steps[-1].fault, states.get(names[0], State("")).name
            classes = state if state in ("failed", "stopped") else "finished"
            classes = "failed" if fault and fault.thread in names else classes
            return Card(name, text(f"state.{classes}"), classes)
        if wait.reason == "start":
            return Card(name, text("state.unstarted"), "unstarted")
        return Card(
            name, text("waiting.blocked", line=line if names[0] == "main" else wait.line), "active"
        )

    pending: list[Sequence[str]] = [["main"]] if "main" in waits else []
    for names in pending:
        wait, teams = waits[names[0]], dict[tuple[str, str, object], list[str]]()
        for other in wait.on:
            # Threads share a row only if all that it says is true of each.
            same = waits[other][1:4] if other in waits else None
            teams.setdefault((other.partition(".")[0], card([other]).classes, same), []).append(
                other
            )
        who, queue = card(names), _queue(trace, wait, text)
        said = text(f"waiting.for_{wait.reason}", count=len(names))
        needs = text("waiting.emptied_by" if wait.reason == "room" else "waiting.filled_by")
        needs = text("waiting.held_by") if wait.reason == "lock" else needs
        if wait.reason == "stop" or not teams:
            nobody = "waiting.no_stop" if wait.reason == "stop" else "waiting.nobody"
            yield Row(who, said, queue, needs, Card(text(nobody), "", "unstarted"))
            continue
        for (_, classes, _), team in teams.items():
            yield Row(who, said, queue, needs, card(team))
            if classes == "active" and team not in pending:
                pending.append(team)


def _queue(trace: Trace, wait: Wait, text: Text) -> Card | None:
    if not wait.queue:
        return None
    place = trace.places.get(wait.queue, Place("queue", storage="fifo"))
    note = text("waiting.line", line=wait.queue_line)
    if wait.reason == "data" and place.min_after_dequeue is not None:
        note += f" · min_after_dequeue={place.min_after_dequeue}"
    return Card(text(f"stage.queue.{place.storage}"), note, "")


def sentence(row: Row, text: Text) -> str:
    def named(card: Card) -> str:
        return text("waiting.named", name=card.name, note=card.note) if card.note else card.name

    middle = [named(row.what), "→", row.needs] if row.what else []
    return " ".join([named(row.who), row.waits, *middle, named(row.whom)])


def draw(found: Sequence[Row], text: Text) -> tuple[str, Size]:
    found = found[:_MOST_ROWS]

    def widest(cards: list[Card | None]) -> int:
        names = [svg.text_width(card.name, "name") for card in cards if card]
        notes = [svg.text_width(card.note, "caption") for card in cards if card]
        return max(names + notes, default=0) + 2 * _PAD + 4

    widths = [widest([getattr(row, column) for row in found]) for column in ("who", "what", "whom")]
    wire = 36 + max(svg.text_width(w, "caption") for row in found for w in (row.waits, row.needs))
    xs = [2, 2 + widths[0] + wire, 2 + widths[0] + widths[1] + 2 * wire]
    shapes = [svg.text(Point(2, 10), text("waiting.title"), "heading")]
    for index, row in enumerate(found):
        y, cards = 28 + index * _PITCH, (row.who, row.what, row.whom)
        drawn = [column for column, card in enumerate(cards) if card]
        for (left, right), words in zip(pairwise(drawn), (row.waits, row.needs), strict=False):
            start = Point(xs[left] + widths[left], y + _CARD // 2)
            shapes.append(svg.group(ZERO, svg.arrow(start, Point(xs[right], start.y)), "active"))
            shapes.append(svg.text(start.plus(Point(12, -12)), words, "caption"))
        for card, x, width in zip(cards, xs, widths, strict=True):
            if card:
                style = "box queue" if card is row.what else "box thread"
                box = svg.rect(ZERO, Size(width, _CARD), style, 9)
                box += svg.text(Point(_PAD, 14 if card.note else _CARD // 2), card.name, "name")
                box += svg.text(Point(_PAD, 31), card.note, f"caption {card.classes}")
                shapes.append(svg.group(Point(x, y), box, card.classes))
    return "".join(shapes), Size(xs[2] + widths[2] + 2, 28 + len(found) * _PITCH)
