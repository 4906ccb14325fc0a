"""The live site in Firefox. Playwright drives only a Firefox of its own, so Marionette does."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

from marionette_driver.marionette import Marionette

from checks import app
from checks.bench.figure import Figure
from checks.bench.pages import REPAINT, changes

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# `found` waits for an element in any of the page's components.
_SCRIPT = """
const found = async (selector) => {
  for (;;) {
    const roots = [...document.querySelectorAll("div")].map((node) => node.shadowRoot);
    const node = roots.map((root) => root?.querySelector(selector)).find(Boolean);
    if (node) return node;
    await new Promise(requestAnimationFrame);
  }
};
(async () => { BODY })().then(arguments[0]);
"""
_FIRST_VISIT = """
await found(".player[data-step]");
const picture = performance.now();
(await found("[aria-label='Raise buffer_size']")).click();
await found(".player[data-link*='buffer_size=5']");
return [picture / 1000, performance.now() / 1000];
"""
_REPAINTS = f"""
await found(".player[aria-busy=false]");
const times = [];
while (times.length < 21) {{
  times.push(await ({REPAINT})([await found("CONTROL"), await found(".rows[data-link]")]));
  await new Promise((done) => setTimeout(done, 250));
}}
return times;
"""


@contextmanager
def browser() -> Iterator[Any]:
    client = Marionette(
        bin=os.path.realpath(FIREFOX or ""), app="fxdesktop", headless=True, gecko_log=os.devnull
    )
    try:
        client.start_session()
        client.timeout.script = 120
        client.set_window_rect(**app.LAPTOP)
        yield client
    finally:
        client.cleanup()


def result_at(client: Any, url: str, body: str) -> Any:
    client.navigate(url)
    return client.execute_async_script(_SCRIPT.replace("BODY", body), sandbox=None)


def figures(url: str, server: app.Server) -> Iterator[Figure]:
    if FIREFOX is None:
        yield Figure("Firefox is on PATH", 0, least=1)
        return
    with browser() as client:
        picture, change = result_at(client, f"{url}/shuffle.html", _FIRST_VISIT)
        yield Figure("Firefox: first picture: s", picture)
        yield Figure("Firefox: first computed change: s", change)
        for name, link, control in (*changes("batch_join"), *changes("shuffle")):
            script = _REPAINTS.replace("CONTROL", control)
            addresses = f"{url}/{link.replace(name, f'{name}.html')}", f"{server.url}/{link}"
            live, served = (median(result_at(client, each, script)) for each in addresses)
            title, detail = (
                f"Firefox: live repaint, {name}",
                f"{live:.0f} ms against {served:.0f} ms",
            )
            yield Figure(f"{title}: times the app's", live / served, detail, most=1)
