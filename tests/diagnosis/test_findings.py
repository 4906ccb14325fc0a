import pickle

import pytest

from tests.support.datasets import program

FULL = "full = R(20).shuffle(20, seed=17)"
PAIRS = "x, y = D.from_tensor_slices(list('abcdef')), R(6)"


def warnings(*lines):
    result = program(*lines)
    assert result.outcome == "ok"
    assert pickle.loads(pickle.dumps(result.findings)) == result.findings
    return [(found.kind, found.lines) for found in result.findings if found.kind != "tally"]


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("full.take(14)", "full.skip(14)"),
        ("full.take(10).map(abs).batch(4).prefetch(1)", "full.skip(10).take(6).batch(4)"),
        ("full.take(12)", "full.skip(15)"),
        ("full.shard(2, 0)", "full.shard(2, 1)"),
        ("full.batch(2).take(7)", "full.batch(2).skip(7)"),
    ],
)
def test_a_split_after_a_reshuffle_leaks(train, test):
    assert warnings(FULL, f"list({train})", f"list({test})") == [("leak", (2, 3, 4))]


def test_a_leak_counts_the_examples_in_both_parts():
    result = program("ds = R(10).shuffle(10, seed=42)", "list(ds.take(7)); list(ds.skip(7))")
    assert result.findings[0].counts == {"examples": len(set("5964712") & set("192"))}


@pytest.mark.parametrize(
    "lines",
    [
        [PAIRS, "list(D.zip((x.shuffle(6, 1), y.shuffle(6, 2))))"],
        [PAIRS, "list(D.zip((x.shuffle(6, 1).batch(2), y.batch(2))))"],
        ["ds = R(6).shuffle(6, 1)", "list(D.zip((ds.map(abs), ds.map(lambda n: n % 2))))"],
    ],
)
def test_branches_that_are_shuffled_apart_lose_their_labels(lines):
    assert [kind for kind, _ in warnings(*lines)] == ["unpaired"]


@pytest.mark.parametrize("reading", ["list(ds); list(ds)", "list(ds.repeat(2))"])
def test_a_cache_that_is_replayed_freezes_the_shuffle_above_it(reading):
    assert warnings(FULL, "ds = full.batch(4).cache()", reading) == [("frozen", (2, 3))]


@pytest.mark.parametrize(
    "lines",
    [
        [FULL, "list(full.take(1)); list(full); list(full.skip(15)); list(full.take(3))"],
        ["ds = R(20).shuffle(20, 1, False)", "list(ds.take(14)); list(ds.skip(14))"],
        ["ds = R(20)", "list(ds.take(14).shuffle(14)); list(ds.skip(14))"],
        [
            "source = R(20)",
            "for seed in range(3):",
            "    ds = source.shuffle(20, seed, False)",
            "    list(ds.take(14)); list(ds.skip(14))",
        ],
        [PAIRS, "list(D.zip((x, y)).shuffle(6))"],
        [PAIRS, "list(D.zip((x.shuffle(6, 1), y.shuffle(6, 1))))"],
        [PAIRS, "list(D.zip((x.shuffle(6), R(9).shuffle(9))))"],
        [PAIRS, "list(D.zip((y, y.skip(1)))); list(x.shuffle(6).enumerate())"],
        [PAIRS, "ds = D.zip((x, y))", "list(D.zip((ds.shuffle(6), ds.shuffle(6))))"],
        [FULL, "list(full.cache())"],
        [FULL, "list(full.cache().shuffle(20).repeat(2))"],
        ["list(R(9).shuffle(9, 1, False).cache().repeat(2))"],
    ],
)
def test_a_sound_program_gets_no_warning(lines):
    assert warnings(*lines) == []


@pytest.mark.parametrize(
    ("dataset", "source", "delivered", "repeated"),
    [
        ("R(10).batch(4, drop_remainder=True)", 10, 8, 0),
        ("R(10).repeat().take(13)", 10, 10, 3),
        ("R(10).filter(lambda x: x > 6).concatenate(R(2))", 12, 5, 0),
        ("R(4).flat_map(R)", 4, 3, 0),
        ("R(6).window(3, 2, drop_remainder=True).flat_map(lambda w: w.batch(3))", 6, 5, 1),
        ("D.zip((R(5), R(3)))", 5, 3, 0),
        ("D.from_generator(lambda: range(4), tf.int32).skip(1)", 4, 3, 0),
        ("tf.data.TextLineDataset('a.txt').take(1)", 3, 1, 0),
        ("D.list_files('*.txt').flat_map(tf.data.TextLineDataset).skip(1)", 3, 2, 0),
    ],
)
def test_each_dataset_that_is_read_gets_a_tally(dataset, source, delivered, repeated):
    [tally] = program(f"list({dataset})", files={"a.txt": b"x\ny\nz\n"}).findings
    assert (tally.kind, tally.lines) == ("tally", (2,))
    counts = {"source": source, "delivered": delivered, "never": source - delivered}
    assert tally.counts == counts | {"repeated": repeated, "loops": 1, "ended": 1}
