"""The badge, "What else could happen?" and "Could this have happened?"."""

from collections.abc import Iterator

from pipeline_core.charts import runs
from pipeline_core.lessons import searching
from pipeline_core.lessons.view import View
from pipeline_core.panels.charts import drawn
from pipeline_core.panels.job import Job, Update
from pipeline_core.player import elements
from pipeline_core.player.markup import Html, joined, tag
from pipeline_core.search import verdicts
from pipeline_core.search.explain import MAX_TEXT
from pipeline_core.search.outcomes import Outcomes, Sample
from pipeline_core.search.outcomes import joined as joined_outcomes
from pipeline_core.search.steering import MAX_SCHEDULE
from pipeline_core.text import Text

_MOST_ROWS = 1000
_KINDS = {"possible": "right", "impossible": "error", "undecided": "warning"}


def count(job: Job) -> Iterator[Update]:
    yield _count(job, *job.long("badge.counting", searching.count_briefly, job.link))


def _count(job: Job, outputs: int, complete: bool) -> Update:
    """For the badge, which shows the best count that it has been told of."""
    address = str(View(searching.any_schedule(job.link), job.view.lang))
    words = verdicts.badge(outputs, complete, job.text)
    return {"count": {"address": address, "outputs": outputs, "complete": complete, "words": words}}


def outcomes(job: Job) -> Iterator[Update]:
    text, base, scheduler = job.text, searching.any_schedule(job.link), job.link.values["scheduler"]
    yield {"parts": dict.fromkeys(("count", "note", "charts", "table"), "")}
    sample = job.long("outcomes.sampling", searching.sample, base, scheduler)
    if len(sample.counts) > 1:
        yield {"parts": drawn(runs.frequencies(sample, scheduler, text), "frequencies", text)}
    searched = job.long("outcomes.searching", searching.count, base, searching.SECONDS)
    found = joined_outcomes(searched, sample)
    said = tag("p", tag("strong", verdicts.count(found, text)))
    parts = {"count": said, "table": _table(found, sample, text)}
    yield _count(job, len(found.outputs), found.complete) | {"parts": parts}


def _table(found: Outcomes, sample: Sample, text: Text) -> Html:
    rows = (
        (
            _watch(outcome.schedule, verdicts.one_line(outcome.stdout, text)[:400], text, "link"),
            outcome.outcome,
            str(sample.counts.get(outcome, 0)),
        )
        for outcome in found.outputs[:_MOST_ROWS]
    )
    headings = (text(f"outcomes.{column}") for column in ("output", "ends", "seen"))
    hint = text("outcomes.choose")
    hint += text("outcomes.first_rows", count=_MOST_ROWS) * (len(found.outputs) > _MOST_ROWS)
    return joined(tag("p.soft", hint), elements.table(headings, rows))


def _watch(schedule: str, label: str, text: Text, style: str = "action") -> Html:
    """The button holds only the schedule, since a pasted program would make each row long."""
    if len(schedule) > MAX_SCHEDULE:
        return joined(label, tag("p.soft", text("outcomes.too_long")))
    return tag(f"button.{style}", label, type="button", data_schedule=schedule)


def explain(job: Job) -> Iterator[Update]:
    text, pasted = job.text, job.value("pasted")
    field = tag("label.field", text("explain.label"), tag("textarea", name="pasted", rows=4))
    form = joined(field, tag("button.action.primary", text("explain.check")))
    yield {"parts": {"form": form, "verdict": ""}}
    if pasted.strip():
        found = job.long("outcomes.searching", searching.check, job.link, pasted[: MAX_TEXT + 1])
        said = elements.note(
            _KINDS[found.verdict], *verdicts.explanation(found, text).split("\n", 1)
        )
        label = text("explain.watch" if found.verdict == "possible" else "explain.closest")
        yield {"parts": {"verdict": joined(said, _watch(found.schedule, label, text))}}
