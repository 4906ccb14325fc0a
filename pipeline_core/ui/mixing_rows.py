"""The comparison on /mixing: one row for each size of buffer, which a click sets."""

from functools import partial
from html import escape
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
    numbers = [text("mixing.rows.batch", number=number) for number in trials[n].batches]
    st.markdown(text("mixing.rows.title"))
    columns = (text(f"mixing.rows.{name}") for name in ("size", "score", "memory"))
    st.html(_row("columns", *columns, [f"<span>{escape(number)}</span>" for number in numbers]))
    for index, size in enumerate(offered_sizes(n, current)):
        trial = trials[min(size, n)]
        score, memory = (
            f"{trial.score:.0%}",
            report.memory(min(size, n) * scenario.bytes_per_example),
        )
        batches = [_batch(counts, colours) for counts in trial.batches.values()]
        key = "current" if size == current else "choose"
        # The button lies unseen over the row, so that keys and screen readers can use it.
        with st.container(key=f"mixing_row_{index}"):
            st.html(_row(key, f"{size:,}", score, memory, batches))
            st.button(
                text(f"mixing.rows.{key}", size=size, score=score, memory=memory),
                key=f"mixing_choose_{index}",
                on_click=partial(address.change, LESSON, buffer_size=size),
            )


def _row(kind: str, size: str, score: str, memory: str, batches: list[str]) -> str:
    cells = f"<b>{size}</b><span>{score}</span><span>{memory}</span><div>{''.join(batches)}</div>"
    return f'<div class="size-row {kind}" aria-hidden="true">{cells}</div>'


def _batch(counts: list[int], colours: list[str]) -> str:
    """A box in which each group of classes has a stripe as wide as its share."""
    stripes = ", ".join(
        f"{colour} 0 {end / sum(counts):.2%}"
        for colour, count, end in zip(colours, counts, accumulate(counts), strict=False)
        if count
    )
    return f'<i style="background: linear-gradient(to right, {stripes})"></i>'
