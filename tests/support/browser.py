"""Waiting for the component, and judging how its screen is laid out."""

from pathlib import Path

_FAULTS = Path(__file__).with_name("screen_faults.js").read_text(encoding="utf-8")


def settle(page):
    """Waits until the component has drawn the answer to its last request."""
    page.wait_for_selector(".player[data-step]:not([aria-busy=true], [data-room=''])")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def faults_of_screen(page):
    """What a visitor at a desk would have to scroll for."""
    return page.locator(".player").evaluate(_FAULTS.partition("export default ")[2].rstrip(";\n"))
