"""The charts below a lesson: where its examples came out, what its threads did, and its races."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from pipeline_core.charts.chart import AMBER, BLUE, GREY, RED, Chart, ChartSet, Row
from pipeline_core.lessons.lesson import Link
from pipeline_core.paths import asset
from pipeline_core.picture.place_text import PlaceText
from pipeline_core.picture.summary import deliveries
from pipeline_core.picture.tokens import Drawings
from pipeline_core.picture.trace_index import TraceIndex, snapshots
from pipeline_core.search.outcomes import Sample
from pipeline_core.search.verdicts import one_line
from pipeline_core.text import Text

# The charts use the diagram's palette, so that a colour means the same in both.
_PALETTE = dict(re.findall(r"--(c\d): (#\w+)", asset("stage.css")))
_MOST_BARS = 12
# The pale colours are translucent, so that they recede in both themes.
_STATES = {
    "acts": BLUE,
    "ready": f"{BLUE}55",
    "waits_room": AMBER,
    "waits_data": "#9a86d1",
    "ended": f"{GREY}66",
    "failed": RED,
}
_SHOWN_AS = {
    "holds": "ready",
    "opened": "ready",
    "waits_name": "waits_data",
    "finished": "ended",
    "ran_out": "ended",
    "stopped": "ended",
}

_Value = TypeVar("_Value")


def positions(link: Link, lang: str) -> ChartSet:
    """Input position against output position, for the first loop over each output."""
    text, index, columns = Text(lang), TraceIndex(link.trace), ("input", "output")
    delivered = [row for row in deliveries(index) if row.rank]
    first = [row for row in delivered if row.loop == 0]
    if not first:
        return ChartSet(text("charts.positions.empty"), [], columns)
    names = list(dict.fromkeys(row.output for row in first))
    charts, ahead, amber = [], _only_buffer(index) - 1, False
    for name in names:
        rows = [row for row in first if row.output == name]
        total = max(row.rank or 1 for row in rows)
        points = [
            {"output": position, "input": row.rank, "fill": _PALETTE.get(row.colour, "#dfe3ea")}
            for position, row in enumerate(rows, 1)
        ]
        amber = 0 < ahead < total - 1
        params = {"outputs": len(rows), "inputs": total, "ahead": ahead * amber}
        title, height = (name, 200) if len(names) > 1 else ("", 300)
        charts.append(Chart("positions", title, height, points, params))
    applies = {
        "positions.note": True,
        "positions.amber": amber,
        "positions.repeats": len({(row.output, row.rank) for row in first}) < len(first),
        "positions.first": len(first) < len(delivered),
    }
    note = "".join(text(f"charts.{key}") for key, holds in applies.items() if holds)
    return ChartSet(note, charts, columns)


def _only_buffer(index: TraceIndex) -> int:
    """The buffer's size, if nothing else in the pipeline moves an example forward, or else 0."""
    buffers = index.places("buffer")
    if len(buffers) != 1 or len(index.lanes) != 1:
        return 0
    return index.trace.places[buffers[0]].capacity or 0


def activity(link: Link, lang: str) -> ChartSet:
    """What each thread does at each step, above how full each queue is."""
    text, index = Text(lang), TraceIndex(link.trace)
    place_text = PlaceText(index, Drawings(index, text), text)
    states: dict[str, list[str]] = {thread: [] for thread in index.places("thread")}
    levels: dict[str, list[int]] = {queue: [] for queue in index.places("queue")}
    for step, snapshot in zip(index.trace.steps, snapshots(index.trace), strict=True):
        for thread, history in states.items():
            state = snapshot.state(thread).name
            state = _SHOWN_AS.get(state, state)
            history.append("acts" if step.actor == thread and state == "ready" else state)
        for queue, sizes in levels.items():
            sizes.append(len(snapshot.members(queue)))
    names = {state: text(f"charts.activity.{state}") for state in _STATES}
    spans = [
        span | {"thread": place_text.thread(thread), "state": names[state], "fill": _STATES[state]}
        for thread, history in states.items()
        for state, span in _spans(history)
        if state
    ]
    steps, threads = len(index.trace.steps), len({span["thread"] for span in spans})
    charts = [Chart("threads", "", 28 * threads, spans, {"steps": steps})] if spans else []
    # Each queue has a chart of its own, because lines of small whole numbers hide each other.
    for queue, sizes in levels.items():
        capacity = index.trace.places[queue].capacity
        # A capacity far above what the queue ever holds would flatten the bars.
        top = max(1, *sizes, min(capacity or 0, 2 * max(sizes)))
        rows = [span | {"size": size} for size, span in _spans(sizes)]
        title = f"{place_text.heading(queue)[0]} (capacity={capacity})"
        charts.append(Chart("queue", title, 80, rows, {"steps": steps, "top": top}))
    legend = [(names[state], colour) for state, colour in _STATES.items() if spans]
    columns = "thread", "first", "last", "state", "size"
    return ChartSet(text("charts.activity.note"), charts, columns, legend)


CHARTS = {"positions": positions, "activity": activity}


def charts_of(link: Link) -> list[str]:
    """Those of CHARTS that say something about this run."""
    if link.untrusted or link.lesson.route == "tour":
        return []
    places = link.trace.places.values()
    applies = {
        "positions": any(p.kind == "buffer" or p.min_after_dequeue is not None for p in places),
        "activity": any(place.kind == "thread" and place.role != "process" for place in places),
    }
    return [name for name in CHARTS if applies[name]]


def _spans(history: Sequence[_Value]) -> Iterator[tuple[_Value, Row]]:
    """Each stretch of steps in which the value stays the same."""
    first = 0
    for value, same in groupby(history):
        last = first + len(list(same)) - 1
        steps = str(first) if last == first else f"{first}–{last}"
        yield value, {"first": first, "last": last, "steps": steps}
        first = last + 1


def frequencies(sample: Sample, scheduler: str, text: Text) -> ChartSet:
    """How often the simulator gave each output."""
    shown = list(sample.counts.items())[:_MOST_BARS]
    bars = [
        (
            f"{rank}. {one_line(outcome.stdout, text)[:200]}"
            + ("" if outcome.outcome == "ok" else f" → {outcome.outcome}"),
            count,
            BLUE,
        )
        for rank, (outcome, count) in enumerate(shown, 1)
    ]
    if others := len(sample.counts) - len(shown):
        rest = sample.runs - sum(count for _, count in shown)
        bars.append((text("outcomes.others", count=others), rest, GREY))
    rows = [
        {"output": name, "runs": runs, "share": runs / sample.runs, "fill": fill}
        for name, runs, fill in bars
    ]
    most = max(runs for _, runs, _ in bars) / sample.runs
    chart = Chart("frequencies", "", 42 * len(rows), rows, {"most": most})
    note = text("outcomes.chart", scheduler=text(f"option.{scheduler}"), runs=sample.runs)
    return ChartSet(note, [chart], ("output", "runs", "share"))
