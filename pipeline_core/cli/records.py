"""`batchscope inspect`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from pipeline_core.cli import common
from pipeline_core.text import Text


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--all", "every", is_flag=True, help="In a large file too, examine every record.")
@common.as_json
def inspect(file: Path, every: bool, as_json: bool) -> None:
    """Describe a TFRecord FILE. Exits with 1 if it is damaged."""
    from pipeline_core.records import inspection, parsing_spec
    from pipeline_core.records import wording as words

    try:
        with file.open("rb") as stream, common.progress_on_stderr("Reading") as progress:
            found = inspection.inspect(stream, every, progress=progress)
    except OSError as error:
        raise click.UsageError(f"Could not read {file}: {error.strerror or error}.") from None
    text, program = Text("en"), parsing_spec.parsing_program(found, str(file))
    message = words.damage(found, text)
    if as_json:
        damage = found.damage and found.damage._asdict() | {"message": message}
        facts = asdict(found)
        for feature in facts["features"]:
            del feature["variety"]
        click.echo(json.dumps(facts | {"damage": damage, "program": program}))
    elif found.records or not message:
        rows = words.table(found, text)
        lines = (
            _aligned([list(rows[0]), *(list(row.values()) for row in rows)])
            if rows
            else list(found.preview)
        )
        click.echo(
            "\n\n".join(
                filter(None, ["\n".join(words.summary(found, text)), "\n".join(lines), program])
            ),
            nl=False,
        )
    if message:
        click.echo(message, err=True)
    sys.exit(bool(message))


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return [line if len(line) <= 140 else f"{line[:139]}…" for line in lines]
