import re

import pytest
from playwright.sync_api import expect

from checks import app
from pipeline_core.lessons.articles import ERRATA, RESULTS
from pipeline_core.text import Text


def at_step(page, step):
    expect(page.locator(".player")).to_have_attribute("data-step", str(step))


def test_the_start_page_plays_by_itself_and_leads_to_the_lessons(visit):
    page = visit("")
    at_step(page, 1)
    for part in "[data-stage]", ".narration", ".hero .action":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.locator(".questions").get_by_role("link", name="shuffle →").click()
    expect(page.locator(".player")).to_have_attribute("data-link", "shuffle")


def test_an_example_links_to_its_run(visit):
    page = visit("examples?lang=zh")
    links = page.get_by_role("link", name=Text("zh")("examples.watch"))
    expect(links).to_have_count(len(RESULTS) + len(ERRATA))  # They do not appear in order.
    links.nth(3).click()
    expect(page.locator(".player")).to_have_attribute("data-link", re.compile("enqueue_many=true"))
    expect(page).to_have_url(re.compile("lang=zh"))


def test_a_link_works_as_the_first_request_to_a_cold_server(visit):
    with app.serving() as cold:
        page = visit("shuffle?buffer_size=2&step=5", base=cold.url)
        at_step(page, 5)
        expect(page.locator(".player")).to_have_attribute("data-link", "shuffle?buffer_size=2")
        expect(page.locator(".st-key-nav")).to_be_visible()
        expect(page.get_by_test_id("stSidebarNav")).to_have_count(0)


def test_keys_and_buttons_move_through_the_run_without_the_server(visit):
    page, sent = visit("batch_join"), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.reload()
    at_step(page, 0)
    player, before = page.locator(".player"), len(sent)
    last = int(player.get_attribute("data-steps")) - 1
    for key, step in [("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1), ("End", last)]:
        player.press(key)
        at_step(page, step)
    page.locator("[data-do=first]").click()
    player.press("Shift+ArrowRight")
    expect(page.locator(".narration")).to_contain_text("[1, 9, 17, 9]")
    expect(page.locator(".lit")).to_contain_text("sess.run(batch)")
    page.locator(".track input").fill("3")
    expect(page).to_have_url(re.compile("step=3"))
    page.locator("[data-do=play]").click()
    # Longer than the pause after which the page asks for its badge.
    page.wait_for_selector(".player[data-step='7']")
    page.locator(".speed").select_option("8")
    at_step(page, last)
    assert before > 0
    assert len(sent) == before


def test_switching_the_language_keeps_the_moment(visit):
    page = visit("shuffle?n=8&step=7")
    at_step(page, 7)
    page.get_by_text("中文").click()
    expect(page.locator(".player")).to_have_attribute("lang", "zh-Hans")
    at_step(page, 7)
    expect(page).to_have_url(re.compile(r"(?=.*n=8)(?=.*lang=zh)(?=.*step=7)"))


def test_pointing_at_a_printed_number_follows_its_example(visit):
    page = visit("shuffle?step=37")
    page.locator(".printout mark").first.hover()
    expect(page.locator("[data-stage] .followed .cell")).to_have_text(["2", "2"])


def test_a_setting_that_tensorflow_rejects_shows_the_error_and_its_cause(visit):
    refusal = visit("batch?input=ragged").locator(".diagnosis")
    expect(refusal).to_contain_text("ValueError")
    expect(refusal).to_contain_text("dynamic_pad")


@pytest.mark.parametrize("route", ["batch", "shuffle"])
def test_charts_are_drawn_when_opened(visit, route):
    page = visit(route)
    page.get_by_text("Chart: ").first.click()
    expect(page.locator(".plot svg").first).to_be_visible()
