"""Orders, counts and errors as measured on TensorFlow 2.22."""

import pytest

from pipeline_core import run
from tests.support.datasets import printed, program

D = "R(5).shuffle(3, seed=42)"


@pytest.mark.parametrize(
    ("seed", "dataset", "traversals"),
    [
        (None, "R(10).shuffle(4, seed=42)", "1423506879 3420185796 0452378691"),
        (None, "R(10).shuffle(4, 42, False)", "0134526978 0134526978"),
        (None, "R(10).shuffle(10, seed=2**31 + 41)", "5964712830"),
        (None, "R(10).shuffle(10, seed=0)", "2014569783"),
        (None, "R(10).shuffle(10, seed=-1)", "8375621094"),
        (None, "R(10).shuffle(10, seed=tf.constant(42, tf.int64))", "5964712830"),
        (42, "R(10).shuffle(10)", "5820471396 8041273965"),
        (42, "R(10).shuffle(10, seed=7)", "1624870539 4950218673"),
        (0, "R(10).shuffle(10, seed=0)", "4910735286 0526437189"),
        (42, "R(6).shuffle(6).shuffle(6)", "451230 054231"),
        (42, "R(2).flat_map(lambda x: R(5).shuffle(5))", "2310423104 2310423104"),
        (None, D, "03412 01432 02314 23410 20314"),
        (None, f"{D}.repeat(2)", "0341201432 0231423410"),
        (None, f"{D}.batch(5).repeat(2)", "0341201432 2341020314"),
        (None, f"{D}.prefetch(0).repeat(2)", "0341201432 2341020314"),
        (None, f"{D}.cache()", "03412 03412"),
        (None, f"D.zip(({D},) * 2)", "0031441322"),
        (None, "R(5).repeat(2).shuffle(3, seed=42)", "0342103124"),
        (None, "R(1, 5).interleave(lambda x: R(10 * x, 11 * x), 2, 2)", "10202130313240414243"),
        (None, "R(9).shard(4, 1)", "15"),
        (None, "R(2).concatenate(R(7, 9)).enumerate(3)", "30415768"),
        (None, "R(7).batch(3).unbatch().filter(lambda x: x % 2 == 0)", "0246"),
        (None, "R(7).window(3, 1, 2, True).flat_map(lambda w: w)", "024135246"),
        (None, "R(7).group_by_window(lambda x: x % 3, lambda _, group: group, 2)", "0314256"),
    ],
)
def test_successive_traversals(seed, dataset, traversals):
    seeding = f"tf.random.set_seed({seed})" * (seed is not None)
    loops = ["digits(ds)"] * len(traversals.split())
    assert printed(seeding, f"ds = {dataset}", *loops) == traversals


def test_take_and_skip_each_get_a_new_order():
    loops = ["digits(ds.take(7))", "digits(ds.skip(7))"] * 2
    assert printed("ds = R(10).shuffle(10, seed=42)", *loops) == "5964712 192 2896041 187"


def test_a_fused_repeat_holds_at_most_three_passes_beside_the_oldest():
    lines = [
        "reads = []",
        "def log(v): reads.append(v); return v",
        "source = R(2).map(lambda x: tf.numpy_function(log, [x], x.dtype))",
        "it = iter(source.shuffle(50, seed=1).repeat())",
        "for _ in range(5): next(it); print(len(reads))",
    ]
    assert printed(*lines) == "7 7 7 9 9"


def test_a_window_is_a_dataset():
    assert printed("for window in R(7).window(3, 2): digits(window)") == "012 234 456 6"


@pytest.mark.parametrize(
    ("seeding", "shuffle", "orders"),
    [
        ("", "shuffle(4, seed=42)", "1423506879 1423506879"),
        ("tf.set_random_seed(42)", "shuffle(10)", "2093817456 0741295386"),
    ],
)
def test_each_iterator_of_a_graph_starts_afresh(seeding, shuffle, orders):
    source = f"""import tensorflow.compat.v1 as tf
tf.disable_v2_behavior()
{seeding}
for _ in range(2):
    batch = tf.data.Dataset.range(10).{shuffle}.batch(10).make_one_shot_iterator().get_next()
    with tf.Session() as sess:
        print(*sess.run(batch), sep="")
"""
    assert run(source).stdout.split() == orders.split()


