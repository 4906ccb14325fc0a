"""What /speed says must be what a run of its program does."""

import json
import re
from random import Random

import pytest

from checks.pipelines.timed import speed_link
from pipeline_core import run
from pipeline_core.checking.hints import speed as hints
from pipeline_core.lessons.guides import guide_of
from pipeline_core.lessons.links import parse_link, parse_view
from pipeline_core.lessons.speed import LESSON, timing
from pipeline_core.lessons.speed.figures import examples_in_buffers, figures
from pipeline_core.lessons.speed.program import is_sampled, threads_setting
from pipeline_core.lessons.speed.verdict import keeps_up, verdict
from pipeline_core.player.screen import answer
from pipeline_core.trace.timeline import SECOND
from tests.support.guides import PARTS, TASKS


def random_link(seed, sizes=(5, 16, 24), batch_sizes=(1, 3, 4)):
    return speed_link(Random(seed), n=sizes, batch_size=batch_sizes)


def screen(link):
    return json.loads(answer({"address": str(link), "room": "desk"}))


@pytest.mark.parametrize("seed", range(40))
def test_the_quick_run_has_the_times_of_the_program(seed):
    link = random_link(seed)
    shown, quick = link.run().timeline, timing.timeline(link.values)
    assert link.run().outcome == "ok"
    assert [sleep[:2] for sleep in quick.sleeps] == [sleep[:2] for sleep in shown.sleeps]
    assert [(w.start, w.end) for w in quick.work] == [(w.start, w.end) for w in shown.work]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_a_sample_gives_the_time_of_the_whole_run(seed):
    values = random_link(seed, sizes=(1500,), batch_sizes=(8, 32, 50)).values
    assert is_sampled(values)
    assert figures(values).total == pytest.approx(timing.timeline(values).end, rel=0.05)


def test_a_sample_does_not_run_dry_behind_a_slow_example():
    fused = "batch_size=32&num_parallel_calls=7&apply_default_optimizations=true"
    values = parse_link(f"speed?n=1500&map_ms=5&train_ms=3&slowdown=30&{fused}").values
    assert figures(values).total == pytest.approx(timing.timeline(values).end, rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_no_part_of_a_verdicts_change_can_be_left_out_or_made_smaller(seed):
    values = random_link(seed).values
    found, threads = verdict(values), threads_setting(values)
    assert keeps_up(values) == (found.bottleneck in ("training", "fill"))
    if found.change and not keeps_up(values) and keeps_up(fixed := values | found.change):
        for name, value in found.change.items():
            assert not keeps_up(fixed | {name: values[name]})
            assert value is False or value == 1 or not keeps_up(fixed | {name: value - 1})
    if found.more_threads == "training":
        assert keeps_up(values | {threads: found.useful_threads})
        assert found.useful_threads == 1 or not keeps_up(
            values | {threads: found.useful_threads - 1}
        )


@pytest.mark.parametrize(
    ("query", "bottleneck", "change", "threads"),
    [
        ("", "turns", {"prefetch": 1}, 4),
        ("prefetch=1", "training", {}, 1),
        ("map_ms=200&train_ms=200&prefetch=1", "map", {"num_parallel_calls": 4}, 4),
        ("train_ms=100&num_parallel_calls=4&prefetch=1&cores=2", "cores", {"cores": 4}, 2),
        ("read_ms=200&map_ms=0&prefetch=1", "read", {"readers": 2}, 1),
        (
            "train_ms=200&slowdown=6&num_parallel_calls=4&prefetch=1",
            "uneven",
            {"deterministic": False},
            6,
        ),
        ("buffer_size=16&prefetch=1", "fill", {"buffer_size": 4}, 8),
        ("api=queues&map_ms=200", "threads", {"num_threads": 2}, 2),
        ("api=queues&capacity=1", "capacity", {"capacity": 3}, 4),
    ],
)
def test_the_verdict_names_the_bottleneck(query, bottleneck, change, threads):
    found = verdict(parse_link(f"speed?{query}").values)
    assert (found.bottleneck, found.change, found.useful_threads) == (bottleneck, change, threads)


def test_the_comparison_and_the_verdict_of_two_threads():
    data = screen(LESSON.preset("threads"))
    rows = [re.search(r">([^<>]*busy[^<>]*)<", row["html"])[1] for row in data["what_if"]["rows"]]
    assert rows == ["3.4 s · busy 24%", "1.8 s · busy 44%", "1 s · busy 80%", "1 s · busy 80%"]
    fix, queues = (parse_link(each["link"]) for each in data["bottleneck"]["links"])
    assert (fix.run().seconds, queues.run().seconds, queues.values["num_threads"]) == (1, 1.8, 2)
    assert "20 examples a second" in data["bottleneck"]["paragraphs"][0]


def test_own_numbers_are_answered_in_rate_time_and_memory():
    link = LESSON.preset("million").changed(read_ms=0, buffer_size=None)
    shown = screen(link)["bottleneck"]["figures"]
    # Two threads make 400 a second. Two calls and two batches of 64 hold 150 kB an example.
    assert [value for value, _ in shown] == ["400", "41.7 min", "19.5 MB"]
    assert examples_in_buffers(link.changed(cache=True).values) > link.values["n"]


def test_what_the_guide_says_of_its_runs():
    def found(name, **more):
        key = f"speed.{name}"
        return PARTS[key].link(LESSON).changed(**more).run().timeline

    assert found("serial").training == found("serial").waiting
    assert found("prefetch", prefetch=1).waiting_between_steps == 0
    assert found("prefetch", prefetch=1).end == found("prefetch", prefetch=4).end
    stalls = [found("threads", num_parallel_calls=n).waiting_between_steps for n in range(3, 9)]
    assert stalls[0] > 0 == max(stalls[1:])
    assert found("slow_example").waiting_between_steps > 0
    assert found("slow_example", deterministic=False).waiting_between_steps == 0
    filled = found("fill", **TASKS["speed.fill"][0])
    assert filled.requests[0].delivered == max(work.end for work in filled.work) == 0.8 * SECOND
    assert (len(found("cache").work), len(found("cache", cache=True).work)) == (32, 16)


def test_the_hints_on_speed_open_their_parts_on_the_stage():
    for address, name in (
        (hints._PREFETCH, "prefetch"),
        (hints._FILL, "fill"),
        (hints._CACHE, "cache"),
    ):
        view = parse_view(address)
        part = guide_of("speed")[view.part - 1]
        assert (part.name, part.is_on_stage(view.link)) == (name, True)


@pytest.mark.parametrize("typed", ["-1", "nan", "soon", "60001", "1,000", ""])
def test_a_bad_cost_is_named_and_the_rest_of_the_link_is_kept(typed):
    data = screen(f"speed?map_ms={typed}&prefetch=1")
    assert data["link"] == "speed?prefetch=1"
    assert data["problems"][0].startswith("map_ms must be a number of milliseconds from 0 to 60000")


@pytest.mark.parametrize("typed", ["0.5", "0,5", ".5", "0.50 ms", "5e-1"])
def test_a_cost_is_read_as_people_type_it(typed):
    assert str(parse_link(f"speed?read_ms={typed}")) == "speed?read_ms=0.5"


def test_the_program_of_a_link_takes_the_same_time_in_a_file():
    link = LESSON.preset("slow_example")
    assert run(link.program).seconds == link.run().seconds == 1.3
