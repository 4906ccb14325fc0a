"""A real server and a real browser, for the tests and the benchmarks."""

import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import Browser, ViewportSize, sync_playwright

BATCHSCOPE = (sys.executable, "-m", "pipeline_core")
STREAMLIT = (sys.executable, "-m", "streamlit", "run")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
CHROMIUM_FLAGS = ("--disable-background-networking", "--disable-component-update")
LAPTOP: ViewportSize = {"width": 1366, "height": 768}


class Server(NamedTuple):
    url: str
    pid: int


@contextmanager
def serving(
    command: Sequence[str] = (*BATCHSCOPE, "--no-browser", "--port"),
    health: str = "_stcore/health",
    environment: Mapping[str, str] | None = None,
) -> Iterator[Server]:
    """Run `command` with a free port as its last argument, from an empty folder."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [*command, str(port)], cwd=folder, env=environment, stdout=subprocess.DEVNULL
        ) as process,
    ):
        try:
            while not _healthy(f"{url}/{health}"):
                if process.poll() is not None:
                    raise RuntimeError(f"the server ended with status {process.returncode}")
                time.sleep(0.1)
            yield Server(url, process.pid)
        finally:
            process.kill()


def _healthy(url: str) -> bool:
    with suppress(URLError, ConnectionError):
        build_opener(ProxyHandler({})).open(url).close()
        return True
    return False


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving_files(folder: Path) -> Iterator[str]:
    """A plain file server, with no special headers. Gives its URL."""
    handler = partial(_QuietHandler, directory=str(folder))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
