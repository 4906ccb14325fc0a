"""What could differ from TensorFlow is refused, or at least not called certain."""

import pytest

from pipeline_core import run

EAGER = "import numpy as np\nimport tensorflow as tf\n"
GRAPH = "import numpy as np\nimport tensorflow.compat.v1 as tf; tf.disable_v2_behavior()\n"
LEGACY = (
    "R, mix = tf.data.Dataset.range, tf.data.experimental.parallel_interleave\n"
    "print(list(R(4).apply(mix(R, 3, {block_length}))))"
)
PAIR = (
    "f = tf.train.Feature(int64_list={'value': [1]})\n"
    "e = tf.train.Example(features={'feature': {'first': f, 'second': f}})\n"
)


@pytest.mark.parametrize(
    ("opening", "line", "hint"),
    [
        (EAGER, "tf.reduce_sum([0.1, 0.2, 0.3])", "last digits"),
        (EAGER, "tf.constant(0.3) ** 0.5", "last digits"),
        (EAGER, "tf.random.normal([2], seed=1)", "seeded normal"),
        (EAGER, "tf.cast(1e20, tf.int32)", "outside the range"),
        (EAGER, "tf.strings.regex_replace('ab', 'x*', '-')", "empty match"),
        (EAGER, "tf.strings.regex_replace('ab', '[[:alpha:]]', '-')", "regular expressions"),
        (EAGER, "tf.strings.regex_full_match('a' * 40, '(a+)+b')", "backtrack"),
        (EAGER, "import re; re.match('(a|aa)*b', 'a' * 60)", "backtrack"),
        (EAGER, "tf.image.resize(np.arange(49).reshape(7, 7, 1) / 9, [3, 5])", "last digits"),
        (EAGER, "open('a.npy', 'w').close(); np.load('a.npy')", "np.save"),
        (EAGER, "tf.reduce_summ([1])", "reduce_sum"),
        (EAGER, "tf.reshape([1], [1], order='F')", "order"),
        (EAGER, "tf.pad([1], [[0, 1]], 'REFLECT')", "CONSTANT"),
        (
            EAGER,
            "tf.io.parse_single_example('junk', {'a': tf.io.VarLenFeature(tf.int64)})",
            "Example",
        ),
        (EAGER, "tf.print(1, output_stream='file://x')", "output_stream"),
        (GRAPH, "tf.reduce_sum([1]); print(tf.constant(1))", "name"),
        (GRAPH, "tf.FIFOQueue(1, tf.int32, shared_name='q')", "shared_name"),
        (GRAPH, "tf.ConfigProto(device_count={'GPU': 0})", "device_count"),
        (GRAPH, "tf.train.MonitoredTrainingSession(checkpoint_dir='d')", "checkpoint_dir"),
        (GRAPH, "x = tf.constant(1); tf.Session().run(x + 1, {x: 2})", "placeholder"),
        (GRAPH, "tf.Session().run(tf.no_op(), options=tf.RunOptions(timeout_in_ms=1))", "timeout"),
        (GRAPH, "tf.Variable(tf.Variable(0) + 1)", "depends on another"),
        (GRAPH, "tf.train.Coordinator().request_stop(ValueError())", "caught"),
        (EAGER, "tf.data.Dataset.range(3).take([2])", "several values"),
        (EAGER, "tf.data.Dataset.range(3).take(2**63)", "64 bits"),
        (EAGER, "tf.data.Dataset.range(3).skip(2**31)", "32 bits"),
        (EAGER, "tf.data.Dataset.range(3).shard(-1, 0)", "num_shards"),
        (EAGER, "tf.data.Dataset.range(3).cache(None)", "filename"),
        (EAGER, "tf.data.Dataset.range(3).map(abs, 2, np.zeros(2))", "deterministic"),
        (EAGER, "tf.data.FixedLengthRecordDataset('a', 2, compression_type='gzip')", "GZIP"),
        (EAGER, "tf.data.experimental.CsvDataset('a', [0, 1])", "record_defaults"),
        (EAGER, "tf.io.gfile.exists(None)", "path"),
        (EAGER, "tf.io.gfile.glob('*/./a')", "file pattern"),
        (EAGER, "open('a', 'w').close(); open('a/')", "leads through"),
        (EAGER, "tf.io.read_file('missing/../a')", "leads through"),
        (EAGER, r"tf.strings.to_number(b'\xff')", "UTF-8"),
        (EAGER, "tf.strings.join(['a', 'b'], tf.constant('-'))", "separator"),
        (EAGER, "tf.train.Int64List(value=[True])", "protobuf"),
        (EAGER, "tf.argmax([1], output_type=tf.float32)", "tf.int32"),
        (EAGER, "tf.sort([np.nan, 1.0])", "NaN"),
        (GRAPH, "tf.pow(tf.placeholder(tf.int32, []), [2])", "exponent"),
        (GRAPH, "tf.repeat(tf.placeholder(tf.int32, [2]), [1, 2])", "by a list"),
        (GRAPH, "tf.strings.strip('a', ' ')", "name"),
        (GRAPH, "tf.FIFOQueue(2**31, tf.int32)", "32 bits"),
    ],
)
def test_it_is_refused_at_its_line(opening, line, hint):
    result = run(opening + line)
    assert (result.outcome, result.line) == ("unsupported", 3)
    assert hint in result.message


