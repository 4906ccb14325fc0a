"""How the commands report: exit status, JSON, bad input and progress."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from pipeline_core.progress import Progress

EXIT_STATUS = {"ok": 0, "unsupported": 2, "hang": 3, "limit": 4, "internal_error": 70}

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")

_DELAY = 1.0  # Seconds before progress is shown, and between reports to a log.


@contextmanager
def usage_errors() -> Iterator[None]:
    """Turn a ValueError, by which the core reports bad input, into a usage error."""
    try:
        yield
    except ValueError as error:
        raise click.UsageError(str(error)) from None


@contextmanager
def progress_on_stderr(label: str) -> Iterator[Progress]:
    due, terminal = time.monotonic() + _DELAY, sys.stderr.isatty()

    def report(share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + (0.1 if terminal else _DELAY)
            click.echo(f"{label} {share:.0%}" + ("\r" if terminal else "\n"), nl=False, err=True)

    try:
        yield report
    finally:
        if terminal:
            click.echo(" " * (len(label) + 5) + "\r", nl=False, err=True)
