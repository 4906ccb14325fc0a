"""Altair charts of real runs. Each comes with a note that says only what it draws."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import altair as alt

from pipeline_core.lessons.lesson import Link
from pipeline_core.paths import asset
from pipeline_core.picture.place_text import PlaceText
from pipeline_core.picture.summary import deliveries
from pipeline_core.picture.tokens import Drawings
from pipeline_core.picture.trace_index import TraceIndex, snapshots
from pipeline_core.search.outcomes import Sample
from pipeline_core.search.verdicts import one_line
from pipeline_core.text import Text
from pipeline_core.ui.chart_style import AMBER, BLUE, GREY, INK, RED, Spec, chart, spec, tooltip

# The charts use the diagram's palette, so that a colour means the same in both.
_PALETTE = dict(re.findall(r"--(c\d): (#\w+)", asset("stage.css")))
_MOST_BARS = 12
_ONE_LINE_LEGEND = 720  # The width in pixels from which all states of a thread fit in one line.
_MARGIN = 70  # The same room for each chart's labels keeps their steps in line.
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
    "stopped": "ended",
}

_Value = TypeVar("_Value")


class Chart(NamedTuple):
    note: str
    specs: list[Spec]


def positions(link: Link, lang: str) -> Chart:
    """Input position against output position, for the first loop over each output."""
    text, index = Text(lang), TraceIndex(link.trace)
    delivered = [row for row in deliveries(index) if row.rank]
    first = [row for row in delivered if row.loop == 0]
    if not first:
        return Chart(text("charts.positions.empty"), [])
    names = list(dict.fromkeys(row.output for row in first))
    specs, ahead, amber = [], _only_buffer(index) - 1, False
    for name in names:
        rows = [row for row in first if row.output == name]
        total = max(row.rank or 1 for row in rows)
        points = [
            {"output": position, "input": row.rank, "fill": _PALETTE.get(row.colour, "#dfe3ea")}
            for position, row in enumerate(rows, 1)
        ]
        whole = alt.Axis(tickMinStep=1, format="d")
        x = alt.X("output:Q", title=text("charts.positions.output"), axis=whole).scale(
            domain=[0.5, len(rows) + 0.5], nice=False, zero=False
        )
        y = alt.Y("input:Q", title=text("charts.positions.input"), axis=whole).scale(
            domain=[0.5, total + 0.5], nice=False, zero=False
        )
        layers = [_diagonal(0, len(rows), total, GREY).encode(x, y)]
        if amber := 0 < ahead < total - 1:
            layers.append(_diagonal(ahead, len(rows), total, AMBER).encode(x, y))
        dots = chart(points).mark_point(size=130, stroke=INK, strokeWidth=1, opacity=1)
        tips = [tooltip(end, text(f"charts.positions.{end}"), "d") for end in ("input", "output")]
        layers.append(dots.encode(x, y, alt.Fill("fill:N", scale=None), tooltip=tips))
        title = name if len(names) > 1 else ""
        specs.append(
            spec(alt.layer(*layers).properties(height=340 if len(names) == 1 else 240, title=title))
        )
    applies = {
        "positions.note": True,
        "positions.amber": amber,
        "positions.repeats": len({(row.output, row.rank) for row in first}) < len(first),
        "positions.first": len(first) < len(delivered),
    }
    return Chart("".join(text(f"charts.{key}") for key, holds in applies.items() if holds), specs)


def _only_buffer(index: TraceIndex) -> int:
    """The buffer's size, if nothing else in the pipeline moves an example forward, or else 0."""
    buffers = index.places("buffer")
    if len(buffers) != 1 or len(index.lanes) != 1:
        return 0
    return index.trace.places[buffers[0]].capacity or 0


def _diagonal(ahead: int, outputs: int, inputs: int, colour: str) -> alt.Chart:
    points = [{"output": i, "input": i + ahead} for i in (0.5, min(outputs, inputs - ahead) + 0.5)]
    line: alt.Chart = chart(points).mark_line(color=colour, strokeDash=[5, 4], strokeWidth=2)
    return line


