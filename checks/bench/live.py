"""The live site, from a plain file server, beside the app."""

import gzip
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from checks import app
from checks.bench import firefox
from checks.bench.figure import Figure
from checks.bench.pages import changes, repaint
from pipeline_core.lessons.links import LESSONS

_VISITS = 3
_BITS_A_SECOND, _LATENCY_MS = 20_000_000, 40  # A home connection.


def _first_visit(browser: Browser, url: str, throttled: bool) -> tuple[float, float]:
    """Seconds to the first picture, and to the result of a change that is made at once."""
    with browser.new_context(viewport=app.LAPTOP) as context:
        page = context.new_page()
        if throttled:
            network = {"offline": False, "latency": _LATENCY_MS, "uploadThroughput": -1}
            network["downloadThroughput"] = _BITS_A_SECOND // 8
            context.new_cdp_session(page).send("Network.emulateNetworkConditions", network)
        start = time.perf_counter()
        page.goto(f"{url}/shuffle.html", wait_until="commit")
        page.wait_for_function(
            "document.querySelector('main > div + div')?.shadowRoot.querySelector('[data-step]')"
        )
        picture = time.perf_counter() - start
        page.get_by_label("Raise buffer_size").click()
        page.wait_for_selector(".player[data-link*='buffer_size=5']")
        return picture, time.perf_counter() - start


def live(tensorflow: str) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*app.BATCHSCOPE, "site", "--live", "-o", folder], check=True)
        files = [file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()]
        compressed = sum(min(len(data), len(gzip.compress(data))) for data in files)
        detail = f"{sum(map(len, files)) / 1e6:.1f} MB on disk"
        yield Figure("the whole live site, compressed: MB", compressed / 1e6, detail, most=12)
        with app.serving_files(Path(folder)) as url, app.serving() as server:
            yield from _in_chromium(url, server)
            yield from firefox.figures(url, server)


def _in_chromium(url: str, server: app.Server) -> Iterator[Figure]:
    with app.chromium() as browser:
        for throttled, place in (False, "on this machine"), (True, "at 20 Mbit/s"):
            visits = [_first_visit(browser, url, throttled) for _ in range(_VISITS)]
            picture, change = map(median, zip(*visits, strict=True))
            yield Figure(f"first picture, {place}: s", picture)
            yield Figure(f"first computed change, {place}: s", change)
        page = browser.new_page(viewport=app.LAPTOP)
        for name, link, control in (each for route in LESSONS for each in changes(route)):
            route, mark, query = link.partition("?")
            on_site = f"{url}/{route}.html{mark}{query}"
            # The comparison is the last thing that the live site draws.
            trials = (on_site, ".rows"), (f"{server.url}/{link}", ".rows"), (on_site, ".player")
            times = []
            for address, watched in trials:
                page.goto(address)
                page.wait_for_selector(".player[aria-busy=false]")
                page.wait_for_timeout(2000)  # A visitor reads first, and Python starts meanwhile.
                times.append(repaint(page, control, f"{watched}[data-link]"))
            detail = "{:.0f} ms against {:.0f} ms; its stage after {:.0f} ms".format(*times)
            yield Figure(
                f"live repaint, {name}: times the app's", times[0] / times[1], detail, most=1
            )
