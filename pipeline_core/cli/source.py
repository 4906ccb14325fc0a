"""Turns SOURCE (a link, a file or standard input), with --file and --set, into a View."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from pipeline_core.cli.reporting import usage_errors
from pipeline_core.engine.limits import MAX_CORES, MAX_GIVEN, MAX_SOURCE
from pipeline_core.interpreter.notebooks import MAX_NOTEBOOK, program_in
from pipeline_core.lessons import playground
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.links import lesson_of, parse_view
from pipeline_core.lessons.view import View
from pipeline_core.text import Text

_COST = "Milliseconds for each element of a stage (map, or map@7 for line 7), or for each step."
_CORES = "The simulated machine's, in a timed run.  [default: 2]"


def read_text(name: str, most: int) -> str:
    """Read one character more than `most` at most, so that a caller can tell it is too long."""
    try:
        with click.open_file(name, encoding="utf-8-sig") as file:
            return str(file.read(most + 1))
    except OSError as error:
        raise click.UsageError(
            f"{name[:200]} is not a link, nor a readable file ({error.strerror})."
        ) from None
    except ValueError:
        raise click.UsageError(Text("en")("problem.not_utf8", name=name)) from None


def _read_bytes(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_GIVEN + 1)  # A pipe or a device has no size to ask for.
    except OSError as error:
        raise click.UsageError(f"Could not read {path}: {error.strerror}.") from None
    if len(data) > MAX_GIVEN:
        raise click.UsageError(f"{path} is larger than the limit of {MAX_GIVEN // 2**20} MB.")
    return data


def _with_files(link: Link, options: list[str]) -> Link:
    # These bring the code that inspects records, which a run without files should not wait for.
    from pipeline_core.lessons.uploads import Upload, Uploads

    pairs = (option.split("=", 1) for option in options)
    uploads = Uploads(tuple(Upload(name, _read_bytes(path)) for name, path in pairs))
    return link.lesson.link(**link.values | {"uploads": uploads, "upload": True})


def view_of(source: str, files: tuple[str, ...], values: tuple[str, ...]) -> View:
    if source == "-" or os.path.isfile(source) or not ("?" in source or lesson_of(source)):
        code = program_in(read_text(source, MAX_NOTEBOOK))[: MAX_SOURCE + 1]
        view = View(playground.LESSON.link(code=code, assume=False, clock=True))
    else:
        view = parse_view(source)
    link = view.link
    if link.lesson is playground.LESSON:
        samples = link.values["sample"] + tuple(name for name in files if "=" not in name)
        more = {"set": link.values["set"] + values, "sample": samples}
        link = link.lesson.link(**link.values | more)
        if given := [option for option in files if "=" in option]:
            link = _with_files(link, given)
    elif files or values:
        raise click.UsageError(
            "--file and --set go with a program. A lesson's link has all it needs."
        )
    if link.values.get("upload") and not link.uploads:
        raise click.UsageError(
            "This link was made with uploaded files, which a link does not carry. "
            "A playground link can be given them with --file."
        )
    return replace(view, link=link)


def _with_costs(view: View, options: tuple[str, ...], cores: int | None) -> View:
    if not (options or cores):
        return view
    if not (link := view.link).pasted:
        raise click.UsageError("--cost and --cores go with a program. A lesson's link has its own.")
    costs = dict(link.values["costs"] + playground.costs_in(options, "="))
    given = {"costs": tuple(costs.items()), "cores": cores or link.values["cores"]}
    return replace(view, link=link.lesson.link(**link.values | given))


def source_options(command: Callable[..., None]) -> Callable[..., None]:
    file = "A file for the program to read. Without PATH, the sample caption records."
    value = "A value for a name that the program leaves undefined."
    command = click.option("--set", "values", multiple=True, metavar="NAME=VALUE", help=value)(
        command
    )
    return click.option("--file", "files", multiple=True, metavar="NAME[=PATH]", help=file)(command)


def takes_source(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command SOURCE and its options. It receives them as a View, in first place."""

    @click.argument("source")
    @source_options
    @click.option("--cost", "costs", multiple=True, metavar="STAGE=MS", help=_COST)
    @click.option("--cores", type=click.IntRange(1, MAX_CORES), help=_CORES)
    @wraps(command)
    def wrapped(source: str, files: tuple[str, ...], values: tuple[str, ...], **rest: Any) -> None:
        with usage_errors():
            view = _with_costs(view_of(source, files, values), rest.pop("costs"), rest.pop("cores"))
            command(view, **rest)

    return wrapped
