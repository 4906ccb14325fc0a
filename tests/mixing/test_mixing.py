import hashlib
import re
from itertools import combinations
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_core import run, shuffle_order
from pipeline_core.lessons import mixing
from pipeline_core.mixing import orders, report
from pipeline_core.mixing.score import LabelledData, Pipeline, even_shards, overview, score, sweep
from pipeline_core.text import Text


def stepwise(expression, opening=""):
    source = f"import tensorflow as tf\nR = tf.data.Dataset.range\n{opening}\n"
    result = run(f"{source}print(*{expression}.as_numpy_iterator())")
    assert result.outcome == "ok", result.message
    return list(map(int, result.stdout.split()))


@pytest.mark.parametrize(
    ("n", "buffer_size", "digest"),
    [
        (60_000, 60_000, "2cb3ee6ec1d70cc0"),
        (1_281_167, 10_000, "ca873bf9e4e7bc56"),
        (1_281_167, 1_281_167, "8a7b23fbdc63d7c2"),
    ],
)
def test_full_size_orders_are_tensorflows(n, buffer_size, digest):
    order = shuffle_order(n, buffer_size, 1)
    assert order.dtype == np.int64
    assert hashlib.sha256(order.astype("<i8").tobytes()).hexdigest().startswith(digest)


@pytest.mark.slow
@settings(derandomize=True, deadline=None)
@given(st.integers(0, 90), st.integers(1, 100) | st.just(-2), st.integers(-(2**40), 2**40))
def test_the_order_is_the_engines_across_chunk_borders(n, buffer_size, seed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(orders, "_CHUNK", 8)
        order = shuffle_order(n, buffer_size, seed).tolist()
    assert order == stepwise(f"R({n}).shuffle({buffer_size}, seed={seed})")


@pytest.mark.parametrize(("n", "buffer_size"), [(-1, 1), (4, 0), (2**31, 1)])
def test_sizes_that_cannot_be_are_refused(n, buffer_size):
    with pytest.raises(ValueError, match="must be"):
        shuffle_order(n, buffer_size, 1)


@pytest.mark.slow
@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.integers(0, 7), min_size=1, max_size=7),
    st.booleans(),
    st.integers(1, 9),
    st.integers(1, 12),
)
def test_a_sharded_order_is_the_engines_for_shards_of_any_size(sizes, mixed, cycle, buffer_size):
    ends = f"ends = tf.constant({np.cumsum([0, *sizes]).tolist()}, tf.int64)"
    pipeline = f"R({len(sizes)})" + f".shuffle({len(sizes)}, seed=5)" * mixed
    pipeline += f".interleave(lambda k: R(ends[k], ends[k + 1]), {cycle})"
    order = Pipeline(tuple(sizes), mixed, cycle, buffer_size, 2, 5).order()
    assert order.tolist() == stepwise(f"{pipeline}.shuffle({buffer_size}, seed=5)", ends)


def test_the_program_on_the_page_prints_the_start_of_the_charted_order():
    link = mixing.LESSON.link(n=5000, shards=7, shuffle_shards=True, cycle_length=3, buffer_size=90)
    first = overview(LabelledData(5000, 10), mixing.pipeline(link.values)).first
    assert run(link.program).stdout == f"{np.array(first)}\n"


@settings(derandomize=True)
@given(st.lists(st.integers(0, 3), min_size=2, max_size=60), st.integers(2, 25))
def test_the_score_is_what_its_definition_says(labels, size):
    def alike(groups):
        pairs = [a == b for group in groups for a, b in combinations(group, 2)]
        return sum(pairs) / len(pairs)

    here = max(
        alike([labels[start : start + length] for start in range(0, len(labels), length)])
        for length in (size, 10 * size, 100 * size)
    )
    wanted = min(1, alike([labels]) / here) if here else 1
    assert score(np.array(labels, np.int32), size) == pytest.approx(wanted)


