"""The charts of /mixing, from figures that are already reduced to a few thousand."""

from itertools import pairwise

from pipeline_core.charts.chart import Chart, ChartSet
from pipeline_core.mixing import report
from pipeline_core.mixing.score import GRID, Overview, Scenario, Sweep
from pipeline_core.text import Text

_HEIGHT = 340


def order(scenario: Scenario, found: Overview, text: Text) -> ChartSet:
    n = scenario.data.n
    bands = min(GRID, n)
    edges = [-(-band * n // bands) for band in range(bands + 1)]
    spans = [(start, end - 1) for start, end in pairwise(edges)]
    columns = "output_first", "output_last", "stored_first", "stored_last", "examples"
    rows = [
        dict(zip(columns, (*spans[output], *spans[stored], count), strict=True))
        for output, stored, count in found.cells
    ]
    params = {"n": n, "most": max(count for _, _, count in found.cells)}
    chart = Chart("order", text("mixing.order_title"), _HEIGHT, rows, params)
    return ChartSet(text("mixing.notes.order"), [chart], columns)


def classes(scenario: Scenario, found: Overview, which: str, text: Text) -> ChartSet:
    """`which` chooses the batches: "first", or "spread" across the epoch."""
    groups, charts = report.legend(scenario), []
    for name in "this", "perfect":
        mixes = found.mixes[which, name]
        rows = [
            mix._asdict() | {"classes": groups[mix.group][0], "fill": groups[mix.group][1]}
            for mix in mixes
        ]
        batches = sorted({mix.batch for mix in mixes})
        params = {"ticks": batches[:: -(-len(batches) // 4)]}
        charts.append(Chart("classes", text(f"mixing.mix.{name}"), _HEIGHT, rows, params))
    columns = "batch", "classes", "share"
    return ChartSet(text("mixing.notes.classes"), charts, columns, legend(scenario, text))


def legend(scenario: Scenario, text: Text) -> list[tuple[str, str]]:
    return [(text("mixing.legend"), ""), *report.legend(scenario)]


def sweep(scenario: Scenario, found: Sweep, target: float, score: float, text: Text) -> ChartSet:
    """`score` is that of the scenario itself."""
    n, each = scenario.data.n, scenario.bytes_per_example
    rows = []
    for pipeline, scores, _ in found.curves:
        kind = "shuffled" if pipeline.shuffle_shards else "in_order"
        name = text(f"mixing.curve.{kind}", cycle=pipeline.cycle_length)
        rows += [
            {"curve": name, "buffer_size": size, "score": value, "bytes": size * each}
            | {"memory": report.memory(size * each)}
            for size, value in scores.items()
        ]
    ticks = [10**power for power in range(len(str(n)))]
    params = {
        "n": n,
        "curves": list(dict.fromkeys(row["curve"] for row in rows)),
        "target": target,
        "own_size": min(scenario.pipeline.buffer_size, n),
        "own_score": score,
        "ticks": ticks,
        "labels": {str(size): [f"{size:,}", report.memory(size * each)] for size in ticks},
    }
    note = text("mixing.notes.sweep", target=target)
    columns = "curve", "buffer_size", "score", "bytes"
    return ChartSet(note, [Chart("sweep", "", 260, rows, params)], columns)
