"""`batchscope run`: the program's output, and on standard error what we have to say about it."""

import json
import sys
from collections.abc import Iterator
from typing import Any, cast

import click

from pipeline_core import simulation
from pipeline_core.cli import reporting
from pipeline_core.cli.source import takes_source
from pipeline_core.engine.chance import SCHEDULERS
from pipeline_core.engine.philox import MAX_SEED
from pipeline_core.interpreter.notebooks import place_in_cell
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.view import View
from pipeline_core.result import Run
from pipeline_core.text import Text

_LONGEST_SCHEDULE = 400  # Characters. A longer one would bury the message that offers it.


@click.command()
@takes_source
@click.option("--schedule-seed", type=click.IntRange(0, MAX_SEED), help="Decides races and picks.")
@click.option("--schedule", help="Replay the schedule of an earlier run.")
@click.option("--scheduler", type=click.Choice(list(SCHEDULERS)), help="[default: bursty]")
@reporting.as_json
def run(view: View, as_json: bool, **flags: Any) -> None:
    """Print what SOURCE prints: a Python file, a notebook, - for standard input, or a link."""
    given, link = {name: value for name, value in flags.items() if value is not None}, view.link
    if "schedule" in given and len(given) > 1:
        raise click.UsageError("--schedule cannot be combined with --schedule-seed or --scheduler.")
    chance = link.chance | {"schedule": None} | given if given else link.chance
    result = simulation.run(link.program, **chance, **link.inputs)
    if as_json:
        fields = ("stdout", "outcome", "line", "message", "schedule", "quote", "seconds")
        report = {name: getattr(result, name) for name in fields}
        click.echo(json.dumps(report | {"estimates": _estimates(result)}))
    else:
        click.echo(result.stdout, nl=False, color=True)  # Unaltered, escape codes included.
        if result.crashed or result.outcome == "hang":  # Only a trace tells which thread failed.
            result = simulation.run(
                link.program, schedule=result.schedule, record=True, **link.inputs
            )
        for line in *_diagnosis(link, result), *_advice(link, result):
            click.echo(line, err=True)
    sys.exit(reporting.EXIT_STATUS.get(result.outcome, 1))


def _estimates(result: Run) -> list[str]:
    """Why the times may be further from the real ones than usual, and whether it printed any."""
    printed = ["clock"] * ("clock" in result.depends_on)
    return [*printed, *_guessed_times(result)]


def _guessed_times(result: Run) -> list[str]:
    if result.timeline is None:
        return []
    races = bool(result.timeline.work) and "threads" in result.depends_on
    return [*sorted(result.timeline.estimates), *["threads"] * races]


def _diagnosis(link: Link, result: Run) -> Iterator[str]:
    """What went wrong, and what was assumed."""
    warned = result.crashed or result.discarded or any(f.kind != "tally" for f in result.findings)
    if result.outcome == "ok" and not warned and not result.assumptions:
        return  # Most runs have no notes, and so need not load the modules that word them.
    from pipeline_core.diagnosis import notes
    from pipeline_core.picture import waiting

    text = Text("en")
    for note in notes.problems(result, text):
        yield from filter(None, ["Warning: " * (note.kind == "warning") + note.title, note.advice])
    if warned:  # What the run saw is only a reason to look, since it may be what the author meant.
        from pipeline_core.checking.findings import examine

        for finding in examine(link.program, cast(simulation.Inputs, link.inputs))[0]:
            yield from (f"Warning: {finding.title(text)}", finding.advice(text))
    yield from (note.title for note, _ in notes.assumed(result, text))
    if place := place_in_cell(link.program, result.line or 0):
        yield f"Line {result.line} is line {place[1]} of code cell {place[0]}."
    if result.quote.strip("… ") not in result.message:
        yield f"In {result.framework}'s words: {notes.raised(result)}"
    if result.trace:
        for row in waiting.rows(result.trace, result.line or 0, text):
            yield waiting.sentence(row, text)


def _advice(link: Link, result: Run) -> Iterator[str]:
    """The options that would change this run or replay it."""
    for stand_in in result.stand_ins:
        if stand_in.text == stand_in.default:
            yield f"Stand-in: {stand_in.name} = {stand_in.text} (change it with --set)"
    for name in result.missing_files[:3]:
        yield f"Give it {name} with --file NAME=PATH, or the sample records with --file NAME."
    used = {s.name for s in result.stand_ins} | {a.facts.get("setting") for a in result.assumptions}
    for name in sorted(set(link.inputs.get("values", ())) - used):
        yield f"Warning: --set {name} had no effect: no such name is left undefined."
    yield from _times(link, result)
    if (varying := [r for r in result.depends_on if r != "clock"]) and not result.small:
        reasons = " and ".join(Text("en")(f"depends.{reason}") for reason in varying)
        short = len(result.schedule) < _LONGEST_SCHEDULE
        replay = f" Replay this run with --schedule {result.schedule}" if short else ""
        yield f"{result.framework} may print something else: it {reasons}.{replay}"


def _times(link: Link, result: Run) -> Iterator[str]:
    text, timeline = Text("en"), result.timeline
    if "clock" in result.depends_on:
        yield f"This is {text('depends.clock', framework=result.framework)}."
    if timeline is None:
        return
    estimates = [text(f"timeline.estimate.{reason}") for reason in _guessed_times(result)]
    yield " ".join([f"Simulated time: {result.seconds:g} s.", *estimates])
    known = {"step", *map(str, timeline.stages), *(name.op for name in timeline.stages)}
    stages = ", ".join(map(str, timeline.stages))
    if link.values.get("view") is None:  # A link from the playground has costs for any pipeline.
        for name in sorted(set(link.inputs.get("costs", ())) - known):
            yield f"Warning: --cost {name} had no effect. The stages are {stages}."
