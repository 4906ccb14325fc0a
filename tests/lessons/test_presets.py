"""Each preset makes one point, which must be true of its run."""

import ast
import re

import pytest

from pipeline_core.lessons.articles import ERRATA, RESULTS, numbers_and_brackets
from pipeline_core.lessons.links import LESSONS
from pipeline_core.lessons.tfrecord import WAYS
from pipeline_core.simulation import run


def result(route, preset):
    return LESSONS[route].preset(preset).run()


def numbers(route, preset):
    printed = re.sub(r"shape=\(.*?\)|int\d+", "", result(route, preset).stdout)
    return [int(number) for number in re.findall(r"\d+", printed)]


def lanes(preset):
    lines = [line.split(": ") for line in result("stage_order", preset).stdout.splitlines()]
    return {name: [ast.literal_eval(v) for n, v in lines if n == name] for name, _ in lines}


@pytest.mark.parametrize("name", RESULTS)
def test_the_articles_results_are_reproduced(name):
    assert RESULTS[name].holds(RESULTS[name].link.run())


def test_a_wrong_result_would_be_noticed():
    for name, other in [("y1", "x2"), ("one_ends", "same_order"), ("mixed", "same_order")]:
        assert not RESULTS[name].holds(RESULTS[other].link.run())
    assert (
        numbers_and_brackets("array([ 1, 9], dtype=int32)")
        == numbers_and_brackets("[1 9]")
        != numbers_and_brackets("[1] [9]")
    )


def test_every_erratum_links_to_a_run_that_prints():
    assert all(link.run().stdout for _, link in ERRATA.values())


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_a_lesson_has_three_to_six_presets_and_opens_on_the_first(lesson):
    assert 3 <= len(lesson.presets) <= 6
    assert lesson.preset(next(iter(lesson.presets))) == lesson.link()


def test_threads_reorder_and_the_last_batch_stays_behind():
    assert numbers("batch", "threads") == [2, 3, 1, 4, 6, 7, 8, 5]
    assert numbers("batch", "last_batch") == [1, 2, 3, 4, 5, 6, 7, 8]


def test_joined_files_interleave_and_only_a_shuffle_reorders_a_file():
    def file_a(preset):
        return re.findall(r"A\d", result("batch_join", preset).stdout)

    assert "b'A1' b'B1'" in result("batch_join", "two_files").stdout
    assert file_a("two_files") == sorted(file_a("shuffle_batch_join"))
    assert file_a("two_files") != file_a("shuffle_batch_join")


def test_a_seed_fixes_a_series_of_orders():
    for preset, orders in [("epochs", 3), ("no_reshuffle", 1)]:
        epochs = re.split(r"epoch \d:", result("shuffle", preset).stdout)[1:]
        assert len(set(epochs)) == orders


def test_stage_orders():
    assert sorted(lanes("frozen_groups")["b"][0]) == [[1, 2], [3, 4], [5, 6], [7, 8]]
    blurred = lanes("blurred_epochs")
    assert len(set(blurred["a"][0][:5])) == 5 > len(set(blurred["b"][0][:5]))
    cached = lanes("cached_order")
    assert [len(set(map(tuple, cached[name]))) for name in "ab"] == [3, 1]
    split = {name: set(rows[0]) for name, rows in lanes("leaking_split").items()}
    assert split["a_train"] & split["a_val"]
    assert not split["b_train"] & split["b_val"]


def test_the_two_traps():
    assert result("queue_runners", "never_started").outcome == "hang"
    forgotten = result("queue_runners", "not_initialised")
    assert (forgotten.stdout, forgotten.outcome) == ("OutOfRangeError\n", "FailedPreconditionError")


@pytest.mark.parametrize(
    ("route", "preset"), [("batch_join", "full_queue"), ("queue_runners", "back_pressure")]
)
def test_a_full_queue_makes_threads_wait(route, preset):
    assert {"full", "resumed"} <= {step.kind for step in result(route, preset).trace.steps}


def test_only_spare_capacity_lets_timing_matter():
    assert result("tfrecord", "shuffled").racy
    assert not result("tfrecord", "matched").racy


def test_the_three_ways_feed_the_same_steps():
    assert {run(program).stdout for program in WAYS.values()} == {"3\n7\n"}
