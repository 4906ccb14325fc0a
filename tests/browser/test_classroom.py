"""Sharing, exporting, presenting and access."""

import re
import sys

import pytest
import segno
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from checks import app
from pipeline_core.export.formats import export
from pipeline_core.export.options import Options
from pipeline_core.lessons.links import parse_link, parse_view
from pipeline_core.lessons.questions import questions
from tests.support.browser import settle


def player_of(page):
    return page.locator(".player[data-steps]")


def test_a_copied_link_shows_the_same_frame_on_a_cold_server(visit, server):
    page = visit("batch_join?lang=zh", reduced_motion="reduce")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"], origin=server)
    page.locator(".another").click()
    expect(player_of(page)).to_have_attribute("data-link", re.compile("schedule_seed"))
    page.locator(".track input").fill("6")
    page.locator("[data-do=copy]").click()
    expect(page.locator(".toast")).to_have_text("链接已复制")
    link = page.evaluate("navigator.clipboard.readText()").removeprefix(f"{server}/")
    assert link == "batch_join?schedule_seed=54218&part=1&lang=zh&step=6"
    with app.serving() as cold:
        other = visit(link, base=cold.url)
        expect(player_of(other)).to_have_attribute("data-step", "6")
        for part in (".viewer > .scroll", ".narration"):
            assert other.locator(part).inner_text() == page.locator(part).inner_text()


def test_the_qr_code_holds_the_link_of_this_step(visit, server):
    page = visit("shuffle?n=8&step=4")
    player_of(page).press("ArrowRight")
    player_of(page).press("q")
    link = f"{server}/shuffle?n=8&step=5"
    expect(page.locator(".share input")).to_have_value(link)
    wanted = segno.make_qr(link, error="l").svg_data_uri(light="white", omitsize=True)
    expect(page.locator(".share img")).to_have_attribute("src", wanted)


def test_the_page_exports_what_the_command_does_and_the_html_works_from_disk(visit, tmp_path):
    page = visit("shuffle?n=4&step=3")
    page.locator("[data-do=export]").click()
    for kind in ("png", "html"):
        page.get_by_role("radio", name=kind.upper()).check()
        with page.expect_download() as download:
            page.get_by_role("link", name=re.compile(rf"Download .*\.{kind}")).click()
        download.value.save_as(tmp_path / f"out.{kind}")
        assert (tmp_path / f"out.{kind}").read_bytes() == export(
            parse_view("shuffle?n=4&step=3"), kind
        )
    offline = visit("out.html", base=tmp_path.as_uri(), offline=True)
    expect(player_of(offline)).to_have_attribute("data-step", "3")
    player_of(offline).press("End")
    expect(offline.locator(".printout")).to_contain_text("shape=(4,)")
    expect(offline.locator("[data-do=export]")).to_be_hidden()
    player_of(offline).press("?")
    keys = offline.locator(".help dt").all_inner_texts()
    assert {"C", "F"} <= set(keys) and not {"Q", "E", "P", "S", "W"} & set(keys)
    offline.keyboard.press("Escape")
    last = player_of(offline).get_attribute("data-step")
    expect(offline).to_have_url(re.compile(f"step={last}"))
    offline.reload()
    expect(player_of(offline)).to_have_attribute("data-step", last)


def test_the_dialog_offers_what_the_command_does(visit, tmp_path):
    page = visit("shuffle?n=4")
    dialog = page.get_by_role("dialog")

    def downloaded(name):
        with page.expect_download() as download:
            dialog.get_by_role("link", name=name).click()
        return download.value.path().read_bytes()

    page.locator("[data-do=export]").click()
    for label in "Dark", "The figure alone":
        dialog.get_by_label(label).check()
    dialog.get_by_label("Caption").fill("Three <moments>")
    dialog.get_by_label("Step, or several").fill("1，3 99")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("got 99")
    dialog.get_by_label("Step, or several").fill("1，3 5")
    page.keyboard.press("Enter")
    strip = Options(bare=True, caption="Three <moments>", steps=(1, 3, 5))
    dark = parse_view("shuffle?n=4&theme=dark")
    assert downloaded("shuffle-1-3-5.png") == export(dark, "png", options=strip)
    page.keyboard.press("Escape")
    page.get_by_text("Chart: how far").click()
    page.get_by_role("button", name="Export…").click()
    assert downloaded("shuffle-positions.png") == export(
        parse_view("shuffle?n=4"), "png", options=Options("positions")
    )
    dialog.get_by_label("CSV").check()
    assert downloaded("shuffle-positions.csv").decode("utf-8-sig").startswith('"input","output"')


def test_present_mode_fills_the_screen_and_obeys_a_clicker(visit):
    page = visit("batch_join")
    expect(player_of(page)).to_be_visible()
    page.keyboard.press("PageDown")  # With no click first.
    expect(player_of(page)).to_have_attribute("data-step", "1")
    page.locator("[data-do=present]").click()
    page.wait_for_function("document.fullscreenElement")
    for key in ("PageDown", "PageDown", "PageUp"):
        page.keyboard.press(key)
    expect(player_of(page)).to_have_attribute("data-step", "2")
    assert page.locator(".narration").evaluate("n => parseFloat(getComputedStyle(n).fontSize)") > 24
    page.keyboard.press("?")
    expect(page.locator(".help")).to_contain_text("PageDown")
    page.locator(".help .close").click()
    page.keyboard.press("f")
    expect(player_of(page)).not_to_have_class(re.compile("presenting"))


