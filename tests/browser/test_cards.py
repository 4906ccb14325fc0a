"""The pages without a player, and the Altair charts."""

import re

import pytest
from playwright.sync_api import expect

from pipeline_core.lessons.articles import ARTICLES, SOURCES
from pipeline_core.text import Text

PHONE, WIDE = {"width": 390, "height": 844}, {"width": 1920, "height": 1080}
DRAWING = ".plot svg"


def scrolls_sideways(page):
    return page.get_by_test_id("stMain").evaluate("main => main.scrollWidth > main.clientWidth")


@pytest.mark.parametrize(("lang", "scheme"), [("en", "light"), ("zh", "dark")])
def test_mixing_fits_a_laptop_grows_and_fits_a_phone(visit, lang, scheme):
    page = visit(f"mixing?lang={lang}", color_scheme=scheme)
    expect(page.locator(DRAWING)).to_have_count(4)
    onward = page.get_by_role("link", name=Text(lang)("mixing.next"))
    for part in page.locator(".screen"), onward:
        expect(part).to_be_in_viewport(ratio=1)
    chart = page.locator(DRAWING).first
    taller = 1.5 * chart.bounding_box()["height"]
    page.set_viewport_size(WIDE)
    plot = page.locator(".plot").first.element_handle()
    is_taller = "([plot, least]) => plot.querySelector('svg').clientHeight > least"
    page.wait_for_function(is_taller, arg=[plot, taller])
    expect(page.locator(".screen")).to_be_in_viewport(ratio=1)
    page.set_viewport_size(PHONE)
    expect(chart).to_have_css("width", re.compile(r"^3\d\d"))
    assert not scrolls_sideways(page)
    onward.click()
    expect(page).to_have_url(re.compile(r"/batch(\?|$)"))


def test_rows_and_steppers_set_the_buffer_and_keep_the_language(visit):
    page, text = visit("mixing?lang=zh"), Text("zh")
    field, current = page.locator("[data-setting=buffer_size] input"), page.locator(".current b")
    page.get_by_role("button", name="设为 3,000").click()
    expect(field).to_have_value("3,000")
    page.get_by_role("button", name=text("player.greater", name="buffer_size")).click()
    expect(current).to_have_text("5,000")
    field.fill("12,345")
    field.press("Enter")
    expect(current).to_have_text("12,345")
    expect(page).to_have_url(re.compile("buffer_size=12345.*lang=zh"))
    field.fill("lots")
    field.press("Enter")
    expect(page.get_by_role("tooltip")).to_contain_text("1000000000")
    field.press("Escape")
    expect(field).to_have_value("12,345")
    page.go_back()
    expect(current).to_have_text("5,000")


def test_examples_name_each_article_and_its_sources(visit):
    page = visit("examples", viewport=PHONE)
    for article in ARTICLES:
        card = page.locator(f"#article-{article}")
        for lang in "zh", "en":
            expect(card).to_contain_text(Text(lang)(f"examples.titles.a{article}"))
        for url in SOURCES.get(article, ()):
            expect(card.locator(f"a[href='{url}']")).to_be_visible()
    assert not scrolls_sideways(page)


@pytest.mark.parametrize(
    ("route", "panel", "names"),
    [
        ("shuffle", "positions", ["charts.positions.input", "charts.positions.output"]),
        ("batch", "activity", [f"charts.activity.{n}" for n in ("thread", "steps", "state")]),
        ("mixing", None, ["mixing.stored_position", "mixing.output_position", "mixing.examples"]),
    ],
)
def test_a_chart_fits_a_phone_and_names_its_values_in_words(visit, route, panel, names):
    page, text = visit(f"{route}?lang=zh", viewport=PHONE), Text("zh")
    if panel:
        page.get_by_text(text(f"charts.{panel}.title")).click()
    chart = page.locator(".plot").first
    chart.locator(".role-mark:is(.mark-rect, .mark-symbol) path").last.click()
    expect(page.locator("#vg-tooltip-element .key")).to_have_text(list(map(text, names)))
    assert chart.evaluate("chart => chart.scrollWidth <= chart.clientWidth")
    assert not scrolls_sideways(page)
