"""The comparison on /mixing: one row for each size of buffer, which a click sets."""

from functools import partial
from itertools import accumulate

import streamlit as st

from pipeline_core.lessons.mixing import LESSON
from pipeline_core.mixing import report
from pipeline_core.mixing.buffer_sizes import Trial, offered_sizes
from pipeline_core.mixing.score import Scenario
from pipeline_core.text import Text
from pipeline_core.ui import address


def show(scenario: Scenario, trials: dict[int, Trial], text: Text) -> None:
    n, current = scenario.data.n, scenario.pipeline.buffer_size
    colours = [colour for _, colour in report.legend(scenario)]
    sizes = offered_sizes(n, current)
    # Each row is a grid of its own, so all are told the width of the longest size.
    row = partial(_row, len(f"{max(sizes):,}"))
    st.markdown(text("mixing.rows.title"))
    columns = ("size", "score", "memory", "batches")
    count = len(trials[n].batches)
    st.html(row("columns", *(text(f"mixing.rows.{name}", count=count) for name in columns)))
    for index, size in enumerate(sizes):
        trial = trials[min(size, n)]
        score = f"{trial.score:.0%}"
        memory = report.memory(min(size, n) * scenario.bytes_per_example)
        batches = "".join(_batch(counts, colours) for counts in trial.batches)
        key = "current" if size == current else "choose"
        # The button lies unseen over the row, so that keys and screen readers can use it.
        with st.container(key=f"mixing_row_{index}"):
            st.html(row(key, f"{size:,}", score, memory, batches))
            st.button(
                text(f"mixing.rows.{key}", size=size, score=score, memory=memory),
                key=f"mixing_choose_{index}",
                on_click=partial(address.change, LESSON, buffer_size=size),
            )


def _row(digits: int, kind: str, size: str, score: str, memory: str, batches: str) -> str:
    cells = f"<b>{size}</b><span>{score}</span><span>{memory}</span><div>{batches}</div>"
    style = f"--digits: {digits}"
    return f'<div class="size-row {kind}" style="{style}" aria-hidden="true">{cells}</div>'


def _batch(counts: list[int], colours: list[str]) -> str:
    """A box in which each group of classes has a stripe as wide as its share."""
    stripes = ", ".join(
        f"{colour} 0 {end / sum(counts):.2%}"
        for colour, count, end in zip(colours, counts, accumulate(counts), strict=False)
        if count
    )
    return f'<i style="background: linear-gradient(to right, {stripes})"></i>'
