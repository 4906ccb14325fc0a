from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from checks import app

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    """One profile for all tests, since compiling Streamlit's scripts is a third of a visit."""
    if app.CHROMIUM is None:
        pytest.skip("browser tests need Chromium on PATH")
    with sync_playwright() as playwright:
        profile = tmp_path_factory.mktemp("profile")
        yield playwright.chromium.launch_persistent_context(
            profile, executable_path=app.CHROMIUM, args=app.CHROMIUM_FLAGS
        )


@pytest.fixture(scope="session")
def server(browser):
    with app.serving() as server:
        yield server.url


@pytest.fixture
def visit(open_page, server):
    return partial(open_page, base=server)


@pytest.fixture
def open_page(browser):
    """Opens a link in a new tab. A script error or a request to another host fails."""
    pages, faults = [], []

    def open_page(link, base, viewport=app.LAPTOP, offline=False, before=None, **media):
        browser.set_offline(offline)
        pages.append(page := browser.new_page())
        page.set_viewport_size(viewport)
        page.emulate_media(**media)
        page.on("pageerror", lambda error: faults.append(error))
        # pytest shows these only if the test fails, and a timeout alone does not say why.
        page.on("console", lambda message: print("console:", message.text))
        page.on("requestfailed", lambda asked: print("failed:", asked.url[:200], asked.failure))
        own = (base, "data:", "blob:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        if before:
            before(page)
        page.goto(f"{base}/{link}")
        return page

    yield open_page
    for page in pages:
        page.unroute_all(behavior="ignoreErrors")
        page.close()
    assert faults == []
