"""The live site, under a sub-path of a plain file server."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from checks import app
from pipeline_core.documents import PAGES
from pipeline_core.lessons import playground
from pipeline_core.lessons.links import parse_link
from pipeline_core.text import Text
from tests.browser import test_classroom, test_nothing_lost, test_own_work
from tests.support.browser import settle
from tests.support.editor import expect_text, notes, run

NO_WEBASSEMBLY = "delete globalThis.WebAssembly"
# Each of its steps is slow, so it is far from its limit when it is stopped.
ENDLESS = "import numpy as np\nwhile True:\n    text = str(np.random.rand(3))"
# It reads the bar before any worker can have answered.
READ_ON_CLICK = "bar => { bar.onclick = () => (bar.dataset.afterClick = bar.innerText.trim()); }"


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    root = tmp_path_factory.mktemp("host")
    subprocess.run([*app.BATCHSCOPE, "site", "--live", "-o", root / "a b" / "site"], check=True)
    with app.serving_files(root) as url:
        yield f"{url}/a%20b/site"


@pytest.fixture
def visit(open_page, site):
    """It takes the app's links."""

    def visit(link, **options):
        return open_page(re.sub(r"^\w+(?![\w.])", r"\g<0>.html", link), base=site, **options)

    return visit


# The same visitor does the same things as in the app.
test_a_question_is_marked = test_own_work.test_a_question_is_marked_and_its_step_can_be_watched
test_searches = test_own_work.test_the_badge_the_list_of_outputs_and_an_explanation
test_steering = test_classroom.test_steering_says_go_back_only_once_a_wrong_example_has_come_out
test_pinning = test_classroom.test_a_pinned_run_is_compared_with_the_next_and_lives_in_the_link
test_own_labels = test_own_work.test_mixing_uses_the_real_label_order_and_shows_every_class
test_files = test_nothing_lost.test_uploads_follow_a_preset_the_navigation_bar_and_the_editor
test_drafts = test_nothing_lost.test_the_navigation_bar_leads_back_to_the_program_and_its_edits


def player(page):
    return page.locator(".player[data-step]")


def test_every_page_has_its_own_title_and_a_picture_before_python_has_come(visit):
    page = visit("", before=lambda page: page.route("**/python/*", lambda route: None))
    titles = set()
    for route in PAGES:
        page.locator(f"nav [data-link={route}]").click()
        expect(page).to_have_title(f"{Text('en')(f'nav.{route}')} · Batchscope")
        expect(page.locator("[data-stage] g, .plot svg, .result pre").first).to_be_attached()
        titles.add(page.title())
    assert len(titles) == len(PAGES)


def test_changes_made_while_python_loads_add_up_and_back_undoes_them(visit):
    held = []
    page = visit(
        "shuffle", before=lambda page: page.route("**/python/lib*", lambda r: held.append(r))
    )
    for _ in range(2):
        page.get_by_label("Raise buffer_size").click()
    expect(page.locator(".waiting")).to_contain_text("Your change is kept")
    assert 0 < page.locator(".waiting progress").evaluate("bar => bar.value") < 1
    held[0].continue_()
    expect(player(page)).to_have_attribute("data-link", "shuffle?buffer_size=6")
    expect(page.locator(".waiting")).to_be_hidden()
    page.go_back()
    expect(player(page)).to_have_attribute("data-link", "shuffle?buffer_size=5")
    page.get_by_text("中文").click()
    expect(page.locator("nav")).to_contain_text("操作顺序")
    expect(page).to_have_url(re.compile(r"shuffle\.html\?buffer_size=5&part=1&lang=zh$"))
    player(page).press("q")
    expect(page.locator(".share img")).to_be_visible()


def test_a_link_of_the_app_shows_the_same_moment_and_names_what_is_wrong(visit, open_page, server):
    link = "batch_join?inputs=3&schedule_seed=7&capacity=0&theme=dark&lang=zh&step=6"
    pages = visit(link), open_page(link, base=server)
    for page in pages:
        expect(player(page)).to_have_attribute("data-step", "6")
    for part in ".viewer > .scroll", ".narration", ".problems", ".what-if", ".prose":
        assert len({page.locator(part).text_content() for page in pages}) == 1


