import pytest
from playwright.sync_api import expect

from checks import app

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if app.CHROMIUM is None:
        pytest.skip("browser tests need Chromium on PATH")
    with app.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with app.serving() as server:
        yield server.url


@pytest.fixture
def visit(browser, server):
    """Opens a link in a fresh browser. A script error or a request to another host fails."""
    contexts, faults = [], []

    def visit(link, base=server, **options):
        contexts.append(browser.new_context(**{"viewport": app.LAPTOP, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        own = (base, "data:", "blob:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.goto(f"{base}/{link}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
