import pytest

from pipeline_core.lessons import searching
from pipeline_core.lessons.links import LESSONS, parse_link
from pipeline_core.lessons.marking import mark, words_of
from pipeline_core.lessons.questions import delivered, questions
from pipeline_core.picture.director import direct
from pipeline_core.text import LANGUAGES, Text
from tests.support.links import extremes


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr("pipeline_core.lessons.marking.GLANCE", 600)


def asked(address, kind):
    return next(q for q in questions(parse_link(address)) if q.kind == kind)


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_a_working_preset_has_three_questions_and_its_own_run_answers_them(lesson):
    for link in map(lesson.preset, lesson.presets):
        found = questions(link)
        assert len(found) >= (3 if link.run().outcome == "ok" else 1), link
        for question in found:
            assert all(f"quiz.ask.{question.kind}" in Text(lang) for lang in LANGUAGES)
            if question.kind in ("batch", "next"):
                names = [arrival.name for arrival in delivered(question.link, question.output)]
                answer = names[len(question.given) :][: question.length]
                assert mark(question, answer).verdict == "right", question


@pytest.mark.parametrize("route", LESSONS)
def test_any_settings_leave_something_to_ask(route):
    assert all(questions(link) for link in extremes(route, mixtures=8)[-8:])


def test_who_can_come_first():
    question = asked("shuffle?buffer_size=3", "first")
    assert mark(question, ["3", "1", "2"]).key == "all_found"
    missed = mark(question, ["1", "2"])
    assert (missed.verdict, delivered(missed.link, 0)[0][:2]) == ("wrong", ("3", missed.step))
    extra = mark(question, ["1", "2", "3", "4"])
    assert (extra.key, extra.facts["name"], extra.facts["instead"]) == (
        "ruled_out",
        "4",
        list("123"),
    )


def test_a_wrong_batch_gets_the_step_that_rules_it_out():
    question = asked("batch_join?input=files&inputs=2", "batch")
    assert mark(question, words_of("[b'B1' b'a1'，A2 B2]")).verdict == "right"
    wrong = mark(question, ["A1", "B1", "A3", "A2"])
    assert (wrong.facts["place"], wrong.facts["instead"]) == (3, ["A2", "B2"])
    shown = delivered(wrong.link, 0)
    assert ([a.name for a in shown[:2]], shown[2].step) == (["A1", "B1"], wrong.step)


def test_the_smallest_buffer():
    question = asked("shuffle", "buffer")
    assert [mark(question, [size]).key for size in "345"] == ["ruled_out", "smallest", "smaller"]


def test_counts_and_endings():
    assert mark(asked("batch?input=stream&n=10", "count"), ["8"]).verdict == "right"
    assert mark(asked("shuffle?n=10", "count"), ["8"]).facts == {"number": "10"}
    assert (
        mark(asked("queue_runners?start_queue_runners=false", "ending"), ["fails"]).key == "hangs"
    )


def offers(link):
    result = link.run()
    return direct(result.trace, result.stdout, Text("en"), manual=True).offers


@pytest.mark.parametrize(
    ("address", "clicks", "printed"),
    [
        ("batch_join", ["thread 5", "thread 2", "thread 2", "thread 1"], "[array([17,  5,  5,  1]"),
        ("shuffle?seed=none", ["4", "5", "1", "7"], "tf.Tensor([4 5 1 7]"),
    ],
)
def test_a_learner_steers_by_what_the_buttons_say(address, clicks, printed):
    link = parse_link(address)
    step = min(offers(link))
    for label in clicks:
        offer = offers(link)[step]
        answer = next(option.answer for option in offer.options if option.label == label)
        schedule, step = searching.choose(link, offer.index, answer)
        link = parse_link(str(link.changed(schedule=schedule)))
    assert link.run().stdout.startswith(printed)


def test_a_blocked_thread_says_what_it_waits_for():
    link = LESSONS["batch_join"].preset("full_queue")
    blocked = {
        o.label for offer in offers(link).values() for o in offer.options if o.answer is None
    }
    assert "thread 1 (waits for room)" in blocked