def test_a_pinned_run_is_compared_with_the_next_and_lives_in_the_link(visit):
    page = visit("shuffle?n=10")
    page.locator("[data-do=pin]").click()
    expect(page.locator(".comparison")).to_contain_text("deliver the same data")
    page.get_by_text("More settings").click()
    page.locator("[data-setting=drop_remainder] input").check()
    expect(page.locator(".comparison .differs")).to_have_count(1)
    page.reload()
    expect(page.locator(".what-if")).to_contain_text("drop_remainder: False → True")
    page.locator("[data-do=pin]").click()
    expect(page.locator(".comparison")).to_be_hidden()


def test_a_comparison_shows_the_error_that_the_player_shows(visit):
    page = visit("batch?input=stream&num_threads=3&enqueue_many=true")
    expect(page.locator(".diagnosis")).to_contain_text("ValueError")
    expect(page.locator(".rows [aria-current=true]")).to_have_text("TrueValueError")


def test_steering_says_go_back_only_once_a_wrong_example_has_come_out(visit):
    asked = questions(parse_link("shuffle"))
    number = [question.kind for question in asked].index("steer")
    page = visit("shuffle")
    page.get_by_text("Predict, then watch").click()
    panel, chooser = page.locator("[data-panel=quiz]"), page.locator(".chooser")
    expect(panel).to_contain_text("2 5 3 4 came out first")
    for reached in range(2, number + 2):
        panel.get_by_role("button", name="Next question").click()
        expect(panel).to_contain_text(f"Question {reached} of")
    panel.get_by_role("button", name="Be the scheduler").click()
    chooser.get_by_role("button", name=asked[number].given[0], exact=True).click()
    expect(panel).to_contain_text("So far, no example has come out in the wrong place")
    expect(chooser).not_to_contain_text("Go back")
    wrong = re.compile(rf"^(?!{asked[number].given[1]}$)")
    chooser.get_by_role("button", name=wrong).first.click()
    for part in panel, chooser:
        expect(part).to_contain_text("Go back")
    player_of(page).press("Home")
    expect(chooser).not_to_contain_text("Go back")


# A server on which the badge's own search was cut short, as on a busy machine.
CUT_SHORT = """
from pipeline_core.cli import main
from pipeline_core.lessons.searching import count_briefly
from pipeline_core.panels.results import SHARED
SHARED.get(count_briefly, ["batch_join?enqueue_many=true"], lambda: (3, False))
main()
"""


def test_the_badge_takes_up_what_the_panel_has_proved(visit):
    with app.serving((sys.executable, "-c", CUT_SHORT, "--no-browser", "--port")) as busy:
        page = visit("batch_join?enqueue_many=true", base=busy.url)
        badge = page.locator("header .badge")
        expect(badge).to_have_text("one of at least 3 possible outputs")
        badge.click()
        expect(badge).to_have_text("one of 5 possible outputs")
        page.locator(".another").click()
        expect(player_of(page)).to_have_attribute("data-link", re.compile("schedule_seed"))
        expect(badge).to_have_text("one of 5 possible outputs")


def test_an_embedded_lesson_has_no_navigation_guide_or_prose(visit):
    page = visit("shuffle?embed=true")
    page.locator(".rows [data-value='1']").click()
    expect(player_of(page)).to_have_attribute("data-link", "shuffle?buffer_size=1")
    expect(
        page.locator(".st-key-nav, .prose, .panel, :is(.problems, .guide):visible")
    ).to_have_count(0)


@pytest.mark.parametrize(("motion", "animated"), [("reduce", False), ("no-preference", True)])
def test_reduced_motion_jumps(visit, motion, animated):
    moving = "root => (root.player.jump(1), root.getAnimations({subtree: true}).length > 0)"
    assert player_of(visit("shuffle", reduced_motion=motion)).evaluate(moving) == animated


def test_the_tab_key_reaches_the_examples_and_every_button(visit):
    page = visit("shuffle?embed=true")
    settle(page)
    player_of(page).focus()
    reached = []
    for _ in range(34):
        page.keyboard.press("Tab")
        reached.append(player_of(page).evaluate("r => r.getRootNode().activeElement?.ariaLabel"))
    buttons = page.locator(".transport button:visible").evaluate_all(
        "all => all.map(b => b.ariaLabel)"
    )
    assert {"1", *buttons} <= set(reached)


def serious_faults(page):
    found = Axe().run(page, context=".stBidiComponent").response["violations"]
    return [
        (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize(
    ("link", "scheme"), [("tfrecord?shuffle=true", "light"), ("mixing", "dark")]
)
def test_axe_finds_nothing_serious_in_the_panels(visit, link, scheme):
    page = visit(link, color_scheme=scheme)
    expect(page.locator("[data-panel=files]")).to_be_visible()
    for summary in page.locator(".panel > summary").all():
        summary.click()
    expect(page.locator(".plot svg").nth(2)).to_be_visible()
    expect(page.locator(".picker")).to_be_visible()
    assert serious_faults(page) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_our_markup(visit, scheme):
    pinned = "batch_join?step=14&pin=batch_join%3Finputs%3D2"
    for link in pinned, "batch?input=ragged&lang=zh", "batch?part=4":
        page = visit(link, color_scheme=scheme)
        expect(player_of(page)).to_be_visible()
        expect(page.locator(".document figure")).to_have_count(4)
        for dialog in (False, True):
            if dialog:
                player_of(page).press("?")
            assert serious_faults(page) == []
