import re
import shlex
from html import unescape

import pytest
from click.testing import CliRunner

from pipeline_core import panels
from pipeline_core.cli import main
from pipeline_core.export.formats import export
from pipeline_core.export.options import Options
from pipeline_core.lessons import playground
from pipeline_core.lessons.links import parse_view
from pipeline_core.panels.job import Job, Stopped, Visitor
from tests.support.records import example, file


def ask(name, address, fields=(), visitor=None, files=(), report=lambda label, share: None):
    """All updates as one, and all parts as one text."""
    request = {"name": name, "address": address, "fields": list(fields)}
    merged, parts = {}, {}
    for update in panels.updates(Job(request, visitor or Visitor(), report, files)):
        merged, parts = merged | update, parts | update.get("parts", {})
    return merged, "".join(part for part in parts.values() if isinstance(part, str))


def hidden(html):
    return [(n, unescape(v)) for n, v in re.findall(r'"hidden" name="(\w+)" value="(.*?)"', html)]


def test_a_question_stays_while_its_answer_is_watched_and_the_next_brings_its_run_back():
    _, asked = ask("quiz", "shuffle")
    answer = re.search(r"answer_\d+", asked)[0], "[1 6 7 8]"
    _, marked = ask("quiz", "shuffle", [*hidden(asked), answer])
    assert "Right." in marked
    watched = dict(hidden(marked))["watched"]
    assert watched != "shuffle"
    assert ask("quiz", watched, [*hidden(marked), answer])[1] == marked
    update, following = ask("quiz", watched, [*hidden(marked), answer, ("number", "1")])
    assert (update["watch"], "Question 2" in following, "Right." in following) == (
        "shuffle",
        True,
        False,
    )


def test_an_answer_of_the_wrong_length_is_not_marked():
    field = re.search(r"answer_\d+", ask("quiz", "shuffle")[1])[0]
    assert "asks for 4" in ask("quiz", "shuffle", [(field, "1 2")])[0]["error"]


def test_what_a_program_prints_stays_text():
    address = str(playground.LESSON.link(code="print('<img src=x> \"q\"')"))
    for _, html in ask("outcomes", address), ask("explain", address, [("pasted", "<b>")]):
        assert "&lt;" in html
        assert not re.search("<img|<b>", html)


def test_files_are_held_replaced_and_removed_by_any_name():
    visitor, records = Visitor(), file([example(label=[1])])
    update, html = ask("files", "tfrecord", visitor=visitor, files=[("all", records), ("<b>", b"")])
    assert (update["change"], "<b>" in html) == ({"upload": "true"}, False)
    _, html = ask("files", "tfrecord?upload=true", visitor=visitor, files=[("<b>", records)])
    assert "has replaced" in html and "same contents" in html
    ask("files", "tfrecord?upload=true", [("remove", ":all")], visitor)
    assert list(visitor.uploads.contents) == ["<b>"]
    update, _ = ask("files", "tfrecord?upload=true", [("remove", "all")], visitor)
    assert (update["change"], visitor.uploads) == ({"upload": None}, None)


def test_too_many_files_lose_none_of_the_earlier_ones():
    visitor = Visitor()
    ask("files", "tfrecord", visitor=visitor, files=[("first", b"")])
    update, _ = ask("files", "tfrecord", visitor=visitor, files=[(str(n), b"") for n in range(100)])
    assert ("not added" in update["error"], list(visitor.uploads.contents)) == (True, ["first"])


def test_one_visitors_files_never_answer_for_anothers():
    scores = []
    for labels in [0] * 20 + [1] * 20, [0, 1] * 20:
        visitor, records = Visitor(), file([example(label=[label]) for label in labels])
        ask("files", "mixing", visitor=visitor, files=[("train", records)])
        html = ask("mixing", "mixing?upload=true&buffer_size=1&batch_size=4", visitor=visitor)[1]
        scores.append(re.search(r"score is (\d+)%", html)[1])
    assert scores == ["49", "100"]


def test_settings_that_contradict_each_other_are_explained_in_the_visitors_language():
    assert "不能小于" in ask("mixing", "mixing?n=5&lang=zh")[0]["error"]


def test_a_job_that_nobody_waits_for_stops():
    def report(label, share):
        if share:
            raise Stopped

    with pytest.raises(Stopped):
        ask("outcomes", "batch_join?batches=3&capacity=2", report=report)


def test_the_command_that_the_live_site_offers_writes_the_figure(tmp_path, monkeypatch):
    caption = "--it's $HOME; `x`"
    fields = {"kind": "svg", "steps": "1 3", "caption": caption, "bare": "on", "theme": "dark"}
    html = ask("export", "shuffle?n=4", fields.items())[1]
    _, *words = shlex.split(unescape(re.search("<pre>(.*)</pre>", html)[1]))
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, words).exit_code == 0
    options = Options(bare=True, caption=caption, steps=(1, 3))
    wanted = export(parse_view("shuffle?n=4&theme=dark"), "svg", options=options)
    assert (tmp_path / "shuffle-1-3.svg").read_bytes() == wanted