def test_the_overview_accounts_for_every_example():
    found = overview(LabelledData(1003, 25), Pipeline(even_shards(1003, 4), True, 2, 50, 16, 1))
    assert sum(count for _, _, count in found.cells) == 1003
    for mixes in found.mixes.values():
        assert sum(mix.share for mix in mixes) == pytest.approx(len({m.batch for m in mixes}))


def test_batches_in_a_row_with_the_same_few_classes_lower_the_score():
    # Each batch holds 10 different classes out of 100, and so do the 99 batches after it.
    data, pipeline = (
        LabelledData(10_000, 100),
        Pipeline(even_shards(10_000, 100), False, 10, 1, 10, 1),
    )
    assert overview(data, pipeline).score == pytest.approx(0.1, abs=0.005)


def advice(values):
    scenario, target = mixing.described(values), 1 - values["distance"] / 100
    found = sweep(scenario.data, scenario.pipeline, target)
    return report.advice(scenario, found, target, Text("en"))


def followed(values):
    """For each line of the advice, settings taken from its words alone."""
    lead, *lines = advice(values).splitlines()
    for line in (line for line in lines if line.startswith("-")):
        said = {name: int(value) for name, value in re.findall(r"`(\w+)=(\d+)`", lead + line)}
        shards = re.search(r"([\d,]+) (equal )?shards", line)
        yield said | {
            "shards": int(shards[1].replace(",", "")) if shards else 1,
            "shuffle_shards": "shuffle" in line,
        }


def random_settings(seed):
    pick = Random(seed).choice
    return {
        "n": pick([3000, 5001, 9000]),
        "classes": pick([2, 3, 10]),
        "shards": pick([1, 3, 20, 150]),
        "shuffle_shards": pick([False, True]),
        "cycle_length": pick([1, 2, 8, 64]),
        "batch_size": pick([16, 50, 512]),
        "distance": pick([10, 30, 60]),
        "seed": seed,
    }


@pytest.mark.parametrize(
    "chosen", [{}, {"n": 50_000, "batch_size": 128}, *map(random_settings, range(12))]
)
def test_following_the_advice_keeps_the_score_from_that_size_up(chosen):
    values = mixing.LESSON.link(**chosen).values
    n, ways = values["n"], list(followed(values))
    labels = LabelledData(n, values["classes"]).labels()
    assert len(ways) >= 2
    for said in ways:
        least, pipeline = (
            said["buffer_size"],
            mixing.pipeline(mixing.LESSON.link(n=n, **said).values),
        )
        read = labels[pipeline.read()]
        for size in {*range(least, least + 15), *np.geomspace(least, n, 15, dtype=int)}:
            output = read[shuffle_order(n, size, pipeline.seed)]
            assert score(output, pipeline.batch_size) >= 1 - values["distance"] / 100, (said, size)


def test_the_advice_is_not_much_more_than_is_needed():
    for said in followed(mixing.LESSON.link().values):
        values = mixing.LESSON.link(**said | {"buffer_size": said["buffer_size"] * 4 // 5}).values
        assert overview(LabelledData(60_000, 10), mixing.pipeline(values)).score < 0.9


def test_the_advice_covers_the_visitors_own_way_of_reading():
    ways = followed(mixing.LESSON.link(n=6000, cycle_length=4).values)
    found = [(said["shuffle_shards"], said["cycle_length"]) for said in ways]
    assert found == [(False, 1), (False, 4), (True, 4)]


def test_where_luck_decides_the_score_nothing_is_promised():
    said = advice(mixing.LESSON.link(n=60, shards=3, batch_size=4).values)
    assert re.findall(r"buffer_size=\d+", said) == ["buffer_size=60"]
    assert "stays" not in said


def test_data_stored_at_random_needs_no_buffer():
    shares, pipeline = [], Pipeline((6000,), False, 1, 1, 32, 1)
    found = sweep(LabelledData(6000, 10, by_class=False), pipeline, 0.9, shares.append)
    assert found.curves[0].enough == 1
    assert shares == sorted(shares)
