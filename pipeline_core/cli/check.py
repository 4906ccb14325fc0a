"""`batchscope check`: reads training code as the playground does, and reports as a linter."""

import json
import sys
from collections.abc import Iterator
from typing import Any, cast

import click

from pipeline_core import simulation
from pipeline_core.checking.remark import Remark
from pipeline_core.checking.report import remarks, summaries
from pipeline_core.cli import reporting
from pipeline_core.cli.source import source_options, view_of
from pipeline_core.diagnosis import notes
from pipeline_core.interpreter.notebooks import place_in_cell
from pipeline_core.lessons import playground
from pipeline_core.lessons.lesson import Link
from pipeline_core.result import Run
from pipeline_core.small.program import EVERY_PIPELINE
from pipeline_core.text import Text

_LONGEST_LINK = 1_000  # Characters. A longer one would bury the hints.
_TEXT = Text("en")


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@source_options
@click.option(
    "--mode",
    type=click.Choice(["training", "evaluation"]),
    help="What to tell code that asks whether it is training.  [default: training]",
)
@reporting.as_json
def check(
    sources: tuple[str, ...],
    files: tuple[str, ...],
    values: tuple[str, ...],
    mode: str | None,
    as_json: bool,
) -> None:
    """Find mistakes in the input pipelines of programs or notebooks, without executing them.

    Exits with 1 if there is a finding.
    """
    statuses = []
    for source in sources:
        with reporting.usage_errors():
            link = view_of(source, files, values).link
            report = _report(link, mode)
        if as_json:
            click.echo(json.dumps(report))
        else:
            name = "link" if "?" in source else source
            for line in _lines(name, link.program, report):
                click.echo("".join(c if c.isprintable() else "?" for c in line))
            click.echo(_summary(name, report), err=True)
        statuses.append(
            1 if report["findings"] else reporting.EXIT_STATUS.get(report["outcome"], 1)
        )
    sys.exit(1 if 1 in statuses else max(statuses))


def _report(link: Link, mode: str | None) -> dict[str, Any]:
    chosen = {"size": "auto", "assume": True, "pipeline": EVERY_PIPELINE}
    given = link.inputs | chosen | ({"mode": mode} if mode else {})
    source, inputs = link.program, cast(simulation.Inputs, given)
    result = simulation.run(source, **inputs)
    if result.crashed or result.outcome == "hang":  # Only a trace tells which thread failed.
        result = simulation.run(source, record=True, **inputs)
    findings, hints = remarks(source, inputs)
    problems = list(notes.problems(result, _TEXT))
    hidden = [note for note in problems if note.kind == "warning"]
    assumed = [(note.line or 1, note.title) for note, _ in notes.assumed(result, _TEXT)]
    assumed += [
        (each.line, f"{_TEXT('playground.stand_in', name=each.name)} {each.text}")
        for each in result.stand_ins
    ]
    return {
        "outcome": result.outcome,
        "line": result.line,
        "message": result.message,
        "cause": next((note.advice for note in problems if note.kind == "error"), ""),
        "exact": not result.small,
        "pipelines": [summary._asdict() for summary in summaries(source, inputs, result)],
        "findings": [_entry(finding) | {"fixed": finding.fixed} for finding in findings],
        "hints": [
            *({"code": "failed_thread", "line": n.line, "message": n.advice} for n in hidden),
            *(_entry(hint) | _timeline(link, hint, result) for hint in hints),
        ],
        "assumed": [{"line": line, "message": said} for line, said in sorted(assumed)],
    }


def _entry(remark: Remark) -> dict[str, Any]:
    message = f"{remark.title(_TEXT)} {remark.advice(_TEXT)}"
    return {"code": remark.code, "line": remark.line, "message": message}


def _timeline(link: Link, hint: Remark, result: Run) -> dict[str, str]:
    """A hint on speed links to the program's own timeline, and to the lesson."""
    if not hint.is_about_speed:
        return {}
    size = "small" if result.small else "exact"
    own = link.changed(assume=True, size=size, pipeline=hint.pipelines[:1])
    return {"timeline": str(playground.as_timeline(own)), "lesson": hint.lesson}


def _lines(name: str, program: str, report: dict[str, Any]) -> Iterator[str]:
    def said(line: int, code: str, message: str) -> str:
        place = place_in_cell(program, line)
        cell = f" (line {place[1]} of code cell {place[0]})" if place else ""
        return f"{name}:{line}: {code} {message}{cell}"

    if report["outcome"] != "ok":
        message = ". ".join(filter(None, [report["message"].rstrip("."), report["cause"]]))
        yield said(report["line"], report["outcome"], message)
    for finding in report["findings"]:
        yield said(finding["line"], finding["code"], finding["message"])
    for hint in report["hints"]:
        yield said(hint["line"], hint["code"], f"Hint: {hint['message']}")
        if address := hint.get("timeline"):
            shown = address if len(address) <= _LONGEST_LINK else hint["lesson"]
            yield f"    {_TEXT('check.timeline', link=shown)}"


def _summary(name: str, report: dict[str, Any]) -> str:
    counts = (
        _TEXT(f"check.{field}", count=len(report[field]))
        for field in ("pipelines", "findings", "hints", "assumed")
    )
    return f"{name}: {', '.join(counts)}. {_TEXT('check.more')}"
