import re

import pytest

from pipeline_core.lessons.links import parse_link
from pipeline_core.picture.timeline import lanes, units
from pipeline_core.player.rendered_run import render
from pipeline_core.text import LANGUAGES, Text
from pipeline_core.trace.timeline import MILLISECOND, SECOND
from tests.support.links import PRESETS

SPEED = [link for link in PRESETS if link.lesson.route == "speed"]


def sentences(address, lang="en"):
    moments = render(parse_link(address), lang).scene.moments
    return ["".join(phrase.text for phrase in moment.phrases) for moment in moments]


def test_each_step_says_who_works_and_who_waits():
    assert sentences("speed?n=4&batch_size=2&num_parallel_calls=2&prefetch=1&train_ms=300")[1:] == [
        "The GPU has nothing to do. It waits for batch 1, while work goes on with 1 and 2.",
        "The GPU trains on batch 1. Meanwhile, work goes on with 3 and 4.",
        "The GPU trains on batch 1. The threads have no work left.",
        "The GPU trains on batch 2. The threads have no work left.",
        "It takes 0.7 s. The GPU trains for 0.6 s and waits for 0.1 s,"
        " so it is busy 86% of the time.",
    ]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("", "The GPU trains on batch 1. No thread is working meanwhile."),
        ("prefetch=1&map_ms=50", "The GPU trains on batch 1. The next one is ready, and no thread"),
        ("slowdown=6&num_parallel_calls=4&train_ms=200", "still needs 6. Work that began later is"),
        ("buffer_size=16", "still waits for batch 1, though 15 examples are done."),
    ],
)
def test_a_wait_is_told_with_its_reason(query, said):
    assert any(said in sentence for sentence in sentences(f"speed?{query}"))


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("link", SPEED, ids=str)
def test_no_sentence_has_a_gap_and_the_output_only_grows(link, lang):
    assert not [s for s in sentences(str(link), lang) if re.search(r"[{}<>]|  | [,.，。]", s)]
    printed = [moment.printed for moment in render(link, lang).scene.moments]
    assert (printed, printed[-1]) == (sorted(printed), len(link.run().stdout))


@pytest.mark.parametrize(
    ("query", "counts"),
    [
        ("num_parallel_calls=3", [3]),
        ("num_parallel_calls=8&cores=2", [2]),
        ("read_ms=10&num_parallel_calls=2", [1, 2]),
        ("api=queues&read_ms=10&num_threads=5", [5]),
    ],
)
def test_a_stage_has_a_lane_for_each_thread_that_works(query, counts):
    stages = lanes.stages(parse_link(f"speed?{query}").run().timeline)
    assert [len(stage.lanes) for stage in stages] == counts
    assert {sum(map(len, stage.lanes)) for stage in stages} == {16}


def test_an_example_has_the_colour_that_it_has_on_the_stage():
    def colours(address):
        shown = render(parse_link(address), "en")
        return {
            shown.run.stdout[mark.start : mark.end]: mark.classes for mark in shown.scene.printed
        }

    assert colours("speed?buffer_size=4") == colours("speed?api=queues") == colours("shuffle")


def test_a_bar_is_lit_for_as_long_as_it_lasts():
    scene = render(parse_link("speed"), "en").scene
    [bar] = [sprite for sprite in scene.sprites if ">batch 1<" in sprite.svg]
    lit = [step for step in range(len(scene.moments)) if bar.keyframe(step).classes == "now"]
    assert lit == [n for n, said in enumerate(sentences("speed")) if "trains on batch 1" in said]


@pytest.mark.parametrize(
    ("time", "written"),
    [
        (0, "0 s"),
        (MILLISECOND // 2, "0.5 ms"),
        (1234 * MILLISECOND, "1.23 s"),
        (7200 * SECOND, "2 h"),
    ],
)
def test_a_time_is_written_in_a_unit_that_suits_it(time, written):
    assert units.duration(time, Text("en")) == written


def test_a_share_is_rounded_to_all_or_nothing_only_if_it_is():
    assert [units.percent(part, 1000) for part in (0, 1, 500, 999, 1000)] == [0, 1, 50, 99, 100]