REUSED = "buffer = np.zeros(4)\ndef fill():\n    buffer[:] += 1\n    return buffer\n"


@pytest.mark.parametrize(
    ("opening", "use"),
    [
        (
            EAGER,
            "list(tf.data.Dataset.from_generator(lambda: (RESULT for _ in 'ab'), tf.float64, [4]))",
        ),
        (
            EAGER,
            "read = lambda _: tf.numpy_function(lambda: RESULT, [], tf.float64)\n"
            "list(tf.data.Dataset.range(2).map(read))",
        ),
        (
            GRAPH,
            "fed, sess = tf.placeholder(tf.float64), tf.Session()\n"
            "put = tf.FIFOQueue(2, tf.float64).enqueue([fed])\n"
            "for _ in 'ab': sess.run(put, {fed: RESULT})",
        ),
    ],
)
def test_an_array_that_tensorflow_may_share_cannot_be_reused(opening, use):
    reused = run(opening + REUSED + use.replace("RESULT", "fill()"))
    assert (reused.outcome, "change a copy" in reused.message) == ("unsupported", True)
    assert run(opening + REUSED + use.replace("RESULT", "fill().copy()")).outcome == "ok"


@pytest.mark.parametrize(
    "line",
    [
        "tf.zeros([10**6, 10**6])",
        "tf.range(2**31 - 1)",
        "import json; json.dumps(1, indent=10**10)",
        "tf.tile([1], [2**30])",
        "tf.one_hot(tf.range(10**5), 10**5)",
        "tf.pad([1], [[0, 2**30]])",
        "tf.ones([10**5, 1]) * tf.ones([10**5])",
        "tf.random.uniform([10**9])",
        "tf.train.Int64List(value=range(10**10))",
        "list(tf.data.Dataset.range(1).map(lambda x: tf.fill([x + 10**10], 0)))",
    ],
)
def test_a_huge_value_is_never_made(line):
    assert run(EAGER + line).outcome == "limit"


@pytest.mark.parametrize(
    ("line", "reasons"),
    [
        ("print(e.SerializeToString())", ("order",)),
        ("print(list(e.features.feature))", ("order",)),
        ("print(len(e.SerializeToString()), e)", ()),
        ("print(tf.random.uniform([1]))", ("picks",)),
        (LEGACY.format(block_length=1), ()),
        (LEGACY.format(block_length=2), ("unordered",)),
    ],
)
def test_an_order_that_tensorflow_does_not_fix_is_not_certain(line, reasons):
    result = run(EAGER + PAIR + line)
    assert (result.outcome, result.depends_on) == ("ok", reasons)


@pytest.mark.parametrize(
    ("fetches", "racy"),
    [
        ("[v, step]", True),
        ("[q.enqueue(1), q.size()]", True),
        ("[q.enqueue(1), q.dequeue()]", False),
        ("[v.assign(v + 1), q.size()]", False),
    ],
)
def test_operations_of_one_request_race_only_on_shared_state(fetches, racy):
    result = run(
        GRAPH + "v = tf.Variable(0); step = v.assign_add(1); q = tf.FIFOQueue(2, tf.int32)\n"
        f"sess = tf.Session(); sess.run(v.initializer); print(sess.run({fetches}))"
    )
    assert (result.outcome, result.racy) == ("ok", racy)
