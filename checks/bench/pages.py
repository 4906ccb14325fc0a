"""The player and the controls, in Chromium."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from checks import app
from checks.bench.figure import Figure
from pipeline_core.lessons.links import LESSONS

_ONE_BUTTON = """
import streamlit as st
st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("Click", key="click")
st.container(key="count").text(st.session_state.clicks)
"""
_FRAMES_A_SECOND = """async (root) => {
  root.querySelector(".speed").value = 4;
  root.player.transport.play();
  const start = await new Promise(requestAnimationFrame);
  let frames = 0, now = start;
  for (; now - start < 5000; frames++) now = await new Promise(requestAnimationFrame);
  root.player.transport.pause();
  return (1000 * frames) / (now - start);
}"""
# From the click to the frame after the one in which the watched element has changed.
REPAINT = """async ([control, watched]) => {
  const state = () => watched.dataset.link ?? watched.textContent;
  const player = watched.closest(".player");
  const before = state(), start = performance.now();
  control.click();
  // On the live site, the comparison may still be that of an earlier link.
  while (state() === before || (player && state() !== player.dataset.link)) {
    if (performance.now() > start + 60_000) throw new Error("The click changed nothing.");
    await new Promise(requestAnimationFrame);
  }
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""
# Each click gives a run that no cache has seen.
_UNSEEN = {route: f"{route}?seed=none" for route in ("shuffle", "stage_order", "sharding")}


def changes(route: str) -> list[tuple[str, str, str]]:
    """A name, a link, and the control that is clicked there again and again."""
    if route != "speed":
        return [(route, _UNSEEN.get(route, route), ".another")]
    # A new cost leaves none of the verdict's runs in the cache.
    lower = "[data-setting=train_ms] button:first-child"
    own = LESSONS[route].preset("million")
    return [
        (route, "speed?train_ms=4000", lower),
        ("own numbers", str(own.changed(train_ms=30_000)), lower),
        # The shorter the step, the more threads the verdict has to try.
        ("short steps", str(own.changed(train_ms=600)), lower),
    ]


def repaint(page: Page, control: str, watched: str) -> float:
    times = []
    for _ in range(21):
        nodes = [page.wait_for_selector(selector) for selector in (control, watched)]
        times.append(page.evaluate(REPAINT, nodes))
        page.wait_for_timeout(250)
    return float(median(times))


@contextmanager
def _one_button() -> Iterator[app.Server]:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "button.py")
        script.write_text(_ONE_BUTTON, encoding="utf-8")
        options = ["--server.headless=true", "--server.address=127.0.0.1"]
        options += ["--browser.gatherUsageStats=false", "--runner.postScriptGC=false"]
        with app.serving([*app.STREAMLIT, str(script), *options, "--server.port"]) as server:
            yield server


def pages(tensorflow: str) -> Iterator[Figure]:
    with app.chromium() as browser, app.serving() as server, _one_button() as button:
        page = browser.new_page(viewport=app.LAPTOP)
        sent: list[object] = []
        page.on("websocket", lambda socket: socket.on("framesent", lambda f: sent.append(f)))
        rates, rows, calls = [], [], 0
        for route in LESSONS:
            # Timed anew beside each lesson, since a shared machine's speed drifts.
            page.goto(button.url)
            baseline = repaint(page, ".st-key-click button", ".st-key-count")
            for name, link, control in changes(route):
                page.goto(f"{server.url}/{link}")
                time = repaint(page, control, ".player[data-link]")
                detail = f"{time:.0f} ms against {baseline:.0f} ms"
                title = f"control to repaint, {name}: times a button"
                yield Figure(title, time / baseline, detail, most=3)
            page.goto(f"{server.url}/{route}")
            rows.append(repaint(page, ".rows [aria-current=false]", ".player[data-link]"))
            page.locator(".player").press("Home")
            before = len(sent)
            rates.append(page.locator(".player").evaluate(_FRAMES_A_SECOND))
            page.locator(".player").press("ArrowLeft")
            page.wait_for_timeout(500)
            calls += len(sent) - before
        yield Figure("a row's click to its run, slowest lesson: ms", max(rows), most=100)
        yield Figure("playback: frames a second, slowest lesson", min(rates), least=55)
        yield Figure("playback and stepping: calls to the server", calls, most=0)
