"""Each kind of chart as a Vega-Lite specification, without what `Chart.filling` adds."""

from functools import cache
from typing import Any

import altair as alt

from pipeline_core.charts.chart import AMBER, BLUE, GREY, INK
from pipeline_core.text import Text

Spec = dict[str, Any]

_GREEN, _SLATE = "#1f9d6b", "#6f7c94"
_MARGIN = 76  # The same room for each chart's labels keeps their steps in line.
_WORDS: dict[str, Any] = {"color": "currentColor", "fontSize": 14}
_LABELS: dict[str, Any] = {
    "labelColor": "currentColor",
    "labelFontSize": 14,
    "labelLimit": 0,
    "titleColor": "currentColor",
    "titleFontSize": 14,
    "titleFontWeight": "normal",
}
_DASHED: dict[str, Any] = {"strokeDash": [5, 4], "strokeWidth": 2, "aria": False}
_OWN_FILL = alt.Fill("fill:N", scale=None)


def _rows() -> alt.Chart:
    return alt.Chart(alt.NamedData("rows"))


def _computed(count: int, **fields: str) -> alt.Chart:
    """So many rows, numbered by `datum.data`, whose fields are expressions of the params."""
    chart: alt.Chart = alt.Chart(alt.sequence(0, count)).transform_calculate(**fields)
    return chart


def _scale(low: float, high: str, **more: Any) -> alt.Scale:
    return alt.Scale(domain=alt.ExprRef(f"[{low}, {high}]"), nice=False, **more)


def _tip(field: str, title: str, number_format: str = "") -> alt.Tooltip:
    if number_format:
        return alt.Tooltip(f"{field}:Q", title=title, format=number_format)
    return alt.Tooltip(f"{field}:N", title=title)


def positions(text: Text) -> Any:
    titles = {end: text(f"charts.positions.{end}") for end in ("input", "output")}
    whole = alt.Axis(tickMinStep=1, format="d")
    x = alt.X(
        "output:Q",
        title=titles["output"],
        axis=whole,
        scale=_scale(0.5, "outputs + 0.5", zero=False),
    )
    y = alt.Y(
        "input:Q", title=titles["input"], axis=whole, scale=_scale(0.5, "inputs + 0.5", zero=False)
    )

    def diagonal(ahead: str, colour: str) -> alt.Chart:
        output = f"0.5 + datum.data * min(outputs, inputs - {ahead})"
        ends = _computed(2, output=output, input=f"{output} + {ahead}")
        line: alt.Chart = ends.mark_line(color=colour, **_DASHED).encode(x, y)
        return line

    dots = _rows().mark_point(size=130, stroke=INK, strokeWidth=1, opacity=1)
    dots = dots.encode(x, y, _OWN_FILL, tooltip=[_tip(*title, "d") for title in titles.items()])
    return diagonal("0", GREY) + diagonal("ahead", AMBER).transform_filter("ahead > 0") + dots


def _spans(text: Text, *tips: str) -> alt.Chart:
    x = alt.X("first:Q", title=text("charts.activity.step"), scale=_scale(0, "steps"))
    spans: alt.Chart = _rows().transform_calculate(end="datum.last + 1")
    tooltip = [_tip(field, text(f"charts.activity.{field}")) for field in tips]
    return spans.encode(x.axis(tickMinStep=1, grid=False), alt.X2("end"), tooltip=tooltip)


def threads(text: Text) -> Any:
    y = alt.Y("thread:N", sort=None, title=None).axis(minExtent=_MARGIN)
    return _spans(text, "thread", "steps", "state").mark_bar(cornerRadius=2).encode(y, _OWN_FILL)


def queue(text: Text) -> Any:
    ticks = alt.ExprRef("top > 1 ? [0, floor(top / 2), top] : [0, 1]")
    y = alt.Y("size:Q", title=None, scale=_scale(0, "top"))
    y = y.axis(values=ticks, format="d", minExtent=_MARGIN)
    return _spans(text, "steps", "size").mark_rect(color=GREY).encode(y, alt.Y2(datum=0))


def frequencies(text: Text) -> Any:
    """Each output stands above its bar, since a narrow chart has no room for it on an axis."""
    # The scale leaves room for the number after the longest bar.
    x = alt.X("share:Q", title=text("outcomes.share"), scale=_scale(0, "1.2 * most"))
    x = x.axis(labels=False, grid=False)
    tips = [_tip("output", text("outcomes.output")), _tip("share", text("outcomes.share"), ".1%")]
    base = _rows().encode(alt.Y("output:N", sort=None, axis=None), tooltip=tips)
    code: dict[str, Any] = {"font": "'Batchscope Mono', monospace", "limit": alt.ExprRef("width")}
    outputs = base.mark_text(x=0, dy=-9, align="left", **code, **_WORDS)
    shares = base.mark_text(dx=4, dy=9, align="left", **_WORDS)
    return alt.layer(
        outputs.encode(alt.Text("output:N")),
        base.mark_bar(size=12, yOffset=8).encode(x, _OWN_FILL),
        shares.encode(x, alt.Text("share:Q", format=".1%")),
    )


