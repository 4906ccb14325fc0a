"""`batchscope export` and `batchscope site`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from pipeline_core.cli.reporting import progress_on_stderr, usage_errors
from pipeline_core.cli.source import source_options, view_of
from pipeline_core.lessons.links import parse_query, query_of, route_of
from pipeline_core.text import LANGUAGES, Text


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise click.ClickException(f"Could not write {target}: {error.strerror}.") from None


@click.command()
@click.argument("source")
@source_options
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .svg, .png, .gif or .html file.",
)
@click.option("--step", type=click.IntRange(0), help="[default: the link's, or else the last]")
@click.option("--scale", type=click.FloatRange(0.25, 8), default=1, help="3 suits print.")
@click.option("--lang", type=click.Choice(LANGUAGES), help="[default: the link's, or else en]")
def export(
    source: str,
    output: Path,
    step: int | None,
    scale: float,
    lang: str | None,
    **given: tuple[str, ...],
) -> None:
    """Write a picture, an animation or an offline page of SOURCE.

    SOURCE is a link, a Python file, - for standard input, or four_ways.
    """
    from pipeline_core.export import formats, four_ways_sheet

    kind = output.suffix.lower().removeprefix(".")
    if kind not in formats.FORMATS:
        raise click.UsageError(f"{output.name} must end in .{', .'.join(formats.FORMATS)}.")
    if not output.parent.is_dir():
        raise click.UsageError(f"There is no folder {output.parent}.")
    if step is not None and kind == "gif":
        raise click.UsageError("A .gif shows the whole run, so it takes no --step.")
    with usage_errors(), progress_on_stderr("Drawing") as progress:
        if route_of(source) == four_ways_sheet.ROUTE:
            values, problems = parse_query((), query_of(source))
            if problems:
                raise ValueError(problems[0].describe(Text("en")))
            data = formats.export_four_ways(lang or values.get("lang", "en"), kind, scale)
        else:
            view = view_of(source, **given)
            view = replace(view, lang=lang or view.lang, step=view.step if step is None else step)
            data = formats.export(view, kind, scale, progress)
    with _writing(output):
        formats.write(output.parent, {output.name: data})


@click.command()
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder. Other files in it are left alone.",
)
def site(output: Path) -> None:
    """Write every preset, in both languages, as a site for any plain web host."""
    from pipeline_core.export import formats, html_pages

    with progress_on_stderr("Writing") as progress:
        contents = {name: text.encode() for name, text in html_pages.site(progress).items()}
    with _writing(output):
        output.mkdir(parents=True, exist_ok=True)
        formats.write(output, contents)
    click.echo(f"Wrote {len(contents)} files. Open {output / 'index.html'}", err=True)