def activity(link: Link, lang: str) -> Chart:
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
    x = alt.X("first:Q", title=text("charts.activity.step")).axis(tickMinStep=1, grid=False)
    x = x.scale(domain=[0, len(index.trace.steps)], nice=False)
    spans = [
        span | {"thread": place_text.thread(thread), "state": text(f"charts.activity.{state}")}
        for thread, history in states.items()
        for state, span in _spans(history)
        if state
    ]
    specs = [_threads(spans, x, text)] if spans else []
    for queue, sizes in levels.items():
        name, capacity = place_text.heading(queue)[0], index.trace.places[queue].capacity
        specs.append(_queue(name, capacity, sizes, x, text))
    return Chart(text("charts.activity.note"), specs)


def _spans(history: Sequence[_Value]) -> Iterator[tuple[_Value, dict[str, Any]]]:
    """Each stretch of steps in which the value stays the same."""
    first = 0
    for value, same in groupby(history):
        end = first + len(list(same))
        steps = str(first) if end == first + 1 else f"{first}–{end - 1}"
        yield value, {"first": first, "end": end, "steps": steps}
        first = end


def _threads(spans: list[dict[str, Any]], x: alt.X, text: Text) -> Spec:
    # A legend does not wrap by itself.
    columns = alt.ExprRef(f"containerSize()[0] < {_ONE_LINE_LEGEND} ? 2 : {len(_STATES)}")
    names = [text(f"charts.activity.{state}") for state in _STATES]
    bars = chart(spans).mark_bar(cornerRadius=2)
    bars = bars.encode(
        x,
        alt.X2("end"),
        alt.Y("thread:N", sort=None, title=None).axis(minExtent=_MARGIN),
        alt.Color("state:N")
        .scale(domain=names, range=list(_STATES.values()))
        .legend(orient="top", title=None, columns=columns),
        tooltip=[tooltip(f, text(f"charts.activity.{f}")) for f in ("thread", "steps", "state")],
    )
    return spec(bars.properties(height=alt.Step(28)))


def _queue(name: str, capacity: int | None, sizes: list[int], x: alt.X, text: Text) -> Spec:
    """Each queue has a chart of its own, because lines of small whole numbers hide each other."""
    # A capacity far above what the queue ever holds would flatten the bars.
    top = max(1, *sizes, min(capacity or 0, 2 * max(sizes)))
    bars = chart([span | {"size": size} for size, span in _spans(sizes)]).mark_rect(color=GREY)
    bars = bars.encode(
        x,
        alt.X2("end"),
        alt.Y("size:Q", title=None)
        .scale(domain=[0, top], nice=False)
        .axis(values=sorted({0, top // 2, top}), format="d", minExtent=_MARGIN),
        alt.Y2(datum=0),
        tooltip=[tooltip(f, text(f"charts.activity.{f}")) for f in ("steps", "size")],
    )
    return spec(bars.properties(height=150, title=f"{name} (capacity={capacity})"))


def frequencies(sample: Sample, text: Text) -> Spec:
    """Each output stands above its bar, since a narrow chart has no room for it on an axis."""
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
        {"output": name, "share": runs / sample.runs, "fill": fill} for name, runs, fill in bars
    ]
    # The scale leaves room for the number after the longest bar.
    widest = 1.2 * max(runs for _, runs, _ in bars) / sample.runs
    x = alt.X("share:Q", title=text("outcomes.share")).scale(domain=[0, widest], nice=False)
    x = x.axis(labels=False, ticks=False, grid=False)
    base = chart(rows).encode(
        alt.Y("output:N", sort=None, axis=None),
        tooltip=[
            tooltip("output", text("outcomes.output")),
            tooltip("share", text("outcomes.share"), ".1%"),
        ],
    )
    words: dict[str, Any] = {"align": "left", "color": "currentColor", "fontSize": 13}
    outputs = base.mark_text(x=0, dy=-9, font="monospace", limit=alt.ExprRef("width"), **words)
    layers = alt.layer(
        outputs.encode(alt.Text("output:N")),
        base.mark_bar(size=12, yOffset=8).encode(x, alt.Color("fill:N", scale=None)),
        base.mark_text(dx=4, dy=9, **words).encode(x, alt.Text("share:Q", format=".1%")),
    )
    return spec(layers.properties(height=alt.Step(42)))
