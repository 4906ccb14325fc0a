"""Costs, the verdict and the timeline, as an impatient visitor uses them."""

import re

from playwright.sync_api import expect

from checks import corpus
from tests.support import editor
from tests.support.browser import settle


def typed(page, name, text):
    field = page.locator(f"[data-setting='{name}'] input")
    field.fill(text)
    field.press("Enter")


def test_the_verdicts_change_can_be_tried_while_playing_and_undone_with_back(visit):
    page = visit("speed?map_ms=200&train_ms=200&num_parallel_calls=2&prefetch=1")
    title = page.locator("[data-bottleneck] h2")
    expect(title).to_have_text("The bottleneck is map")
    page.locator("[data-do=play]").click()
    page.get_by_role("button", name="Try it").click()
    expect(title).to_have_text("Training sets the pace")
    page.get_by_role("button", name="The same with queue runners").click()
    expect(page.locator("[data-setting=num_threads] input")).to_have_value("4")
    page.reload()
    expect(page.locator("[data-setting=num_threads] input")).to_have_value("4")
    page.go_back()
    expect(page.locator("[data-setting=num_parallel_calls] input")).to_have_value("4")


def test_a_cost_is_stepped_and_typed_and_a_bad_one_is_named(visit):
    page = visit("speed")
    player = page.locator(".player")
    page.get_by_role("button", name="Raise Decoding").dblclick()
    expect(player).to_have_attribute("data-link", "speed?map_ms=200")
    for text, value in ("0,5", "0.5"), ("1.5 s", "1500"):
        typed(page, "map_ms", text)
        expect(player).to_have_attribute("data-link", f"speed?map_ms={value}")
    for text in "-5", "soon", "70000", "1,000":
        typed(page, "map_ms", text)
        expect(page.get_by_role("tooltip")).to_contain_text("Decoding must be a number of milli")
    expect(player).to_have_attribute("data-link", "speed?map_ms=1500")


def test_a_large_number_can_be_typed_with_separators(visit):
    page = visit("speed?part=7")
    typed(page, "n", "1,281,167")
    expect(page.locator(".player")).to_have_attribute("data-link", "speed?n=1281167")
    expect(page.locator("[data-bottleneck] li")).to_have_count(3)


def test_a_pasted_program_gets_its_timeline_and_a_cost_on_a_stage(visit):
    page = visit("playground")
    settle(page)
    editor.run(page, corpus.whole("timed")["timed/serial"])
    sentence = page.locator(".narration")
    expect(sentence).to_contain_text("It takes 3.2 s")
    typed(page, "map@14", "100")
    typed(page, "step", "100")
    expect(sentence).to_contain_text("It takes 5.2 s")
    page.get_by_role("button", name="Stages").click()
    expect(page.locator(".player")).to_have_attribute("data-link", re.compile("view=stages$"))
    expect(page.locator("[data-stage]")).to_contain_text("batch(4)")


def test_the_chinese_word_for_off_fits_in_its_field(visit):
    field = visit("speed?lang=zh").locator("[data-setting='prefetch'] input")
    expect(field).to_have_value("不用")
    assert field.evaluate("field => field.scrollWidth <= field.clientWidth")