@pytest.mark.parametrize(
    ("dataset", "cardinality"),
    [
        ("R(5).filter(lambda x: True).take(0)", -2),
        ("R(5).batch(2).unbatch()", -2),
        ("R(5).batch(2, True).unbatch()", 4),
        ("D.zip((R(3).repeat(), R(2)))", 2),
        ("D.zip((R(3).flat_map(R), R(2)))", -2),
        ("R(3).flat_map(R).concatenate(R(1).repeat())", -1),
        ("R(0).repeat()", 0),
        ("R(7).window(3, 2, drop_remainder=True)", 3),
        ("tf.compat.v1.data.Dataset.range(3).map(lambda x: x + 1)", -2),
    ],
)
def test_cardinality(dataset, cardinality):
    assert printed(f"print(int({dataset}.cardinality()))") == str(cardinality)


@pytest.mark.parametrize(
    ("dataset", "moment", "error"),
    [
        ("R(3).unbatch()", "call", "ValueError"),
        ("R(3).filter(lambda x: x)", "call", "ValueError"),
        ("R(3).batch(2.0)", "call", "TypeError"),
        ("D.zip([R(1), R(2)])", "call", "TypeError"),
        ("R(3).concatenate(D.from_tensors(1))", "call", "TypeError"),
        ("R(3).flat_map(lambda x: x)", "call", "AttributeError"),
        ("R(3).shard(2, 2)", "call", "InvalidArgumentError"),
        ("R(3).interleave(R, 2, num_parallel_calls=3)", "call", "InvalidArgumentError"),
        ("D.list_files('*.csv')", "call", "InvalidArgumentError"),
        ("R(3).shuffle(2).repeat(0)", "iter", "InvalidArgumentError"),
        ("R(3).map(tf.range).batch(2)", "next", "InvalidArgumentError"),
        ("R(3).map(tf.range).padded_batch(3, [1])", "next", "DataLossError"),
        ("tf.data.TextLineDataset('none.txt')", "next", "NotFoundError"),
        ("D.from_generator(lambda: [[1]], tf.int32, ())", "next", "InvalidArgumentError"),
        ("D.from_generator(lambda: [{}[0]], tf.int32)", "next", "UnknownError"),
    ],
)
def test_an_error_comes_at_its_moment(dataset, moment, error):
    result = program(f"ds = {dataset}", "it = iter(ds)", "next(it)")
    assert (result.outcome, result.line) == (error, {"call": 2, "iter": 3, "next": 4}[moment])


@pytest.mark.parametrize(
    "line",
    [
        "R(3).cache('on_disk')",
        "R(3).map(lambda x: None)",
        "R(3).window(2).batch(2).unbatch()",
        "R(3).batch(2, num_parallel_calls=2, deterministic=False)",
        "tf.data.TextLineDataset('a', 'zip')",
        "tf.data.Options().experimental_optimization.filter_fusion = True",
        "list(D.from_generator(bytes, tf.int32, args=[10**9]))",
    ],
)
def test_what_is_not_simulated_is_refused_at_its_line(line):
    result = program(line)
    assert (result.outcome, result.line) == ("unsupported", 2)


@pytest.mark.parametrize(
    "lines",
    [
        ["ds = R(2)", "for _ in range(60): ds = D.zip((ds, ds))"],
        ["ds = R(10**5).map(lambda x: tf.fill([1000, 1000], x))", "next(iter(ds.shuffle(10**5)))"],
    ],
)
def test_a_pipeline_too_large_to_hold_meets_a_limit(lines):
    assert program(*lines).outcome == "limit"


def test_a_real_size_gives_the_order_that_tensorflow_gives():
    lines = "ds = R(60000).shuffle(60000, seed=1).batch(256)", "print(*next(iter(ds)).numpy()[:3])"
    assert printed(*lines) == "10120 50954 59705"
