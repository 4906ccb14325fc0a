"""Below the player: the badge, "What else could happen?" and "Could this have happened?"."""

from collections.abc import Callable

import streamlit as st

from pipeline_core import workers
from pipeline_core.lessons import searching
from pipeline_core.lessons.lesson import Link
from pipeline_core.search import verdicts
from pipeline_core.search.explain import MAX_TEXT
from pipeline_core.search.outcomes import Outcomes, Sample, joined
from pipeline_core.search.steering import MAX_SCHEDULE
from pipeline_core.text import Text
from pipeline_core.ui import address, background, jobs

_PAUSE = 2000  # Milliseconds without input, after which the badge is worked out.


def _counted(base: Link) -> tuple[int, bool] | None:
    """The better of the badge's count and the panel's. A busy machine can cut either short."""
    memory = jobs.memory_for(base.uploads is not None)
    counts = (
        jobs.recall(memory, jobs.key_of(by, [base])) for by in (searching.count_briefly, outcomes)
    )
    return max(filter(None, counts), key=lambda count: (count[1], count[0]), default=None)


@st.fragment
def badge(link: Link, text: Text) -> None:
    """Counts the outputs once the visitor pauses, if the server has time to spare."""
    base, private = searching.any_schedule(link), link.uploads is not None
    known = _counted(base)
    paused = st.session_state.get("ask_badge", {}).get("again")
    mine = st.session_state.get(jobs.SLOTS, {}).get("badge")
    if (
        known is None
        and paused
        and (not workers.IDLE_JOBS.busy or (mine and not mine.done.is_set()))
    ):
        job = background.ask(
            "badge", workers.IDLE_JOBS, searching.count_briefly, base, private=private
        )
        known = job.value or (job.done.is_set() and (1, False)) or None
    said = verdicts.badge(known[0], known[1], text) if known else text("badge.counting")
    wait = {} if known else {"again": 1000, "patience": _PAUSE}
    background.tell_browser("badge", badge=said, link=str(link), **wait)


def panel(name: str, contents: Callable[[Link, Text], None], link: Link, text: Text) -> None:
    """An expander whose contents are built only while it is open, and rerun by themselves."""
    expander = st.expander(text(f"{name}.title"), key=f"panel_{name}", on_change="rerun")
    if expander.open:
        with expander:
            st.fragment(contents)(link, text)


def _watch(link: Link, schedule: str, text: Text) -> None:
    if len(schedule) > MAX_SCHEDULE:
        st.caption(text("outcomes.too_long"))
    else:
        address.send_to_player(link.changed(schedule=schedule))


def outcomes(link: Link, text: Text) -> None:
    base, private = searching.any_schedule(link), link.uploads is not None
    top, middle, bottom = st.container(), st.container(), st.container()
    scheduler = link.values["scheduler"]
    with middle:
        label = text("outcomes.sampling")
        sample = background.result(
            "sample", label, text, searching.sample, base, scheduler, private=private
        )
        if sample and len(sample.counts) > 1:
            from pipeline_core.ui import charts

            st.caption(
                text("outcomes.chart", scheduler=text(f"option.{scheduler}"), runs=sample.runs)
            )
            st.vega_lite_chart(charts.frequencies(sample, text), width="stretch")
    with top:
        label = text("outcomes.searching")
        found = background.result(
            "count", label, text, searching.count, base, searching.SECONDS, private=private
        )
        if not (found and sample):
            return
        found = joined(found, sample)
        st.markdown(f"**{verdicts.count(found, text)}**")
        counted = len(found.outputs), found.complete
        jobs.remembered(jobs.memory_for(private), jobs.key_of(outcomes, [base]), lambda: counted)
        said = verdicts.badge(*(_counted(base) or counted), text)
        background.tell_browser("counted", badge=said, link=str(link))
    with bottom:
        _table(link, found, sample, text)


def _table(link: Link, found: Outcomes, sample: Sample, text: Text) -> None:
    rows = [
        {
            text("outcomes.output"): verdicts.one_line(outcome.stdout, text)[:400],
            text("outcomes.ends"): outcome.outcome,
            text("outcomes.seen"): sample.counts.get(outcome, 0),
        }
        for outcome in found.outputs
    ]
    st.caption(text("outcomes.choose"))
    key = f"outputs_{hash(searching.any_schedule(link))}"
    table = st.dataframe(
        rows, hide_index=True, key=key, on_select="rerun", selection_mode="single-row"
    )
    chosen = table["selection"]["rows"]
    if chosen != st.session_state.get("watched_row", []):
        st.session_state["watched_row"] = chosen
        if chosen:
            _watch(link, found.outputs[chosen[0]].schedule, text)


def explain(link: Link, text: Text) -> None:
    with st.form("pasted_output", border=False):
        pasted = st.text_area(text("explain.label"), key="pasted")
        st.form_submit_button(text("explain.check"), type="primary")
    if not pasted.strip():
        return
    base, label = searching.any_schedule(link), text("outcomes.searching")
    found = background.result(
        "explain",
        label,
        text,
        searching.check,
        base,
        pasted[: MAX_TEXT + 1],
        private=link.uploads is not None,
    )
    if found:
        possible = found.verdict == "possible"
        kind = "right" if possible else "error" if found.verdict == "impossible" else "warning"
        address.note(kind, "explain", *verdicts.explanation(found, text).split("\n", 1))
        if st.button(
            text("explain.watch" if possible else "explain.closest"), key="watch_explained"
        ):
            _watch(link, found.schedule, text)
