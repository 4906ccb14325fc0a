"""An impatient visitor loses neither text nor files."""

import re

import pytest
from playwright.sync_api import expect

from pipeline_core.lessons import playground
from pipeline_core.lessons.links import parse_link
from tests.support.editor import editor, expect_text, notes, paste, run, text_of
from tests.support.notebooks import BATCHES
from tests.support.records import example, file

# It reaches the limit on output, after a second or two.
SLOW = "ds = tf.data.Dataset.range({}).shuffle(6).repeat()\nfor x in ds: print(int(x), ' ' * 40)"
MINE = "print('mine')"


def opened(visit, link="playground"):
    page = visit(link)
    page.wait_for_selector(".player[data-steps]")
    return page


def go(page, title):
    page.get_by_role("link", name=title, exact=True).click()
    expect(page).to_have_title(re.compile(title))
    # The title changes before the page has arrived.
    page.wait_for_selector("[data-test-script-state=notRunning], [data-site]")


@pytest.mark.parametrize(
    "control",
    [
        "text=Another run",
        "text=Could this",
        "[data-do=pin]",
        "text=中文",
    ],
)
def test_a_click_during_a_run_keeps_its_program(visit, control):
    page, code = opened(visit), SLOW.format(len(control) + ord(control[-1]))
    button = page.locator(control).first.element_handle()
    run(page, code)
    page.wait_for_url(re.compile("code="))
    button.dispatch_event("click")
    expect(notes(page, "error")).to_contain_text(re.compile("limit|上限"))
    expect_text(page, code)
    assert parse_link(page.url).program == code


def test_a_setting_that_is_changed_during_a_run_applies_to_the_new_program(visit):
    page, code = opened(visit), "print('size', BATCH_SIZE)\n" + SLOW.format(9)
    run(page, code)
    page.get_by_label("BATCH_SIZE").press("ArrowUp")
    expect(page.locator(".printout")).to_contain_text("size 5")
    assert text_of(page) == parse_link(page.url).program == code


def test_text_that_was_not_run_survives_a_reload_a_link_and_a_preset(visit):
    page = opened(visit)
    paste(page, MINE)
    page.reload()
    expect_text(page, MINE)
    go(page, "shuffle")
    page.go_back()
    expect_text(page, MINE)
    for preset, bring_back in {
        "prefetch": page.go_back,
        "A leak": lambda: page.keyboard.press("Control+z"),
        "A hang": page.get_by_role("button", name="Bring back my text").click,
    }.items():
        page.get_by_text(preset, exact=True).click()
        expect_text(page, re.compile("import tensorflow"))
        bring_back()
        expect_text(page, MINE)


def test_the_navigation_bar_leads_back_to_the_program_and_its_edits(visit):
    page = opened(visit)
    run(page, MINE)
    expect(page.locator(".printout")).to_contain_text("mine")
    paste(page, MINE + " # more")
    go(page, "shuffle")
    go(page, "Your code")
    expect(page.locator(".printout")).to_contain_text("mine")
    expect_text(page, MINE + " # more")


def test_answers_never_erase_later_typing(visit):
    page = opened(visit)
    run(page, SLOW.format(7))
    page.wait_for_url(re.compile("code="))
    run(page, MINE)
    editor(page).press_sequentially(" # more")
    expect(page.locator(".printout")).to_contain_text("mine")
    expect_text(page, MINE + " # more")


def test_a_program_too_long_for_a_link_survives_a_reload_and_says_so(visit):
    numbers = [f"{n**7 * 7919 % 36**9:x}" for n in range(7500)]
    code = f"# {' '.join(numbers)}\n{MINE}"
    assert len(str(playground.LESSON.link(code=code))) > 2**16
    page = opened(visit)
    run(page, code)
    expect(page.get_by_text("too long to share as a link")).to_be_visible()
    page.reload()
    expect(page.locator(".printout")).to_contain_text("mine")
    assert text_of(page) == code
    expect(visit("playground?code=kept-" + "0" * 32).get_by_text("no longer has")).to_be_visible()


