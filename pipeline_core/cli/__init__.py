"""The `batchscope` command. It imports Streamlit only to serve, so the rest starts quickly."""

import gc
import io
import json
import sys
import traceback
from typing import Any

import click

from pipeline_core.cli import common, exports, records, searches
from pipeline_core.cli.source import takes_source
from pipeline_core.engine.chance import SCHEDULERS
from pipeline_core.engine.philox import MAX_SEED
from pipeline_core.interpreter.notebooks import place_in_cell
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import parse_link
from pipeline_core.lessons.view import View
from pipeline_core.paths import ROOT
from pipeline_core.result import Run
from pipeline_core.simulation import run
from pipeline_core.text import Text

_EXIT_STATUS = {"ok": 0, "unsupported": 2, "hang": 3, "limit": 4, "internal_error": 70}


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Without a command, it serves."""
        implied = not args or (
            args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")
        )
        return super().parse_args(ctx, ["serve", *args] if implied else args)

    def main(self, *args: Any, **options: Any) -> Any:
        for stream in sys.stdout, sys.stderr:
            if isinstance(stream, io.TextIOWrapper):
                # On Windows a pipe or a file gets the code page, which may lack Chinese.
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().main(*args, **options)
        except OSError as error:
            sys.stdout = io.StringIO()  # Python would try to flush it again as it exits.
            sys.exit(f"Error: Could not write the output: {error.strerror}.")
        except Exception:
            traceback.print_exc()
            click.echo("Batchscope itself failed. Please report this, with the command.", err=True)
            sys.exit(_EXIT_STATUS["internal_error"])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="batchscope")
def main() -> None:
    """Watch how TensorFlow turns training data into batches. Alone, starts the app."""
    gc.freeze()  # Sweeping the imported modules at exit would be a tenth of a short run.


for command in exports.export, exports.site, searches.outcomes, searches.explain, records.inspect:
    main.add_command(command)


@main.command()
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next free]")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--max-upload", type=click.IntRange(1), help="Megabytes per visitor. [default: 200]")
def serve(port: int | None, host: str, no_browser: bool, max_upload: int | None) -> None:
    """Start the app."""
    from streamlit.web import cli

    options = [f"--server.address={host}", "--server.fileWatcherType=none"]
    options += [f"--server.port={port}"] if port else []
    options += ["--server.headless=true"] if no_browser else []
    options += [f"--server.maxUploadSize={max_upload}"] if max_upload else []
    cli.main(["run", str(ROOT / "app.py"), *options])


@main.command()
@common.as_json
def lessons(as_json: bool) -> None:
    """List every preset with its link."""
    from pipeline_core.lessons.presets import presets

    rows = [
        {"title": title, "link": str(link), "racy": link.run().racy}
        for link, title in presets(Text("en")).items()
    ]
    if as_json:
        click.echo(json.dumps(rows, indent=2))
    else:
        for row in rows:
            click.echo(f"{row['title']}{' [may vary]' if row['racy'] else ''}\n    {row['link']}")


@main.command()
@click.argument("link")
def code(link: str) -> None:
    """Print the TensorFlow program of LINK, such as 'shuffle?buffer_size=4'."""
    with common.usage():
        click.echo(parse_link(link).program, nl=False)


@main.command("run")
@takes_source
@click.option("--schedule-seed", type=click.IntRange(0, MAX_SEED), help="Decides races and picks.")
@click.option("--schedule", help="Replay the schedule of an earlier run.")
@click.option("--scheduler", type=click.Choice(list(SCHEDULERS)), help="[default: bursty]")
@common.as_json
def run_command(view: View, as_json: bool, **flags: Any) -> None:
    """Print what SOURCE prints: a Python file, a notebook, - for standard input, or a link."""
    given, link = {name: value for name, value in flags.items() if value is not None}, view.link
    if "schedule" in given and len(given) > 1:
        raise click.UsageError("--schedule cannot be combined with --schedule-seed or --scheduler.")
    chance = link.chance | {"schedule": None} | given if given else link.chance
    result = run(link.program, **chance, **link.inputs)
    if as_json:
        fields = ("stdout", "outcome", "line", "message", "schedule", "quote")
        click.echo(json.dumps({name: getattr(result, name) for name in fields}))
    else:
        click.echo(result.stdout, nl=False, color=True)  # Unaltered, escape codes included.
        _report(link, result)
    sys.exit(_EXIT_STATUS.get(result.outcome, 1))


def _report(link: Link, result: Run) -> None:
    from pipeline_core.diagnosis import notes as diagnosis
    from pipeline_core.picture import waiting

    text, lines = Text("en"), list[str]()
    if result.crashed or result.outcome == "hang":  # The trace knows who is to blame.
        result = run(link.program, schedule=result.schedule, record=True, **link.inputs)
    for note in diagnosis.notes(result, text, tallies=0):
        lines += filter(None, ["Warning: " * (note.kind == "warning") + note.title, note.advice])
    if place := place_in_cell(link.program, result.line or 0):
        lines.append(f"Line {result.line} is line {place[1]} of code cell {place[0]}.")
    if result.quote.strip("… ") not in result.message:
        lines.append(f"In TensorFlow's words: {diagnosis.raised(result)}")
    if result.trace:
        lines += (
            waiting.sentence(row, text)
            for row in waiting.rows(result.trace, result.line or 0, text)
        )
    lines += (
        f"Stand-in: {s.name} = {s.text} (change it with --set)"
        for s in result.stand_ins
        if s.text == s.default
    )
    lines += (
        f"Give it {name} with --file NAME=PATH, or the sample records with --file NAME."
        for name in result.missing_files[:3]
    )
    needless = set(link.inputs.get("values", ())) - {stand_in.name for stand_in in result.stand_ins}
    lines += (
        f"Warning: --set {name} had no effect: no such name is left undefined."
        for name in sorted(needless)
    )
    for line in lines:
        click.echo(line, err=True)
    if result.racy:
        reasons = " and ".join(Text("en")(f"depends.{reason}") for reason in result.depends_on)
        replay = (
            f" Replay this run with --schedule {result.schedule}"
            if len(result.schedule) < 400
            else ""
        )
        click.echo(f"TensorFlow may print something else: it {reasons}.{replay}", err=True)