def test_a_program_is_sent_to_no_server_and_its_link_opens_in_the_app(visit, open_page, server):
    sent = []
    page = visit("playground", before=lambda p: p.on("request", lambda r: sent.append(r)))
    expect(page.get_by_text("never leaves this browser")).to_be_visible()
    run(page, "import numpy as np\nprint(repr(np.arange(2) + 2**40), 'secret')")
    expect(page.locator(".printout")).to_contain_text(
        "array([1099511627776, 1099511627777]) secret"
    )
    page.reload()
    expect(page.locator(".printout")).to_contain_text("secret")
    assert "secret" in parse_link(page.url).program
    assert not any("code=" in r.url.partition("#")[0] + str(r.headers) or r.post_data for r in sent)
    moved = open_page(f"playground{page.url.partition('.html')[2]}", base=server)
    expect(moved.locator(".printout")).to_contain_text("secret")


def test_an_endless_program_can_be_stopped_and_stays_in_the_editor(visit):
    page = visit("playground")
    settle(page)
    run(page, ENDLESS)
    expect_text(page, ENDLESS)
    # The address gets the program once Python has started, just before it runs.
    expect(page).to_have_url(re.compile("code="))
    waiting = page.locator(".waiting")
    waiting.evaluate(READ_ON_CLICK)
    waiting.get_by_role("button", name="Stop").click()
    expect(waiting).to_have_attribute("data-after-click", "Stopping…")
    expect(notes(page, "error")).to_contain_text("You stopped this run")
    expect_text(page, ENDLESS)
    run(page, "def deep(n): return deep(n + 1)\ndeep(0)")
    expect(notes(page, "error")).to_contain_text("limit")
    run(page, "x = []\nfor _ in range(50_000): x = [x]\nprint(x)")
    expect(notes(page, "error")).to_contain_text("more deeply than a browser allows")
    run(page, "print('again')")
    expect(page.locator(".printout")).to_contain_text("again")


def test_a_long_search_leaves_the_page_alive_and_can_be_stopped(visit):
    page = visit("batch_join?input=files&inputs=4&batches=5&shuffle=true")
    settle(page)
    page.get_by_text("What else could happen?").click()
    panel = page.locator("[data-panel=outcomes]")
    expect(panel).to_contain_text("Running many schedule seeds")
    page.locator(".another").click()
    expect(player(page)).to_have_attribute("data-link", re.compile("schedule_seed"))
    panel.get_by_role("button", name="Stop").click()
    expect(panel.get_by_role("button", name="Start again")).to_be_visible()


def test_without_webassembly_presets_and_guides_play_and_the_rest_says_why(visit):
    page = visit("shuffle?n=7", before=lambda page: page.add_init_script(NO_WEBASSEMBLY))
    said = re.compile("needs WebAssembly.*not the one of this link", re.S)
    expect(page.locator(".problems")).to_contain_text(said)
    assert page.url.endswith("n=7")
    page.get_by_text("More settings").click()
    page.locator(".presets button").nth(1).click()
    expect(player(page)).to_have_attribute("data-link", "shuffle?buffer_size=1")
    expect(page.locator(".problems")).to_be_hidden()
    player(page).press("End")
    expect(page.locator(".printout")).to_contain_text("[13 14 15 16]")
    page.get_by_label("Raise buffer_size").click()
    expect(page.locator(".problems")).to_contain_text("needs WebAssembly")
    expect(page.get_by_label("buffer_size", exact=True)).to_have_value("1")
    page.get_by_text("Predict, then watch").click()
    expect(page.locator("[data-panel=quiz]")).to_contain_text("needs WebAssembly")
    page.get_by_role("link", name="Tour").click()
    for part in "2", "3":
        page.locator(".next-part").click()
        expect(player(page)).to_have_attribute("data-link", f"tour?part={part}")
    page.get_by_role("link", name="Real sizes").click()
    page.get_by_role("button", name="ImageNet").click()
    expect(page.locator("[data-part=score]")).to_contain_text("1.1 GB")


def test_a_failed_download_is_named_and_the_next_change_tries_again(visit):
    page = visit("shuffle", before=lambda page: page.route("**/python/*", lambda r: r.abort()))
    page.get_by_label("Raise buffer_size").click()
    expect(page.locator(".problems")).to_contain_text("could not be downloaded")
    page.unroute("**/python/*")
    page.get_by_label("Raise buffer_size").click()
    expect(player(page)).to_have_attribute("data-link", "shuffle?buffer_size=5")


def test_export_says_that_it_is_left_out_and_gives_the_command(visit):
    page = visit(str(playground.LESSON.link(code="print(1)")))
    expect(page.locator(".printout")).to_have_text(re.compile(r"^\s*1"))
    page.locator("[data-do=export]").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("cannot draw.*batchscope export"))