def test_uploads_follow_a_preset_the_navigation_bar_and_the_editor(visit):
    page = visit("tfrecord")
    page.get_by_text("Use your own TFRecord files").click()
    data = file([example(id=[n]) for n in (701, 702)])
    page.locator(".picker input").set_input_files({"name": "own", "mimeType": "", "buffer": data})
    expect(page.locator(".lines")).to_contain_text("own")
    page.get_by_text("More settings").click()
    page.locator(".presets button").nth(1).click()
    expect(page.locator(".player")).to_have_attribute("data-link", re.compile("fetches=6.*upload"))
    page.locator(".edit").click()
    expect_text(page, re.compile("own"))
    expect(page.locator(".printout")).to_contain_text(re.compile(r"dataset: 702\s+queue: 702"))
    go(page, "shuffle")
    go(page, "Your code")
    run(page, "print(len(list(tf.data.TFRecordDataset('own'))), 'records')")
    expect(page.locator(".printout")).to_contain_text("2 records")


@pytest.mark.parametrize("button", ["button.open", ".picker"])
def test_a_notebook_opens_as_the_program(visit, button):
    page = opened(visit)
    page.get_by_text("Use your own TFRecord files").click()
    with page.expect_file_chooser() as asked:
        page.locator(button).click()
    asked.value.set_files({"name": "a.ipynb", "mimeType": "", "buffer": BATCHES.encode()})
    expect(page.locator(".printout")).to_contain_text("2\n[0 1]\n[2]")
    expect_text(page, re.compile(r"^In \[1\]:"))


def test_samples_fit_every_pattern_and_are_not_mentioned_once_unused(visit):
    page = opened(visit, "playground?sample=.")
    expect(page.get_by_text("sample must be")).to_be_visible()
    run(page, "import glob\nprint([len(glob.glob(p)) > 0 for p in ('data/*', 'data/*/*')])")
    page.get_by_role("button", name="Use the sample").click()
    expect(page.locator(".printout")).to_contain_text("[True, True]")
    expect(page.get_by_text("records stand in for")).to_be_visible()
    run(page, MINE)
    expect(page.locator(".verdict")).to_have_text("TensorFlow prints exactly this")
    expect(page.get_by_text("records stand in for")).to_be_hidden()


def test_a_program_in_which_nothing_moves_gets_a_sentence_and_no_alarm(visit):
    page = opened(visit, "playground?code=tf.train.shuffle_batch([image], 4, 20, 8)")
    expect(page.get_by_text("nothing to draw")).to_be_visible()
    expect(page.locator(".player").get_by_role("alert")).to_have_count(0)


def test_the_export_dialog_opens_at_the_players_step_each_time(visit):
    page = opened(visit, "shuffle?step=5")
    for _ in range(2):
        page.locator("[data-do=export]").click()
        field = page.get_by_role("dialog").get_by_label("Step, or")
        expect(field).to_have_value("5")
        field.fill("2")
        field.press("Enter")
        expect(page.get_by_text("shuffle-2.png")).to_be_visible()
        page.get_by_role("dialog").get_by_role("button", name="Close").click()
    page.locator("[data-do=play]").click()
    page.locator("[data-do=export]").click()
    expect(page.locator(".playing")).to_have_count(0)
    expect(field).to_have_value(page.locator(".player").get_attribute("data-step"))


def test_a_request_that_left_before_the_new_url_arrived_does_not_undo_the_run(visit):
    page = opened(visit)
    paste(page, SLOW.format(5))
    panel = page.get_by_text("Could this have happened?").element_handle()
    both = "(run, panel) => { run.click(); setTimeout(() => panel.click()); }"
    page.get_by_role("button", name="Run", exact=True).evaluate(both, panel)
    expect(page.get_by_label("Paste what")).to_be_visible()
    expect(notes(page, "error")).to_contain_text("limit")
    assert parse_link(page.url).program == SLOW.format(5)
