from dataclasses import replace

import pytest

from pipeline_core.lessons import searching
from pipeline_core.lessons.links import LESSONS, parse_link
from pipeline_core.lessons.marking import mark, mark_steering, words_of
from pipeline_core.lessons.questions import delivered, questions
from pipeline_core.picture.scene_builder import build_scene
from pipeline_core.text import LANGUAGES, Text
from tests.support.links import STAGED, extremes
from tests.support.settings import printed_names, small_links


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr("pipeline_core.lessons.marking.BRIEF_SECONDS", 600)


def asked(address, kind):
    return next(q for q in questions(parse_link(address)) if q.kind == kind)


@pytest.mark.slow
@pytest.mark.parametrize("lesson", [LESSONS[route] for route in STAGED], ids=STAGED)
def test_a_working_preset_has_three_questions_and_its_own_run_answers_them(lesson):
    for link in map(lesson.preset, lesson.presets):
        found = questions(link)
        assert len(found) >= (3 if link.run().outcome == "ok" else 1), link
        for question in found:
            assert all(f"quiz.ask.{question.kind}" in Text(lang) for lang in LANGUAGES)
            if question.kind in ("batch", "next"):
                names = printed_names(link, question.output_name)
                answer = names[len(question.given) :][: question.length]
                assert mark(question, answer).verdict == "right", question


@pytest.mark.slow
@pytest.mark.parametrize("route", STAGED)
def test_any_settings_leave_something_to_ask(route):
    assert all(questions(link) for link in extremes(route, mixtures=8)[-8:])


@pytest.mark.slow
@pytest.mark.parametrize("route", STAGED)
def test_every_question_agrees_with_what_the_run_on_screen_prints(route):
    for link in small_links(route, 8):
        run = link.run()
        for question in questions(link):
            names = printed_names(link, question.output_name)
            given, kind = list(question.given), question.kind
            if run.outcome != "ok" and kind != "ending":
                continue  # What it was given last may never have been printed.
            if kind in ("next", "buffer"):
                assert names[: len(given)] == given, question
            if kind == "first":
                assert names[0] in given, question
            ending = "runs_out" if "OutOfRangeError" in run.stdout else "finishes"
            answer = {
                "batch": names[: question.length],
                "next": names[len(given) :][: question.length],
                "count": [str(len(names))],
                "ending": [{"ok": ending, "hang": "hangs"}.get(run.outcome, "fails")],
            }.get(kind)
            if answer:
                found = mark(question, answer)
                assert found.verdict == "right", question
                assert found.link == link or kind in ("batch", "next")


def test_the_examples_that_come_twice_are_counted_over_all_gpus():
    question = asked("sharding?api=dataloader&n=7&gpus=3", "twice")
    assert [mark(question, [count]).verdict for count in "123"] == ["wrong", "right", "wrong"]


def test_a_question_quotes_the_run_on_screen():
    two_files = str(LESSONS["batch_join"].preset("two_files"))
    assert asked(two_files, "next").given == ("A1", "B1", "B2", "A2")
    assert asked("shuffle", "next").given == ("2", "5", "3", "4")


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
    assert mark(asked("shuffle?n=8&epochs=3", "count"), ["24"]).verdict == "right"
    assert mark(asked("shuffle?n=10", "count"), ["8"]).facts == {"number": "10"}
    assert (
        mark(asked("queue_runners?start_queue_runners=false", "ending"), ["fails"]).key == "hangs"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "address",
    [
        "shuffle?n=64&epochs=4&batch_size=1&buffer_size=2",
        "stage_order?n=12&epochs=3&count=3&a=repeat,shuffle,batch,cache,split&batch_size=1&take=12"
        "&b=repeat,shuffle,batch,cache,split",
    ],
)
def test_the_longest_runs_are_counted_to_their_end(address):
    question = asked(address, "count")
    count = len(printed_names(question.link, question.output_name))
    assert mark(question, [str(count)]).verdict == "right"


def test_a_fault_of_ours_is_not_marked_as_the_programs_failure(monkeypatch):
    question = asked("batch", "ending")
    faulty = replace(question.link.run(), outcome="internal_error")
    monkeypatch.setattr("pipeline_core.lessons.lesson.Link.run", lambda _: faulty)
    assert mark(question, ["fails"]).verdict == "undecided"


def menus(link):
    result = link.run()
    return build_scene(result.trace, result.stdout, Text("en"), manual=True).menus


@pytest.mark.parametrize(
    ("address", "clicks", "printed"),
    [
        ("batch_join", ["thread 5", "thread 2", "thread 2", "thread 1"], "[array([17,  5,  5,  1]"),
        ("shuffle?seed=none", ["4", "5", "1", "7"], "tf.Tensor([4 5 1 7]"),
    ],
)
def test_a_learner_steers_by_what_the_buttons_say(address, clicks, printed):
    link = parse_link(address)
    step = min(menus(link))
    for label in clicks:
        menu = menus(link)[step]
        answer = next(option.answer for option in menu.options if option.label == label)
        schedule, step = searching.choose(link, menu.index, answer)
        link = parse_link(str(link.changed(schedule=schedule)))
    assert link.run().stdout.startswith(printed)


@pytest.mark.parametrize("address", ["batch_join", "shuffle"])
def test_steering_is_judged_only_by_the_steps_taken(address):
    question = asked(address, "steer")
    link, last = question.link, len(question.given) - 1
    step = min(menus(link))
    for place, name in enumerate(question.given):
        label = name if address == "shuffle" else f"thread {int(name) // 4 + 1}"
        menu = menus(link)[step]
        answer = next(option.answer for option in menu.options if option.label == label)
        schedule, step = searching.choose(link, menu.index, answer)
        link = link.changed(schedule=schedule)
        assert asked(str(link), "steer").given == question.given
        found = mark_steering(question, link)
        assert found.verdict == "right" if place == last else found.step > step


def test_a_blocked_thread_says_what_it_waits_for():
    link = LESSONS["batch_join"].preset("full_queue")
    blocked = {o.label for menu in menus(link).values() for o in menu.options if o.answer is None}
    assert "thread 1 (waits for room)" in blocked
