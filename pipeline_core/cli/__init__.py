"""The `batchscope` command. Only the subcommand that is asked for is imported."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from pipeline_core.cli.reporting import EXIT_STATUS

_FILE_OF_COMMAND = {
    "check": "check",
    "code": "lessons",
    "explain": "search",
    "export": "export",
    "figures": "export",
    "inspect": "inspect",
    "lessons": "lessons",
    "outcomes": "search",
    "run": "run",
    "serve": "serve",
    "site": "export",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_FILE_OF_COMMAND)

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        if cmd_name not in _FILE_OF_COMMAND:
            for name in _FILE_OF_COMMAND:  # Click suggests the nearest of those that it holds.
                self.add_command(self.get_command(ctx, name))
            return None
        # No matrices are multiplied, so NumPy need not start a thread for each core.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Imported modules are never garbage, and searching them would be a fifth of a short run.
        gc.disable()
        module = import_module(f"{__name__}.{_FILE_OF_COMMAND[cmd_name]}")
        gc.freeze()
        gc.enable()
        return getattr(module, cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no subcommand, `serve` is meant."""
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
            sys.excepthook(*sys.exc_info())
            click.echo("Batchscope itself failed. Please report this, with the command.", err=True)
            sys.exit(EXIT_STATUS["internal_error"])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="batchscope")
def main() -> None:
    """Watch how TensorFlow and PyTorch turn training data into batches. Alone, starts the app."""
