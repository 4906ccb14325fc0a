import re
from xml.etree import ElementTree

import pytest

from checks import corpus
from pipeline_core import run
from pipeline_core.diagnosis import notes as diagnosis
from pipeline_core.export.formats import export
from pipeline_core.lessons import playground, samples, snippets
from pipeline_core.lessons.links import parse_link
from pipeline_core.lessons.view import View
from pipeline_core.player.payload import payload
from pipeline_core.player.rendered_run import render
from pipeline_core.text import LANGUAGES, Text
from tests.support.links import PRESETS

LESSON = playground.LESSON


def notes(link, lang="en"):
    return list(diagnosis.problems(link.run(), Text(lang)))


def test_closed_and_short_points_to_the_thread_that_failed_first():
    link = LESSON.preset("hidden_error")
    [note] = notes(link)
    assert note.title.startswith("OutOfRangeError at line 14")
    assert "reader 1 failed first, at line 5, with NotFoundError" in note.advice
    assert link.changed(sample=link.run().missing_files).run().stdout == "[1 2]\n[3 4]\n"


FULL = "q = tf.FIFOQueue(1, tf.int32)\ntf.Session().run(q.enqueue_many([[1, 2]]))"
ENDLESS_QUEUE = """batch, sess = tf.train.batch([1], 1), tf.Session()
tf.train.start_queue_runners(sess)
while True: print(sess.run(batch), "a" * 9999)"""
NO_STOP = """batch = tf.train.batch([1], 1, capacity=1)
coord = tf.train.Coordinator()
coord.join(tf.train.start_queue_runners(tf.Session(), coord))"""


@pytest.mark.parametrize(
    ("code", "advice", "chain"),
    [
        (samples.DEADLOCK, "keeps min_after_dequeue", "min_after_dequeue=5) → filled by no other"),
        (snippets.V1 + FULL, "The queue is full", "waits for room in FIFO queue (line 3)"),
        (snippets.V1 + NO_STOP, "Call coord.request_stop()", "never called"),
        (
            parse_link("queue_runners?start_queue_runners=0").program,
            "only registers",
            "(not started)",
        ),
    ],
)
def test_a_hang_has_its_cause_and_who_waits_for_whom(code, advice, chain):
    shown = render(LESSON.link(code=code), "en")
    assert advice in shown.error.advice
    assert chain in shown.hang.gist


def test_threads_share_a_row_of_a_hang_only_if_they_wait_for_the_same():
    code = """first, second = (tf.FIFOQueue(1, tf.int32, [[]]) for _ in range(2))
batch = tf.train.batch_join([[q.dequeue()] for q in (first, second, first)], 1)
sess = tf.Session()
tf.train.start_queue_runners(sess)
sess.run(batch)"""
    gist = render(LESSON.link(code=snippets.V1 + code), "en").hang.gist
    assert "threads 1, 3 (blocked at line 4) wait for data" in gist
    assert "thread 2 (blocked at line 4) waits for data" in gist


def test_every_cause_links_to_a_preset():
    assert all(parse_link(address) in PRESETS for address in diagnosis.LESSON_OF.values())


@pytest.mark.parametrize("lang", LANGUAGES)
def test_what_was_assumed_and_a_dropped_remainder_are_told_neutrally(lang):
    result, text = LESSON.link(code="Dataset.range(10).batch(4, True)").run(), Text(lang)
    [tally] = diagnosis.tallies(result, text)
    assert list(diagnosis.problems(result, text)) == []
    assert len(list(diagnosis.assumed(result, text))) == 2
    assert {"8", "10", "2"} <= set(re.findall(r"\d+", tally.title))


def test_editing_a_lesson_begins_from_the_same_run():
    for link in PRESETS:
        edited = parse_link(str(playground.link_to_edit(link)))
        assert edited.run().stdout == link.run().stdout


def test_a_programs_strings_stay_text_in_every_export():
    hostile = "</script><b>&$x\\x1b"
    code = f'名 = tf.data.Dataset.from_tensor_slices(["{hostile}", "<i>"])'
    code += f'\nfor x in 名: print("{hostile}")'
    view = View(LESSON.link(code=f'{code}\nraise ValueError("<u>")'))
    tags = {
        node.tag.rpartition("}")[2] for node in ElementTree.fromstring(export(view, "svg")).iter()
    }
    assert tags <= {"svg", "metadata", "style", "rect", "g", "text", "tspan", "path", "circle"}
    page = export(view, "html").decode()
    assert (page.count("</script>"), "<i>" in page) == (2, False)


@pytest.mark.parametrize(
    "code", ["z1-abc", str(LESSON.preset("leak")).partition("=")[2][:-9], "x" * 100_001]
)
def test_a_link_with_a_cut_or_huge_program_is_refused(code):
    with pytest.raises(ValueError, match="code must be a whole program"):
        parse_link(f"playground?code={code}")


def test_the_middle_of_a_chain_gets_a_dataset_to_go_on_from():
    link = LESSON.link(code="shuffle(BUFFER_SIZE).batch(BATCH_SIZE)", set=("BUFFER_SIZE=1",))
    assert link.run().stdout.startswith("tf.Tensor([1 2 3 4]")


@pytest.mark.parametrize("name", [n for n in corpus.cases() if n.startswith("errors_")])
def test_a_well_known_error_is_quoted_in_tensorflows_words(name):
    """`make conformance` finds each quote in the real message."""
    result = run(corpus.cases()[name])
    assert re.fullmatch(r"\w+Error: … .{9,} …", diagnosis.raised(result))


def test_a_lessons_error_is_quoted_apart_from_its_explanation():
    data = payload(View(parse_link("queue_runners?local_variables_initializer=false"), "zh"))
    assert data["raised"] == "FailedPreconditionError: … Attempting to use uninitialized value …"
    assert not re.search("[a-z]+ [a-z]+ [a-z]+", data["error"]["title"])


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("print(1)", "TensorFlow prints exactly this"),
        ("1 / 0", "TensorFlow prints exactly this; its error is shortened"),
        ("Dataset.range(3)", "depends on what Batchscope assumed"),
        (snippets.V2 + "print(tf.range(N))", "depends on what Batchscope assumed"),
        (
            "import tensorflow as tf\nprint(tf.Session().close())",
            "depends on what Batchscope assumed",
        ),
        (
            "Dataset.range(3).shuffle(3)",
            "depends on what Batchscope assumed · depends on unseeded picks",
        ),
    ],
)
def test_only_a_run_that_assumed_nothing_is_called_exact(code, verdict):
    assert render(LESSON.link(code=code), "en").verdict == verdict


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        (
            "for x in Dataset.range(2).repeat().filter(lambda x: x > 0): print('a' * 9999)",
            "repeat()",
        ),
        (snippets.V1 + ENDLESS_QUEUE, "num_epochs"),
        ("next(iter(Dataset.range(2).repeat().take(2)))\n'a' * 10**9", "less data"),
    ],
)
def test_the_advice_at_a_limit_fits_what_was_endless(code, advice):
    found = notes(LESSON.link(code=code))[0]
    assert "reached a limit" in found.title
    assert [word for word in ("repeat()", "num_epochs", "less data") if word in found.advice] == [
        advice
    ]
