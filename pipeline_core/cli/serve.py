"""`batchscope serve`."""

import click

from pipeline_core.paths import ROOT


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next free]")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--max-upload", type=click.IntRange(1), help="Megabytes per visitor. [default: 200]")
def serve(port: int | None, host: str, no_browser: bool, max_upload: int | None) -> None:
    """Start the app."""
    from streamlit.web import cli  # Here, so that `batchscope --help` need not load it.

    options = [f"--server.address={host}", "--server.fileWatcherType=none"]
    options += [f"--server.port={port}"] if port else []
    options += ["--server.headless=true"] if no_browser else []
    options += [f"--server.maxUploadSize={max_upload}"] if max_upload else []
    cli.main(["run", str(ROOT / "app.py"), *options])