def order(text: Text) -> Any:
    axis = alt.Axis(labelExpr="format(datum.value, '~s')", tickCount=3, tickMinStep=1, grid=False)
    titles = {end: text(f"mixing.{end}_position") for end in ("stored", "output")}
    fields = {f"{end}_end": f"datum.{end}_last + 1" for end in titles}
    fields |= {
        end: f"format(datum.{end}_first, ',') + '–' + format(datum.{end}_last, ',')"
        for end in titles
    }
    # Colour stands for a class on this page, so this chart is grey.
    cells = _rows().transform_calculate(**fields).mark_rect(color=_SLATE, aria=False)
    tips = [_tip(*title) for title in titles.items()]
    return cells.encode(
        alt.X("output_first:Q", title=titles["output"], scale=_scale(0, "n"), axis=axis),
        alt.X2("output_end"),
        alt.Y("stored_first:Q", title=titles["stored"], scale=_scale(0, "n"), axis=axis),
        alt.Y2("stored_end"),
        alt.Opacity("examples:Q", scale=_scale(0, "most", type="sqrt", range=[0, 1]), legend=None),
        tooltip=[*tips, _tip("examples", text("mixing.examples"), ",")],
    )


def classes(text: Text) -> Any:
    x = alt.X("batch:O", title=text("mixing.batch"))
    y = alt.Y("share:Q", title=text("mixing.share"), scale=_scale(0, "1"))
    bars = _rows().mark_bar(aria=False)
    return bars.encode(
        x.axis(values=alt.ExprRef("ticks"), format=",", labelAngle=0),
        y.axis(format="%", values=[0, 0.5, 1]),
        _OWN_FILL,
        alt.Order("group:Q"),
        tooltip=[
            _tip("batch", text("mixing.batch"), ","),
            _tip("classes", text("mixing.class")),
            _tip("share", text("mixing.share"), ".0%"),
        ],
    )


def sweep(text: Text) -> Any:
    x = alt.X("buffer_size:Q", title=text("mixing.buffer_axis"), scale=_scale(1, "n", type="log"))
    x = x.axis(
        values=alt.ExprRef("ticks"),
        labelExpr="labels[datum.value]",
        labelOverlap=True,
        labelSeparation=14,
    )
    y = alt.Y("score:Q", title=text("mixing.score_axis"), scale=_scale(0, "1")).axis(format="%")
    legend = alt.Legend(orient="top", direction="vertical", title=None)
    curves = alt.ExprRef("curves")
    lines = _rows().mark_line(point=True, strokeWidth=2.5)
    lines = lines.encode(
        x,
        y,
        alt.Color("curve:N", legend=legend).scale(domain=curves, range=[AMBER, BLUE, _GREEN]),
        alt.Shape("curve:N", legend=legend).scale(domain=curves),
        tooltip=[
            _tip("curve", text("mixing.pipeline")),
            _tip("buffer_size", "buffer_size", ","),
            _tip("memory", text("mixing.rows.memory")),
            _tip("score", text("mixing.score_axis"), ".1%"),
        ],
    )
    goal = _computed(1, score="target").mark_rule(color=GREY, **_DASHED).encode(y)
    own = _computed(1, buffer_size="own_size", score="own_score").encode(x, y)
    ring = own.mark_point(size=260, color="currentColor", strokeWidth=2, opacity=1)
    label = own.mark_text(
        text=text("mixing.yours"),
        align=alt.ExprRef("own_size * own_size > n ? 'right' : 'left'"),
        dy=alt.ExprRef("own_score > 0.5 ? 22 : -20"),
        **_WORDS,
    )
    return goal + lines + ring + label


@cache
def templates(lang: str) -> dict[str, Spec]:
    builders = positions, threads, queue, frequencies, order, classes, sweep
    return {build.__name__: _styled(build(Text(lang))) for build in builders}


def _styled(chart: Any) -> Spec:
    """Text takes the colour of what is around the chart, so that one template fits both themes."""
    plain: dict[str, Any] = {"domain": False, "ticks": False, "labelPadding": 6, "titlePadding": 6}
    chart = chart.configure_axis(gridColor=GREY, gridOpacity=0.25, **plain, **_LABELS)
    chart = chart.configure_legend(**_LABELS).configure_view(stroke=None)
    fitted = alt.AutoSizeParams(type="fit-x", contains="padding")
    spec: Spec = chart.properties(background="transparent", padding=3, autosize=fitted).to_dict()
    return spec
