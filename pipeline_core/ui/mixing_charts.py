"""Altair charts of a full-size run, from figures that are already reduced to a few thousand."""

import json
from html import escape
from itertools import pairwise
from typing import Any

import altair as alt

from pipeline_core.mixing.report import memory
from pipeline_core.mixing.score import GRID, Curve, Mix, Overview
from pipeline_core.text import Text
from pipeline_core.ui.chart_style import AMBER, BLUE, GREY, Spec, chart, spec, tooltip

_GREEN, _SLATE = "#1f9d6b", "#6f7c94"


def positions(found: Overview, n: int, text: Text) -> Spec:
    bands = min(GRID, n)
    edges = [-(-band * n // bands) for band in range(bands + 1)]
    spans = [f"{start:,}–{end - 1:,}" for start, end in pairwise(edges)]
    rows = [
        {"x": edges[out], "x2": edges[out + 1], "output_position": spans[out], "examples": count}
        | {"y": edges[source], "y2": edges[source + 1], "stored_position": spans[source]}
        for out, source, count in found.cells
    ]
    scale, axis = (
        alt.Scale(domain=[0, n], nice=False),
        alt.Axis(labelExpr="format(datum.value, '~s')", tickCount=3, tickMinStep=1, grid=False),
    )
    most = max(count for _, _, count in found.cells)
    darkness = alt.Scale(type="sqrt", domain=[0, most], range=[0, 1])
    # Colour stands for a class on this page, so this chart is grey.
    cells = chart(rows).mark_rect(color=_SLATE, aria=False)
    return spec(
        cells.encode(
            alt.X("x:Q", title=text("mixing.output_position"), scale=scale, axis=axis),
            alt.X2("x2"),
            alt.Y("y:Q", title=text("mixing.stored_position"), scale=scale, axis=axis),
            alt.Y2("y2"),
            alt.Opacity("examples:Q", scale=darkness, legend=None),
            tooltip=[
                tooltip("stored_position", text("mixing.stored_position")),
                tooltip("output_position", text("mixing.output_position")),
                tooltip("examples", text("mixing.examples"), ","),
            ],
        )
    )


def legend(groups: list[tuple[str, str]], class_count: int, text: Text) -> str:
    """HTML, because a chart's own legend does not wrap to the width that it has."""
    entries = "".join(
        f'<span><i style="background: {colour}"></i>{escape(name)}</span>'
        for name, colour in groups
    )
    caveat = f"<span>{text('mixing.grouped')}</span>" if class_count > len(groups) else ""
    return f'<div class="class-legend">{text("mixing.legend")}{entries}{caveat}</div>'


def classes(mixes: list[Mix], groups: list[tuple[str, str]], text: Text) -> Spec:
    rows = [mix._asdict() | {"classes": groups[mix.group][0]} for mix in mixes]
    batches = sorted({mix.batch for mix in mixes})
    colours = alt.Scale(domain=list(range(len(groups))), range=[colour for _, colour in groups])
    return spec(
        chart(rows)
        .mark_bar(aria=False)
        .encode(
            alt.X("batch:O", title=text("mixing.batch")).axis(
                values=batches[:: -(-len(batches) // 4)], format=",", labelAngle=0
            ),
            alt.Y("share:Q", title=text("mixing.share"))
            .axis(format="%", values=[0, 0.5, 1])
            .scale(domain=[0, 1], nice=False),
            alt.Color("group:O", scale=colours, legend=None),
            alt.Order("group:Q"),
            tooltip=[
                tooltip("batch", text("mixing.batch"), ","),
                tooltip("classes", text("mixing.class")),
                tooltip("share", text("mixing.share"), ".0%"),
            ],
        )
    )


def sweep(
    curves: list[Curve], target: float, now: tuple[int, float], each: int, text: Text
) -> Spec:
    names = [
        text(f"mixing.curve.{'shuffled' if p.shuffle_shards else 'in_order'}", cycle=p.cycle_length)
        for p, _, _ in curves
    ]
    rows = [
        {"buffer_size": size, "score": score, "curve": name, "memory": memory(size * each)}
        for name, curve in zip(names, curves, strict=True)
        for size, score in curve.scores.items()
    ]
    n = max(curves[0].scores)
    ticks = {10**k: [f"{10**k:,}", memory(10**k * each)] for k in range(len(str(n)))}
    axis = alt.Axis(
        values=list(ticks),
        labelExpr=f"{json.dumps(ticks)}[datum.value]",
        labelOverlap=True,
        labelSeparation=14,
    )
    x = alt.X("buffer_size:Q", title=text("mixing.buffer_axis"), axis=axis).scale(
        type="log", domain=[1, n], nice=False
    )
    y = alt.Y("score:Q", title=text("mixing.score_axis")).axis(format="%").scale(domain=[0, 1])
    legend: dict[str, Any] = {
        "legend": alt.Legend(orient="top", direction="vertical", title=None),
        "sort": names,
    }
    lines = chart(rows).mark_line(point=True, strokeWidth=2.5)
    lines = lines.encode(
        x,
        y,
        alt.Color("curve:N", **legend).scale(range=[AMBER, BLUE, _GREEN]),
        alt.Shape("curve:N", **legend),
        tooltip=[
            tooltip("curve", text("mixing.pipeline")),
            tooltip("buffer_size", "buffer_size", ","),
            tooltip("memory", text("mixing.rows.memory")),
            tooltip("score", text("mixing.score_axis"), ".1%"),
        ],
    )
    goal = (
        chart([{"score": target}]).mark_rule(color=GREY, strokeDash=[5, 4], strokeWidth=2).encode(y)
    )
    here = chart([{"buffer_size": min(now[0], n), "score": now[1]}]).encode(x, y)
    ring = here.mark_point(size=260, color="currentColor", strokeWidth=2, opacity=1)
    label = here.mark_text(
        text=text("mixing.yours"),
        align="right" if now[0] ** 2 > n else "left",
        dy=22 if now[1] > 0.5 else -20,
        color="currentColor",
        fontSize=14,
    )
    return spec((goal + lines + ring + label).properties(height=380))
