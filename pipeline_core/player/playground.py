"""What the playground adds to the component's data: the editor, notes, choosers and presets."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from pipeline_core.checking.hints import mixing_link
from pipeline_core.checking.real_counts import real_counts
from pipeline_core.diagnosis import notes as diagnosis
from pipeline_core.engine.limits import MAX_SOURCE
from pipeline_core.interpreter.notebooks import MAX_NOTEBOOK
from pipeline_core.lessons import samples
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.playground import reading, shown_pipelines, with_samples
from pipeline_core.lessons.view import View
from pipeline_core.picture.scene import Moment, Phrase
from pipeline_core.player import controls, findings, timeline
from pipeline_core.player.notes import KINDS, Action, Chooser, Note, Option, Setting, as_json
from pipeline_core.reading.structure import Mode
from pipeline_core.text import Text, catalogue

_CHALLENGES = set(map(samples.unpaired, range(2, 7)))


def shown(view: View) -> dict[str, Any]:
    link, text = view.link, Text(view.lang)
    return {
        "playground": _playground(link, notes(link, text), list(choosers(link, text)), text),
        "goal": f"✓ {text('quiz.right')}" if _challenge_is_met(link) else "",
    }


def without_run(view: View, reason: str) -> dict[str, Any]:
    """What takes the place of a run's data when the run gave no result."""
    link, notes = view.link, [Note("error", None, reason)]
    return {
        "playground": link.pasted and _playground(link, notes, [], Text(view.lang)),
        "error": diagnosis.Note("error", reason)._asdict(),
        "moments": [Moment([Phrase(reason)], line=0, printed=0, mark=False, alarm=True)._asdict()],
        "verdict": "",
        "badge": "",
    }


def notes(link: Link, text: Text) -> Iterator[Note]:
    """They are shown by kind, and within a kind in this order."""
    if _challenge_is_met(link):
        yield Note("finding", None, text("quiz.labels.right"))
    elif link.program in _CHALLENGES:
        yield Note("hint", None, text("quiz.labels.info"))
    run = link.run()
    for note in diagnosis.problems(run, text):
        yield Note("error" if note.kind == "error" else "finding", note.line, *note[1:4])
    yield from findings.notes(link, text)
    yield from timeline.notes(link, text)
    yield from _stand_ins(link, text)
    yield from _files(link, text)
    yield from _assumptions(link, text)
    for note in diagnosis.tallies(run, text):
        yield Note("tally", note.line, note.title)
    for pipeline in shown_pipelines(link) if run.small else ():
        if said := real_counts(pipeline, text):
            mixing = mixing_link(pipeline)
            action = Action(text("notes.mixing"), mixing) if mixing and "=" in mixing else None
            yield Note("tally", pipeline.stage.line, said, action=action)


def _assumptions(link: Link, text: Text) -> Iterator[Note]:
    """Those that can be changed come first."""
    found = []
    for note, assumption in diagnosis.assumed(link.run(), text):
        facts, setting = assumption.facts, None
        if "setting" in facts:
            value = str(facts["value"])
            setting = Setting(
                str(facts["setting"]), value, assumption.choices or None, value.isdigit()
            )
        found.append(Note("assumed", note.line, note.title, setting=setting))
    yield from sorted(found, key=lambda note: note.setting is None)


def choosers(link: Link, text: Text) -> Iterator[Chooser]:
    """The other ways to show this program, which are offered above the stage."""
    found, is_small = reading(link), link.run().small
    if link.run().moved:
        yield timeline.chooser(link, text)
    if not (found and found.pipelines):
        return
    sizes = (
        Option(
            text(f"choosers.{size}"), str(link.changed(size=size)), (size == "small") == is_small
        )
        for size in ("exact", "small")
    )
    yield Chooser("size", "", list(sizes))
    if is_small and found.pipelines[1:]:
        chosen = link.values["pipeline"]
        choices = {text("choosers.main"): (), **{p.name: (p.name,) for p in found.pipelines}}
        choices |= {} if chosen in choices.values() else {", ".join(chosen): chosen}
        options = (
            Option(k, str(link.changed(pipeline=v)), v == chosen) for k, v in choices.items()
        )
        yield Chooser("pipeline", text("choosers.pipeline"), list(options))
    if is_small and found.has_modes:
        modes = (
            Option(
                text(f"choosers.{mode}"),
                str(link.changed(mode=mode, pipeline=())),
                mode == link.values["mode"],
            )
            for mode in get_args(Mode)
        )
        yield Chooser("mode", text("choosers.mode"), list(modes))


def _challenge_is_met(link: Link) -> bool:
    return link.program in _CHALLENGES and samples.MIXED_UP in link.run().stdout


def _stand_ins(link: Link, text: Text) -> Iterator[Note]:
    for each in link.run().stand_ins:
        title = text("playground.stand_in", name=each.name)
        yield Note(
            "assumed", each.line, title, setting=Setting(each.name, each.text, whole=each.whole)
        )


def _files(link: Link, text: Text) -> Iterator[Note]:
    run, sampled = link.run(), link.values["sample"]
    if missing := [name for name in run.missing_files if name not in sampled]:
        supplied = with_samples(link, missing)
        helps = supplied.values["sample"] != sampled
        action = Action(text("playground.use_samples"), str(supplied)) if helps else None
        title = text("playground.missing", names=", ".join(missing)[:300])
        yield Note("hint", None, title, action=action)
    if used := [name for name in sampled if name in run.used_files]:
        yield Note("assumed", None, text("playground.sampled", names=", ".join(used)[:300]))


def _playground(
    link: Link, found: Iterable[Note], offered: list[Chooser], text: Text
) -> dict[str, Any]:
    ordered = sorted(found, key=lambda note: KINDS.index(note.kind))
    counts = Counter(note.kind for note in ordered)
    return {
        "title": text("playground.title"),
        "program": link.program,
        "limits": {"program": MAX_SOURCE, "file": MAX_NOTEBOOK},
        "presets": controls.presets(link, text),
        "notes": as_json(ordered),
        "counts": {kind: text(f"notes.count.{kind}", count=n) for kind, n in counts.items()},
        "choosers": as_json(offered),
        "words": {table: _words(table, text) for table in ("editor", "notes")},
    }


def _words(table: str, text: Text) -> dict[str, str]:
    """The component fills in `{line}` by itself."""
    facts = {"size": MAX_SOURCE // 1000, "megabytes": MAX_NOTEBOOK // 10**6, "line": "{line}"}
    keys = [key.rpartition(".") for key in catalogue(text.lang)]
    return {name: text(f"{table}.{name}", **facts) for prefix, _, name in keys if prefix == table}
