"""`batchscope inspect`."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import click

from pipeline_core.cli import reporting
from pipeline_core.records import description, inspection, parsing_spec
from pipeline_core.text import Text


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--all", "every", is_flag=True, help="In a large file too, examine every record.")
@reporting.as_json
def inspect(file: Path, every: bool, as_json: bool) -> None:
    """Describe a TFRecord FILE. Exits with 1 if it is damaged."""
    try:
        with file.open("rb") as stream, reporting.progress_on_stderr("Reading") as progress:
            found = inspection.inspect(stream, every, progress=progress)
    except OSError as error:
        raise click.UsageError(f"Could not read {file}: {error.strerror or error}.") from None
    text, program = Text("en"), parsing_spec.parsing_program(found, str(file))
    message = description.damage(found, text)
    if as_json:
        damage = found.damage and found.damage._asdict() | {"message": message}
        facts = asdict(found)
        for feature in facts["features"]:
            del feature["variety"]
        click.echo(json.dumps(facts | {"damage": damage, "program": program}))
    elif found.records or not message:
        rows = description.table(found, text)
        table = _aligned(rows) if rows else found.preview
        sections = "\n".join(description.summary(found, text)), "\n".join(table), program
        click.echo("\n\n".join(filter(None, sections)), nl=False)
    if message:
        click.echo(message, err=True)
    sys.exit(bool(message))


def _aligned(table: Sequence[Mapping[str, str]]) -> list[str]:
    """The lines of a table, with its keys as the heading."""
    rows = [list(table[0]), *(list(row.values()) for row in table)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return [line if len(line) <= 140 else f"{line[:139]}…" for line in lines]
