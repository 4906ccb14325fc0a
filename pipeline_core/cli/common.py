"""What the commands share: reading SOURCE, and showing progress."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from pipeline_core.progress import Progress

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")

_PATIENCE = 1.0  # Seconds before progress is shown, and between reports to a log.


@contextmanager
def usage() -> Iterator[None]:
    """The core reports bad input as ValueError."""
    try:
        yield
    except ValueError as error:
        raise click.UsageError(str(error)) from None


@contextmanager
def progress_on_stderr(label: str) -> Iterator[Progress]:
    due, terminal = time.monotonic() + _PATIENCE, sys.stderr.isatty()

    def report(share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + (0.1 if terminal else _PATIENCE)
            click.echo(f"{label} {share:.0%}" + ("\r" if terminal else "\n"), nl=False, err=True)

    try:
        yield report
    finally:
        if terminal:
            click.echo(" " * (len(label) + 5) + "\r", nl=False, err=True)
