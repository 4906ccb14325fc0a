"""The findings and hints of a pasted program as notes, each finding with its example and fix."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import cast

from pipeline_core.checking import evidence
from pipeline_core.checking.remark import Remark
from pipeline_core.checking.report import remarks
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.playground import as_stages, as_timeline, shown_timeline, with_program
from pipeline_core.player.notes import Action, DiffRow, Example, Fix, Note
from pipeline_core.simulation import Inputs
from pipeline_core.text import BadInput, Text

_MOST_SHOWN_IN_RUNS = 4  # Each finding's example takes a few runs.
_MOST_UNCHANGED = 3  # Lines of a diff, between two changes.


def notes(link: Link, text: Text) -> Iterator[Note]:
    findings, hints = remarks(link.program, _inputs(link))
    for place, finding in enumerate(findings):
        yield _finding(link, finding, text, place < _MOST_SHOWN_IN_RUNS)
    for hint in hints:
        note = Note("hint", hint.line, hint.title(text), hint.advice(text), hint.lesson)
        if hint.is_about_speed and not shown_timeline(link):
            note = note._replace(action=Action(text("notes.timeline"), str(as_timeline(link))))
        yield note


def _inputs(link: Link) -> Inputs:
    """A finding is about order, so its runs need no costs."""
    return cast(Inputs, as_stages(link).inputs)


def _finding(link: Link, finding: Remark, text: Text, with_runs: bool) -> Note:
    note = Note("finding", finding.line, finding.title(text), finding.advice(text), finding.lesson)
    note = note._replace(fix=_fix(link, finding.fixed))
    if not with_runs:
        return note
    chance = link.values["schedule_seed"], link.values["scheduler"]
    found = evidence.evidence(link.program, finding, text, _inputs(link), *chance)
    if note.fix:
        note = note._replace(fix=note.fix._replace(before=found.before, after=found.after))
    if found.example is None:
        return note
    names = tuple(found.pipeline.splitlines())
    shown = as_stages(link).changed(schedule_seed=found.schedule_seed, pipeline=names)
    if link.run().small and shown.changed(view=link.values["view"]) == link:
        return note._replace(example=Example(*found.example))
    # The example belongs to another run than the one on the stage.
    there = shown.changed(size="small")
    example = Example(text("playground.in_small_model", example=found.example.text), None)
    return note._replace(example=example, action=Action(text("notes.show_small"), str(there)))


def _fix(link: Link, fixed: str | None) -> Fix | None:
    if fixed is None:
        return None
    try:
        return Fix(list(_diff(link.program, fixed)), str(with_program(link, fixed)))
    except BadInput:  # The fix would make the program too long.
        return None


def _diff(before: str, after: str) -> Iterator[DiffRow]:
    old, new = before.split("\n"), after.split("\n")
    blocks = SequenceMatcher(None, old, new, False).get_opcodes()
    for place, (tag, start, end, new_start, new_end) in enumerate(blocks):
        if tag != "equal":
            yield from (DiffRow("-", n + 1, old[n]) for n in range(start, end))
            yield from (DiffRow("+", None, line) for line in new[new_start:new_end])
        elif 0 < place < len(blocks) - 1 and end - start <= _MOST_UNCHANGED:
            # A line that moves is understood only beside the lines that it passes.
            yield from (DiffRow(" ", n + 1, old[n]) for n in range(start, end))
