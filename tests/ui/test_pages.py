import json
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from pipeline_core import workers
from pipeline_core.lessons import samples
from pipeline_core.lessons.links import LESSONS, parse_link
from pipeline_core.paths import ROOT
from pipeline_core.text import LANGUAGES, Text
from pipeline_core.ui import charts
from tests.support.links import PRESETS, STAGED, extremes


def visit(link):
    route, _, query = link.partition("?")
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    app.switch_page(f"pages/{route}.py")
    app.query_params.update(parse_qsl(query))
    app.run()
    assert not app.exception
    return app


def shown(app):
    sent = [json.loads(each.proto.json or "{}") for each in app.get("bidi_component")]
    [data] = [each for each in sent if "screen" in each]
    return json.loads(data["screen"])


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("route", ["start", "mixing", "examples"])
def test_a_page_with_a_title_of_its_own_opens(route, lang):
    assert visit(f"{route}?lang={lang}").title


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_playground_opens_with_a_program(lang):
    data = shown(visit(f"playground?lang={lang}"))
    assert (data["lang"], data["playground"]["program"]) == (lang, samples.BARE_LINE)


def test_a_program_whose_worker_fails_is_still_in_the_editor(monkeypatch):
    def exhausted(*args, **options):
        raise workers.WorkerError("exhausted")

    monkeypatch.setattr(workers.PROGRAMS, "call", exhausted)
    data = shown(visit("playground?code=print('no result')"))["playground"]
    assert data["program"] == "print('no result')"
    assert [note["title"] for note in data["notes"]] == [Text("en")("problem.exhausted")]


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("route", ["tour", *LESSONS])
def test_a_lesson_opens_at_its_first_part(route, lang):
    data = shown(visit(f"{route}?lang={lang}"))
    assert (data["link"], data["lang"], data["guide"]["number"]) == (route, lang, 1)


@pytest.mark.parametrize("route", STAGED)
def test_charts_can_be_built_for_presets_and_failing_runs(route):
    links = extremes(route, mixtures=20)
    failing = {link.run().cause or link.run().outcome: link for link in links}
    for link in [*failing.values(), *[p for p in PRESETS if p.lesson.route == route][-2:]]:
        built = [charts.positions(link, "zh"), charts.activity(link, "en")]
        assert all("datasets" in spec for chart in built for spec in chart.specs)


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
