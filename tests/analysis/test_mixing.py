import hashlib
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_core import run, shuffle_order
from pipeline_core.analysis import orders
from pipeline_core.analysis.mixing import Data, Pipeline, even_shards, overview, score, sweep
from pipeline_core.lessons import mixing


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
    first = overview(Data(5000, 10), mixing.pipeline(link.values)).first
    assert run(link.program).stdout == f"{np.array(first)}\n"


@settings(derandomize=True)
@given(st.lists(st.integers(0, 3), min_size=2, max_size=20), st.integers(2, 25))
def test_the_score_is_what_its_definition_says(labels, size):
    def alike(groups):
        pairs = [a == b for group in groups for a, b in combinations(group, 2)]
        return sum(pairs) / len(pairs)

    here = alike([labels[start : start + size] for start in range(0, len(labels), size)])
    wanted = min(1, alike([labels]) / here) if here else 1
    assert score(np.array(labels, np.int32), size) == pytest.approx(wanted)


def test_the_overview_accounts_for_every_example():
    found = overview(Data(1003, 25), Pipeline(even_shards(1003, 4), True, 2, 50, 16, 1))
    assert sum(count for _, _, count in found.cells) == 1003
    for mixes in found.mixes.values():
        assert sum(mix.share for mix in mixes) == pytest.approx(len({m.batch for m in mixes}))


def test_the_advised_buffer_is_enough_and_the_next_smaller_is_not():
    data, shares = Data(6000, 10), []
    curves = sweep(data, Pipeline((6000,), False, 1, 1, 32, 1), 0.9, shares.append)
    for curve in curves.values():
        order = curve.pipeline.read()[shuffle_order(6000, curve.enough, 1)]
        assert score(data.labels()[order], 32) >= 0.9
    plain = curves["plain"]
    assert plain.scores[plain.enough - 100] < 0.9
    assert curves["sharded"].enough < plain.enough
    assert shares == sorted(shares)


def test_data_stored_at_random_needs_no_buffer():
    curves = sweep(Data(6000, 10, by_class=False), Pipeline((6000,), False, 1, 1, 32, 1), 0.9)
    assert curves["plain"].enough == 1
