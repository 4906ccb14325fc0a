"""A learner follows each guide to its end, with the mouse and the keyboard alone."""

import re

import pytest
from playwright.sync_api import expect

from pipeline_core.lessons.guides import COURSE, guide_of
from pipeline_core.text import Text
from tests.support.browser import faults_of_screen, settle
from tests.support.editor import expect_text
from tests.support.guides import GUIDED, RIGHT_OPTIONS, TASKS


def change(page, name, value):
    control = page.locator(f"[data-setting={name}]")
    field = control.locator("input")
    if name == "schedule_seed":
        page.locator(".another").click()
    elif isinstance(value, bool):
        field.set_checked(value)
    elif isinstance(value, tuple):
        control.locator(".swap").click()
    elif isinstance(value, str):
        control.locator(f"button[value={value}]").click()
    else:
        field.fill(str(value))
        field.press("Enter")
    settle(page)


def steer(page, key):
    """Picks the newest example, or lets thread 2 run whenever it can and the program otherwise."""
    options, wins = page.locator(".chooser button:enabled"), 0
    while options.count() and not page.locator(".task.done").count():
        names = options.all_inner_texts()
        if key == "shuffle.late":
            index = names.index(max(names))
        else:
            wanted = "2" if wins < 5 else "program|程序"
            index = next((i for i, name in enumerate(names) if re.search(wanted, name)), 0)
            wins += 1
        options.nth(index).click()
        settle(page)


def predict(page, part, key):
    right = part.prediction.options.index(RIGHT_OPTIONS[key])
    page.locator(".options button").nth(right - 1).click()
    expect(page.locator(".verdict-of-answer")).to_be_visible()
    expect(page.locator(".task.done")).to_have_count(0)
    assert faults_of_screen(page) == [], key
    page.locator(".options button").nth(right).click()
    settle(page)


def do(page, part, key):
    if part.prediction:
        predict(page, part, key)
    elif part.manual:
        steer(page, key)
    for name, value in TASKS.get(key, [{}])[0].items():
        change(page, name, value)
    if not page.locator(".task.done").count():
        page.locator(".watch").click()
    expect(page.locator(".task.done")).to_be_visible()


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("route", GUIDED)
def test_a_guide_can_be_followed_to_its_end(visit, route, lang):
    page, parts = visit(f"{route}?lang={lang}", reduced_motion="reduce"), guide_of(route)
    settle(page)
    page.locator(".speed").evaluate("menu => menu.add(new Option('', 100, true, true))")
    for number, part in enumerate(parts, 1):
        key = f"{route}.{part.name}"
        expect(page.locator(".outline [aria-current] i")).to_have_text(str(number))
        assert faults_of_screen(page) == [], key
        if part.goal or part.prediction:
            expect(page.locator(".task.done")).to_have_count(0)
            do(page, part, key)
            assert faults_of_screen(page) == [], key
        expect(page.locator(".outline li.done")).to_have_count(number)
        if number < len(parts):
            page.locator(".next-part").click()
            settle(page)
    page.locator(".following-lesson").click()
    following = COURSE[COURSE.index(route) + 1]
    expect(page).to_have_title(re.compile(f"^{Text(lang)(f'nav.{following}')} "))


def test_a_part_offers_to_set_the_stage_but_a_link_never_does(visit):
    page = visit("shuffle?n=5&part=6&step=3")
    player = page.locator(".player")
    expect(player).to_have_attribute("data-step", "3")
    expect(player).to_have_attribute("data-link", "shuffle?n=5")
    page.locator(".set-stage").click()
    expect(player).to_have_attribute("data-link", "shuffle?n=10")
    expect(page.locator(".task")).to_contain_text("drop_remainder")


def test_a_part_brings_up_the_four_ways_a_panel_or_a_sample(visit):
    page = visit("batch?part=2")
    page.locator(".offers button").click()
    expect(page.locator(".four-ways figure:visible")).to_have_count(4)
    page = visit("batch_join?input=files&part=5")
    page.locator(".offers button").click()
    expect(page.get_by_label("Paste what")).to_be_visible()
    page = visit("tfrecord?part=3")
    page.locator(".offers button").click()
    expect_text(page, re.compile(r"\.map\("))


def test_a_term_explains_itself_on_hover_and_on_focus(visit):
    page = visit("batch")
    page.locator(".part dfn", has_text="thread").first.hover()
    expect(page.get_by_role("tooltip")).to_have_text(Text("en")("term.thread.means"))
    page.locator(".part dfn", has_text="queue").first.focus()
    expect(page.get_by_role("tooltip")).to_have_text(Text("en")("term.queue.means"))
