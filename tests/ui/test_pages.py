import json
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from pipeline_core import workers
from pipeline_core.lessons import samples
from pipeline_core.lessons.links import LESSONS
from pipeline_core.paths import ROOT
from pipeline_core.text import LANGUAGES, Text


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
    sent = "".join(
        str(json.loads(c.proto.json)) for c in visit(f"{route}?lang={lang}").get("bidi_component")
    )
    assert f"<h1>{Text(lang)(f'{route}.title')}</h1>" in sent


def test_a_lesson_whose_worker_fails_says_so_and_keeps_its_files_in_reach(monkeypatch):
    def killed(*args, **options):
        raise workers.WorkerError("killed")

    monkeypatch.setattr(workers.LESSONS, "call", killed)
    data = shown(visit("tfrecord?n=7&fetches=5"))
    assert data["error"]["title"] == Text("en")("problem.killed")
    assert [panel["name"] for panel in data["panels"]] == ["files"]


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
