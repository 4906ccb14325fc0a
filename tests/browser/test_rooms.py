"""A lesson at a desk, on a large screen, on a phone and on a projector."""

import re

import pytest
from playwright.sync_api import expect

from checks import app
from pipeline_core.lessons.guides import guide_of
from pipeline_core.lessons.links import parse_link
from pipeline_core.text import LANGUAGES
from tests.support.browser import faults_of_screen, settle
from tests.support.guides import GUIDED

LARGE, PHONE = {"width": 1920, "height": 1080}, {"width": 390, "height": 780}
SMALLEST_TEXT = """stage => Math.min(...[...stage.querySelectorAll("text")].map(
    (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""
SIDEWAYS = "main => main.scrollWidth - main.clientWidth"


def resize(page, size):
    page.set_viewport_size(size)
    expect(page.locator(".player")).to_have_attribute(
        "data-room", "phone" if size is PHONE else "desk"
    )
    settle(page)


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("route", GUIDED)
def test_a_lesson_opens_paused_and_fits_three_sizes_in_both_themes(visit, route, lang):
    page = visit(f"{route}?lang={lang}", reduced_motion="reduce")
    player = page.locator(".player")
    expect(player).to_have_attribute("data-step", "0")
    expect(player).not_to_have_class(re.compile("playing"))
    player.press("End")
    assert page.locator(".printout pre").inner_text() == parse_link(route).run().stdout
    for theme in "light", "dark":
        expect(player).to_have_css("color-scheme", theme)
        for size in app.LAPTOP, LARGE:
            resize(page, size)
            assert faults_of_screen(page) == []
            box = player.bounding_box()
            assert box["y"] + box["height"] > size["height"] - 30
            assert page.locator("[data-stage]").evaluate(SMALLEST_TEXT) >= 11.9
        resize(page, PHONE)
        assert page.get_by_test_id("stMain").evaluate(SIDEWAYS) == 0
        page.locator("[data-stage]").evaluate("stage => stage.scrollIntoView()")
        for part in "[data-stage]", ".narration", ".transport":
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert page.locator(".rows").evaluate(SIDEWAYS) == 0
        page.locator("[class*=st-key-theme_] button:visible").click()
    expect(page.get_by_test_id("stException")).to_have_count(0)


@pytest.mark.parametrize("route", GUIDED)
def test_present_mode_has_no_small_text_in_any_part(visit, route):
    page = visit(route)
    settle(page)
    page.keyboard.press("f")
    player = page.locator(".player")
    for number in range(1, len(guide_of(route)) + 1):
        player.evaluate("(root, number) => root.player.guide.choose(number)", number)
        settle(page)
        expect(player).to_have_attribute("data-room", "projector")
        if page.locator("[data-stage]").is_visible():
            assert page.locator("[data-stage]").evaluate(SMALLEST_TEXT) >= 19.95, number
        expect(page.locator(".narration")).to_be_in_viewport(ratio=1)
    page.keyboard.press("w")
    expect(page.locator(".rows [aria-current=true]")).to_be_in_viewport()
    settle(page)
    assert page.locator(".rows").evaluate(SMALLEST_TEXT) >= 19.95


def test_a_pinned_run_is_presented_as_large_as_the_stage(visit):
    page = visit("shuffle?buffer_size=2&pin=shuffle")
    settle(page)
    page.keyboard.press("f")
    expect(page.locator(".player")).to_have_attribute("data-room", "projector")
    assert page.locator(".comparison svg").evaluate(SMALLEST_TEXT) >= 19.95


def test_the_theme_is_in_the_link_and_follows_the_visitor(visit):
    page = visit("shuffle?step=4")
    settle(page)
    page.get_by_role("button", name="Dark").click()
    expect(page).to_have_url(re.compile("(?=.*theme=dark)(?=.*step=4)"))
    page.get_by_role("link", name="Real sizes", exact=True).click()
    expect(page).to_have_url(re.compile(r"mixing\?theme=dark"))
    page.reload()
    expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", "dark")
    plain = visit("mixing")
    expect(plain.get_by_role("button", name="Dark")).to_be_visible()
    expect(plain.get_by_test_id("stApp")).to_have_css("color-scheme", "light")


def test_an_embedded_lesson_takes_its_theme_from_the_link(visit):
    page = visit("shuffle?embed=true&theme=dark")
    expect(page.locator(".player")).to_have_css("color-scheme", "dark")
    expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(17, 21, 28)")


def test_a_narrow_window_shows_every_link_of_the_navigation_bar(visit):
    page = visit("examples", viewport={"width": 900, "height": 700})
    expect(page.get_by_role("link", name="Articles")).to_be_in_viewport(ratio=1)


def test_the_player_listens_to_the_window_until_it_leaves_the_page(visit):
    page = visit("shuffle")
    settle(page)
    root = page.locator(".player").element_handle()
    # Streamlit does this when two updates overlap, as they can after a switch of the theme.
    root.evaluate("root => root.disconnect()")
    resize(page, PHONE)
    resize(page, app.LAPTOP)
    root.press("Space")
    page.get_by_role("link", name="Batchscope", exact=True).click()
    page.wait_for_selector(".player.demo")
    assert root.evaluate("root => root.player.transport.playing") is False
