import json
from urllib.parse import parse_qsl
from xml.etree import ElementTree

import pytest
from streamlit.testing.v1 import AppTest

from pipeline_core.lessons.links import LESSONS, parse_link
from pipeline_core.paths import ROOT
from pipeline_core.player.rendered_run import compared_settings
from pipeline_core.text import LANGUAGES
from pipeline_core.ui import charts
from tests.support.links import PRESETS, extremes
from tests.support.settings import printed_names, small_links


def visit(link):
    route, _, query = link.partition("?")
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    app.switch_page(f"pages/{route}.py")
    app.query_params.update(parse_qsl(query))
    app.run()
    assert not app.exception
    return app


def shown(app):
    return json.loads(app.get("bidi_component")[0].proto.json)["link"]


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("route", ["start", *LESSONS, "playground", "mixing", "examples"])
def test_every_page_opens(route, lang):
    assert visit(f"{route}?lang={lang}").title


@pytest.mark.parametrize("route", LESSONS)
def test_controls_accept_whatever_a_link_may_hold(route):
    for link in extremes(route, mixtures=4)[-10:]:
        assert shown(visit(str(link))) == str(link)


def test_a_bad_value_is_named_and_the_rest_of_the_link_is_kept():
    app = visit("shuffle?n=999&buffer_size=2&step=500&colour=**red**")
    message = app.text[0].value
    assert "n must be a whole number from 1 to 64" in message
    assert "step must be from 0 to 37" in message
    assert "colour" in message
    assert shown(app) == "shuffle?buffer_size=2"


def test_a_preset_replaces_all_settings():
    app = visit("shuffle?n=5")
    app.pills(key="shuffle_preset_None").set_value("buffer_of_one").run()
    assert shown(app) == "shuffle?buffer_size=1"


def test_stages_can_be_swapped_removed_and_added():
    app = visit("stage_order")
    for key in ("swap1_a", "remove_shuffle_b", "add_cache_b"):
        app.button(key=key).click().run()
    assert shown(app) == "stage_order?a=batch,shuffle&b=batch,cache"


@pytest.mark.parametrize("route", LESSONS)
def test_charts_can_be_built_for_presets_and_failing_runs(route):
    links = extremes(route, mixtures=20)
    failing = {link.run().cause or link.run().outcome: link for link in links}
    for link in [*failing.values(), *[p for p in PRESETS if p.lesson.route == route][-2:]]:
        built = [charts.positions(link, "zh"), charts.activity(link, "en")]
        assert all(compared_settings(link, "en", c).svg for c in link.lesson.comparisons)
        assert all("datasets" in spec for chart in built for spec in chart.specs)


def compared_rows(link):
    """The first value of each example that the link's comparison draws, by the name of its row."""
    picture, rows = compared_settings(link, "en", link.lesson.comparisons[0]).svg, {}
    for node in ElementTree.fromstring(f"<svg>{picture}</svg>"):
        if node.get("class") in ("name", "heading"):
            row = rows[node.text] = []
        cells = [example.find("text[@class='cell']") for example in node.iter("g")]
        row += [cell.text for cell in cells if cell is not None]
    return rows


def test_a_comparison_shows_the_batches_of_real_runs():
    rows = compared_rows(parse_link("shuffle"))
    firsts = [rows[title][:4] for title in ("buffer_size=1", "this run · buffer_size=4")]
    assert firsts == [["1", "2", "3", "4"], ["2", "5", "3", "4"]]


@pytest.mark.parametrize("route", ["batch", "batch_join", "shuffle", "queue_runners"])
def test_the_marked_row_of_a_comparison_is_what_the_player_prints(route):
    for link in small_links(route, 4):
        marked = [
            v for title, row in compared_rows(link).items() if "this run" in title for v in row
        ]
        assert marked == printed_names(link), link


@pytest.mark.parametrize(
    ("address", "amber"),
    [
        ("shuffle", True),
        ("shuffle?buffer_size=1", False),
        ("shuffle?buffer_size=16", False),
        ("stage_order", False),
        ("batch?input=stream&shuffle=true", False),
    ],
)
def test_the_amber_line_is_mentioned_where_it_is_drawn(address, amber):
    note, specs = charts.positions(parse_link(address), "en")
    assert ("amber" in note, charts.AMBER in json.dumps(specs)) == (amber, amber)


def test_a_chart_without_dots_speaks_of_none():
    note, specs = charts.positions(parse_link("shuffle?n=3&drop_remainder=true"), "en")
    assert (specs, "nothing to draw" in note) == ([], True)
