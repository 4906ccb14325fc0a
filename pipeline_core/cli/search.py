"""`batchscope outcomes` and `batchscope explain`."""

import json
from dataclasses import asdict

import click

from pipeline_core.cli import reporting
from pipeline_core.cli.source import read_text, takes_source
from pipeline_core.lessons.view import View
from pipeline_core.text import Text

_budget = click.option(
    "--budget",
    type=click.FloatRange(0.1),
    default=20,
    show_default=True,
    help="Seconds to search for.",
)


@click.command()
@takes_source
@_budget
@reporting.as_json
def outcomes(view: View, budget: float, as_json: bool) -> None:
    """List everything that SOURCE can print, each with a schedule that replays it."""
    from pipeline_core.search import verdicts
    from pipeline_core.search.outcomes import outcomes

    with reporting.progress_on_stderr("Searching, budget used:") as progress:
        found = outcomes(view.link.with_inputs, budget, progress)
    if as_json:
        outputs = [outcome._asdict() for outcome in found.outputs]
        click.echo(json.dumps({"complete": found.complete, "outputs": outputs, "gaps": found.gaps}))
        return
    for number, (stdout, outcome, schedule) in enumerate(found.outputs, 1):
        click.echo(f"# {number}: {outcome}, --schedule {schedule}\n{stdout}".removesuffix("\n"))
    click.echo(verdicts.count(found, Text("en")))


@click.command()
@takes_source
@click.option("--output", required=True, metavar="FILE", help="Holds the whole output; - reads it.")
@_budget
@reporting.as_json
def explain(view: View, output: str, budget: float, as_json: bool) -> None:
    """Could SOURCE print the text of FILE? Finds a schedule, or the place where none fits."""
    from pipeline_core.search import verdicts
    from pipeline_core.search.explain import MAX_TEXT, explain

    with reporting.progress_on_stderr("Searching, budget used:") as progress:
        found = explain(view.link.with_inputs, read_text(output, MAX_TEXT), budget, progress)
    message = verdicts.explanation(found, Text("en"))
    schedule = found.schedule if found.verdict == "possible" else None
    if as_json:
        click.echo(
            json.dumps(
                asdict(found)
                | {"schedule": schedule, "closest": found.schedule, "message": message}
            )
        )
    else:
        click.echo(message + (f"\n--schedule {schedule}" if schedule else ""))
