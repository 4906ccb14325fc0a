"""`batchscope export`, `figures` and `site`."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from pipeline_core.cli.reporting import progress_on_stderr, usage_errors
from pipeline_core.cli.source import source_options, view_of
from pipeline_core.export.options import FIGURES, FORMATS, FOUR_WAYS, Options, steps_in
from pipeline_core.lessons.links import parse_query, query_of, route_of
from pipeline_core.lessons.settings import THEME
from pipeline_core.text import LANGUAGES, Text

_scale = click.option("--scale", type=click.FloatRange(0.25, 8), default=1, help="3 suits print.")
_theme = click.option(
    "--theme", type=click.Choice(THEME.options), help="[default: the link's, or else light]"
)
_bare = click.option(
    "--bare", is_flag=True, help="The figure alone, cropped, on a transparent ground."
)
_folder = click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder. Other files in it are left alone.",
)


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise click.ClickException(f"Could not write {target}: {error.strerror}.") from None


def _write_folder(folder: Path, files: dict[str, bytes]) -> None:
    from pipeline_core.export import formats

    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        formats.write(folder, files)


@click.command()
@click.argument("source")
@source_options
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .svg, .png, .gif or .html file, or .csv for the figure's data.",
)
@click.option("--figure", type=click.Choice(FIGURES), help="[default: the first on its page]")
@click.option("--step", type=click.IntRange(0), help="[default: the link's, or else the last]")
@click.option("--steps", default="", metavar="N,N,…", help="A strip of these moments.")
@_bare
@click.option(
    "--caption",
    is_flag=False,
    flag_value="",
    metavar="[TEXT]",
    help="Goes below the figure. Without TEXT, a bare figure gets its own sentence.",
)
@_theme
@_scale
@click.option("--lang", type=click.Choice(LANGUAGES), help="[default: the link's, or else en]")
def export(
    source: str,
    output: Path,
    figure: str | None,
    step: int | None,
    steps: str,
    bare: bool,
    caption: str | None,
    theme: str | None,
    scale: float,
    lang: str | None,
    **given: tuple[str, ...],
) -> None:
    """Write a picture, an animation, an offline page or the data of SOURCE.

    SOURCE is a link, a Python file, - for standard input, or four_ways.
    """
    from pipeline_core.export import formats

    kind = output.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise click.UsageError(f"{output.name} must end in .{', .'.join(FORMATS)}.")
    if not output.parent.is_dir():
        raise click.UsageError(f"There is no folder {output.parent}.")
    if step is not None and kind == "gif":
        raise click.UsageError("A .gif shows the whole run, so it takes no --step.")
    if step is not None and steps:
        raise click.UsageError("Give either --step or --steps.")
    with usage_errors(), progress_on_stderr("Drawing") as progress:
        options = Options(figure, bare, caption and caption.strip(), steps_in(steps))
        if route_of(source) == FOUR_WAYS:
            values, problems = parse_query((), query_of(source))
            if problems:
                raise ValueError(problems[0].describe(Text("en")))
            lang, theme = lang or values.get("lang", "en"), theme or values.get("theme")
            data = formats.export_four_ways(lang, kind, scale, theme, options)
        else:
            view = view_of(source, **given)
            view = replace(view, lang=lang or view.lang, theme=theme or view.theme)
            view = view if step is None else replace(view, step=step)
            data = formats.export(view, kind, scale, progress, options)
    with _writing(output):
        formats.write(output.parent, {output.name: data})


@click.command()
@_folder
@click.option("--format", "kind", type=click.Choice(["png", "svg"]), default="png")
@_bare
@_theme
@_scale
def figures(output: Path, kind: str, bare: bool, theme: str | None, scale: float) -> None:
    """Write a figure for each example of the three articles, in both languages."""
    from pipeline_core.export import articles

    with usage_errors(), progress_on_stderr("Drawing") as progress:
        files = articles.figures(kind, scale, theme, Options(bare=bare), progress)
    _write_folder(output, files)
    click.echo(f"Wrote {len(files)} figures to {output}", err=True)


@click.command()
@_folder
@click.option("--live", is_flag=True, help="The whole product, which then runs in the browser.")
def site(output: Path, live: bool) -> None:
    """Write every preset, in both languages, as a site for any plain web host."""
    from pipeline_core.export import html_pages
    from pipeline_core.live.build import site as live_site
    from pipeline_core.live.downloads import BuildError

    try:
        with progress_on_stderr("Writing") as progress:
            files = live_site(progress) if live else html_pages.site(progress)
    except BuildError as error:
        raise click.ClickException(f"{error}\nNothing was written.") from None
    _write_folder(output, files)
    served = f"Try it with: python -m http.server --directory {shlex.quote(str(output))}"
    click.echo(
        f"Wrote {len(files)} files. {served if live else f'Open {output}/index.html'}", err=True
    )
