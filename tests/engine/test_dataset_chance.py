"""What holds under every schedule, and when a run owns up to depending on one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_core.engine.chance import PREFETCHER, decode
from tests.support.datasets import printed, program

seeded = settings(max_examples=40, derandomize=True, deadline=None)
sizes, seeds = st.integers(1, 9), st.integers(0, 999)
KEEPING = [
    "shuffle({})",
    "shuffle({}, reshuffle_each_iteration=False)",
    "prefetch({})",
    "batch({}).unbatch()",
    "cache()",
    "map(lambda x: x + 0, {}, deterministic=False)",
    "window({}).interleave(lambda w: w, 3, num_parallel_calls=2, deterministic=False)",
    "group_by_window(lambda x: x % 3, lambda _, group: group, {})",
]
chains = st.lists(st.builds(str.format, st.sampled_from(KEEPING), sizes), max_size=4)


def numbers(dataset, seed):
    return list(
        map(int, printed(f"print(*{dataset}.as_numpy_iterator())", schedule_seed=seed).split())
    )


@seeded
@given(chains, st.integers(0, 20), seeds)
def test_nothing_is_lost_or_duplicated(chain, n, seed):
    assert sorted(numbers(".".join([f"R({n})", *chain]), seed)) == list(range(n))


@seeded
@given(st.sampled_from(["shuffle({})", "map(lambda x: x + 0, {}, False)"]), sizes, seeds)
def test_no_element_comes_more_than_the_buffer_less_one_places_early(stage, size, seed):
    order = numbers(f"R(25).{stage.format(size)}", seed)
    assert max(value - place for place, value in enumerate(order)) < size


@seeded
@given(chains, seeds)
def test_a_replay_and_a_recording_equal_the_original(chain, seed):
    lines = f"ds = {'.'.join(['R(8)', *chain])}", "digits(ds.take(3))", "digits(ds)"
    first = program(*lines, schedule_seed=seed)
    for again in (
        program(*lines, schedule=first.schedule),
        program(*lines, schedule_seed=seed, record=True),
    ):
        assert (again.stdout, again.schedule) == (first.stdout, first.schedule)


def test_prefetching_varies_the_schedule_but_not_the_output():
    lines = (
        "ds = R(6).shuffle(3, 1).map(lambda x: 12 // (x - 5)).prefetch(3).batch(2).prefetch(1)",
        "for _ in range(2): digits(ds.take(1))",
    )
    runs = [program(*lines, schedule_seed=seed, scheduler="uniform") for seed in range(12)]
    assert len({(run.stdout, run.outcome, run.depends_on) for run in runs}) == 1
    assert {answer for run in runs for answer in decode(run.schedule)} == {0, PREFETCHER}


def test_an_unordered_map_gives_every_order_that_its_calls_allow():
    line = "digits(R(3).map(lambda x: x + 1, 2, deterministic=False))"
    orders = {printed(line, schedule_seed=seed) for seed in range(40)}
    assert orders == {"123", "132", "213", "231"}


LOUD = "def loud():\n    for i in range(3):\n        print(i)\n        yield i"
COUNTING = (
    "seen = []\ndef counting():\n    for i in range(3):\n        seen.append(i)\n        yield i"
)
UNORDERED = "options = tf.data.Options(); options.deterministic = False"


@pytest.mark.parametrize(
    ("lines", "reasons"),
    [
        (["ds = R(9).cache().shuffle(9, 1).batch(2).prefetch(-1)", "next(iter(ds)); list(ds)"], ""),
        (["ds = R(9).shuffle(9, 1).map(abs).batch(2)", "list(ds.take(1)); list(ds)"], ""),
        (["ds = R(9).shuffle(9, 1).repeat()", "list(ds.take(9)); list(ds.take(9))"], ""),
        (["ds = R(9).shuffle(9, 1).repeat()", "next(iter(ds)); next(iter(ds))"], "run_ahead"),
        (["ds = R(9).shuffle(9, 1).cache()", "next(iter(ds)); list(ds)"], "run_ahead"),
        (["list(R(4).shuffle(4, 1).repeat().map(abs).take(3).repeat(2))"], "run_ahead"),
        (["next(iter(D.from_generator(lambda: range(3), tf.int32)))"], ""),
        ([LOUD, "print(len(list(D.from_generator(loud, tf.int32))))"], ""),
        ([LOUD, "for x in D.from_generator(loud, tf.int32): print(x)"], "run_ahead"),
        ([COUNTING, "list(D.from_generator(counting, tf.int32)); print(seen)"], ""),
        ([COUNTING, "next(iter(D.from_generator(counting, tf.int32))); print(seen)"], "run_ahead"),
        (["list(R(4).shuffle(2))"], "picks"),
        (["list(R(4).map(abs, -1))"], ""),
        (["list(R(4).map(abs, 2, False).batch(2))"], ""),
        ([UNORDERED, "list(R(4).map(abs).with_options(options))"], ""),
        ([UNORDERED, "list(R(4).with_options(options).map(abs, 2))"], "unordered"),
        (["list(R(4).interleave(R, 2, num_parallel_calls=-1))"], ""),
        (["list(R(4).interleave(R))"], "cores"),
    ],
)
def test_a_run_says_what_its_output_depends_on(lines, reasons):
    result = program(*lines)
    assert (result.outcome, result.depends_on) == ("ok", tuple(reasons.split()))
