"""A figure's data as rows, and those as CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from pipeline_core.charts.chart import ChartSet, Row
from pipeline_core.lessons.lesson import Link
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.trace.timeline import MILLISECOND, Example, Timeline

# A spreadsheet would run such text as a formula. A negative number is safe.
_FORMULA = re.compile(r"(?!-\d+(\.\d*)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r\n])")


def as_csv(rows: Iterable[Row]) -> bytes:
    """Its byte order mark tells Excel that it is UTF-8."""
    safe = [{name: _as_text(cell) for name, cell in row.items()} for row in rows]
    columns = list(dict.fromkeys(name for row in safe for name in row))
    writer = csv.DictWriter(file := io.StringIO(), columns, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(safe)
    return file.getvalue().encode("utf-8-sig", errors="replace")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def of_charts(found: ChartSet) -> Iterator[Row]:
    for chart in found.charts:
        title = {"chart": chart.title} if len(found.charts) > 1 else {}
        yield from (title | {c: row[c] for c in found.columns if c in row} for row in chart.rows)


def of_examples(link: Link, prefix: str = "") -> Iterator[Row]:
    """Each example that reached the program, from the outputs whose names begin with `prefix`."""
    index, trace = TraceIndex(link.trace), link.trace
    for output in index.places("output"):
        if not (name := trace.places[output].name).startswith(prefix):
            continue
        epoch, elements = 1, Counter[int]()
        for item in index.end.members(output):
            epoch += trace.tokens[item].kind == "end"
            elements[epoch] += trace.tokens[item].kind != "end"
            for token in index.examples(item):
                rows = (row for part in trace.tokens[token].parts for row in part.rows)
                example = " ".join(cell for row in rows for cell in row)
                yield {
                    "output": name,
                    "loop": epoch,
                    "element": elements[epoch],
                    "example": example,
                }


def of_timeline(timeline: Timeline) -> list[Row]:
    """Each stretch in which a stage works, or the program waits for an element, or sleeps."""

    def row(what: str, start: int, end: int, examples: Iterable[Example] = ()) -> Row:
        times = {"start_ms": start / MILLISECOND, "end_ms": end / MILLISECOND}
        return {"what": what, **times, "examples": " ".join(each.label for each in examples)}

    rows = [row(str(w.stage), w.start, w.end, w.examples) for w in timeline.work]
    rows += [row("wait", r.asked, r.delivered, r.examples) for r in timeline.requests]
    rows += [row("step" if s.requests else "sleep", s.start, s.end) for s in timeline.sleeps]
    return sorted(rows, key=lambda row: (row["start_ms"], row["end_ms"]))
