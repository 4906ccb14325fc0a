"""`batchscope lessons` and `batchscope code`."""

import json

import click

from pipeline_core.cli import reporting
from pipeline_core.lessons.links import parse_link
from pipeline_core.lessons.presets import presets
from pipeline_core.text import Text


@click.command()
@reporting.as_json
def lessons(as_json: bool) -> None:
    """List every preset with its link."""
    rows = [
        {"title": title, "link": str(link), "racy": link.run().racy}
        for link, title in presets(Text("en")).items()
    ]
    if as_json:
        click.echo(json.dumps(rows, indent=2))
    else:
        for row in rows:
            click.echo(f"{row['title']}{' [may vary]' if row['racy'] else ''}\n    {row['link']}")


@click.command()
@click.argument("link")
def code(link: str) -> None:
    """Print the program of LINK, such as 'shuffle?buffer_size=4'."""
    with reporting.usage_errors():
        click.echo(parse_link(link).program, nl=False)
