"""A real server and a real browser, for the tests and the benchmarks."""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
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
def serving(command: Sequence[str] = (*BATCHSCOPE, "--no-browser", "--port")) -> Iterator[Server]:
    """Run `command` with a free port as its last argument, from an empty folder."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*command, str(port)], cwd=folder, stdout=subprocess.DEVNULL) as process,
    ):
        try:
            while not _healthy(url):
                if process.poll() is not None:
                    raise RuntimeError(f"the server ended with status {process.returncode}")
                time.sleep(0.1)
            yield Server(url, process.pid)
        finally:
            process.kill()


def _healthy(url: str) -> bool:
    with suppress(URLError, ConnectionError):
        build_opener(ProxyHandler({})).open(f"{url}/_stcore/health").close()
        return True
    return False


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
