"""Changing a lesson's settings, and going back."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import settle


def shows(page, link, step=None):
    expect(page.locator(".player")).to_have_attribute("data-link", link)
    if step is not None:
        expect(page.locator(".player")).to_have_attribute("data-step", str(step))


def type_in(page, name, typed):
    page.locator(f"[data-setting={name}] input").fill(typed)
    page.keyboard.press("Enter")


def test_a_stepper_takes_typing_and_names_what_it_cannot_take(visit):
    page = visit("shuffle")
    for typed, value in (" １２ ", "12"), ("off", "none"), ("007", "7"), ("", "none"):
        type_in(page, "buffer_size", typed)
        shows(page, f"shuffle?buffer_size={value}")
    for typed in "101", "2.5", "-1":
        type_in(page, "buffer_size", typed)
        expect(page.get_by_role("tooltip")).to_contain_text("a whole number from 1 to 100")
        expect(page.locator("[data-setting=buffer_size] input")).to_have_value(typed)
    shows(page, "shuffle?buffer_size=none")


def test_quick_clicks_add_up(visit):
    page = visit("shuffle")
    page.get_by_label("Raise buffer_size").click(click_count=5)
    page.get_by_label("Lower batch_size").click()
    shows(page, "shuffle?buffer_size=9&batch_size=3")


def test_stages_can_be_swapped_removed_and_added(visit):
    page = visit("stage_order")
    page.locator("[data-setting=a] .swap").click()
    page.locator("[data-setting=b]").get_by_label("Remove shuffle").click()
    page.locator("[data-setting=b] select").select_option("cache")
    shows(page, "stage_order?a=batch,shuffle&b=batch,cache")


def test_a_preset_replaces_all_settings(visit):
    page = visit("shuffle?n=5")
    page.get_by_text("More settings").click()
    page.locator(".presets button").nth(1).click()
    shows(page, "shuffle?buffer_size=1")


def test_a_change_at_the_end_of_a_run_shows_the_new_result(visit):
    page = visit("shuffle?step=37")
    type_in(page, "n", "20")
    shows(page, "shuffle?n=20")
    expect(page.locator(".printout mark:visible")).to_have_count(20)


def test_back_and_forward_restore_settings_part_and_step(visit):
    page = visit("shuffle?lang=zh")
    settle(page)
    entries = page.evaluate("history.length")
    page.locator(".track input").fill("12")  # This also finishes the first part.
    type_in(page, "buffer_size", "9")
    shows(page, "shuffle?buffer_size=9", 0)
    page.locator(".track input").fill("5")
    page.locator(".rows [data-value='2']").click()
    shows(page, "shuffle?buffer_size=2")
    expect(page.locator(".player")).to_have_class(re.compile("playing"))
    page.locator(".track input").fill("7")
    page.locator(".outline li > button").nth(5).click()
    shows(page, "shuffle?n=10", 0)
    assert page.evaluate("history.length") == entries + 3
    for move, link, step, part in (
        (page.go_back, "shuffle?buffer_size=2", 7, "1"),
        (page.go_back, "shuffle?buffer_size=9", 5, "1"),
        (page.go_back, "shuffle", 12, "1"),
        (page.go_forward, "shuffle?buffer_size=9", 5, "1"),
        (lambda: page.evaluate("history.go(2)"), "shuffle?n=10", 0, "6"),
    ):
        move()
        shows(page, link, step)
        expect(page.locator(".outline [aria-current] i")).to_have_text(part)
    expect(page).to_have_url(re.compile("lang=zh"))


def test_a_step_that_the_run_lacks_is_named(visit):
    page = visit("shuffle?step=500")
    expect(page.locator(".problems")).to_contain_text("step must be from 0 to 37")
    shows(page, "shuffle", 37)


@pytest.mark.parametrize(
    "control", ["[data-setting=n] input", "[aria-label='Raise Epochs']", ".st-key-lang button"]
)
def test_a_clicker_and_f_work_after_a_control_was_used(visit, control):
    page = visit("shuffle")
    settle(page)
    page.locator(control).click()
    settle(page)
    page.keyboard.press("PageDown")
    expect(page.locator(".player")).to_have_attribute("data-step", "1")
    page.keyboard.press("f")
    expect(page.locator(".player")).to_have_class(re.compile("presenting"))
