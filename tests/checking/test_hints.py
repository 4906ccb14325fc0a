"""Each mistake here, and each mend, behaves in TensorFlow 2.22 and Keras 3 as its hint says."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from pipeline_core.checking.hints import hints, mixing_link
from pipeline_core.checking.hints.mixing import RANGES
from pipeline_core.interpreter.outline import outline
from pipeline_core.lessons import mixing
from pipeline_core.lessons.links import parse_link
from pipeline_core.simulation import reading_of
from pipeline_core.text import LANGUAGES, Text, catalogue

START = """\
import numpy as np, random, tensorflow as tf
(x, y), _ = tf.keras.datasets.mnist.load_data()
ds = tf.data.Dataset.from_tensor_slices((x, y))
"""
RECORDS = "tf.data.TFRecordDataset('a.tfrecord')"
GRAPH = "image, label = tf.data.make_one_shot_iterator(ds.batch(8)).get_next()\n"
DECODE = """\
def decode(name):
    return tf.image.resize(tf.io.decode_jpeg(tf.io.read_file(name), channels=3), [224, 224])
files = tf.data.Dataset.from_tensor_slices(names)
"""
FLIP = "lambda a, b: (tf.image.random_flip_left_right(a{}), b)"
EPOCHS = "for epoch in range(5):\n    for batch in ds:\n        step(batch)"
STEPS = "for i in range(100):\n    "


def hints_on(code):
    """Line 1 of the code is line 4 of the program."""
    return hints(reading_of(START + code, {}))


# The key, the line, a part of the title, and the code.
HINTED = [
    ("small_buffer", 4, "only 100 of the 60,000", "ds = ds.shuffle(100).batch(32)"),
    ("batch_before_shuffle", 5, "32 neighbouring", "ds = ds.batch(32)\nds = ds.shuffle(9)"),
    ("batch_before_shuffle.unknown_size", 4, "the neighbouring", "ds = ds.batch(n).shuffle(9)"),
    ("repeat_before_shuffle", 5, "line 4", "ds = ds.repeat()\nds = ds.shuffle(60000)"),
    ("never_shuffled", 4, "ds is trained on", "ds = ds.batch(32)\nmodel.fit(ds)"),
    (
        "never_shuffled",
        4,
        "ds is trained on",
        "ds = ds.batch(32)\nfor i, (a, b) in enumerate(ds):\n    adam.apply_gradients(g(a, b))",
    ),
    ("no_prefetch", 4, "ds does not", "ds = ds.shuffle(60000).map(f).batch(32)\nmodel.fit(ds)"),
    ("endless_cache", 5, "line 4", "ds = ds.repeat()\nds = ds.batch(8).cache()"),
    ("large_buffer", 7, "6.0 GB: 10,000", DECODE + "files = files.map(decode).shuffle(10000)"),
    ("endless_epoch", 5, "steps_per_epoch", "ds = ds.shuffle(60000).repeat()\nmodel.fit(ds)"),
    ("endless_epoch", 4, "validation_steps", "model.fit(ds, validation_data=ds.repeat())"),
    ("endless_epoch", 4, "predict has no steps", "model.predict(ds.repeat().batch(8))"),
    (
        "endless_epoch.loader",
        5,
        "make_csv_dataset on line 4",
        "rows = tf.data.experimental.make_csv_dataset('a.csv', 8)\nmodel.fit(rows)",
    ),
    (
        "too_many_steps",
        4,
        "2,000 batches in each epoch, but the dataset has only 1,875",
        "model.fit(ds.shuffle(60000).batch(32), steps_per_epoch=2000)",
    ),
    (
        "too_many_steps.later",
        4,
        "Epoch 2 gets only 1 of its 937 steps",
        "model.fit(ds.shuffle(60000).batch(64), epochs=5, steps_per_epoch=60000 // 64)",
    ),
    ("separate_fetches", 6, "label here and image", GRAPH + "a = image.eval()\nb = label.eval()"),
    (
        "separate_fetches",
        9,
        "loss here and train_op on line 8",
        GRAPH + "loss = net(image, label)\ntrain_op = adam.minimize(loss)\n"
        f"{STEPS}sess.run(train_op)\n    print(sess.run(loss))",
    ),
    (
        "separate_fetches.same",
        7,
        "line 6",
        f"a, b = tf.train.slice_input_producer([x, y])\n{STEPS}sess.run(a)\n    use(sess.run(a))",
    ),
    ("restarted_iterator", 5, "iter makes", STEPS + "step(next(iter(ds)))"),
    ("restarted_iterator", 5, "iter makes", STEPS + "it = iter(ds.batch(8))\n    step(next(it))"),
    ("restarted_iterator", 5, "iter makes", "def get():\n    return next(iter(ds))\nget()\nget()"),
    (
        "restarted_iterator",
        5,
        "make_one_shot_iterator makes",
        f"def get():\n    return ds.make_one_shot_iterator().get_next()\n{STEPS}sess.run(get())",
    ),
    (
        "restarted_iterator",
        6,
        "iter makes",
        "@tf.function\ndef get():\n    return iter(ds).get_next()[0]\n"
        "t = get()\nt.eval()\nt.eval()",
    ),
    (
        "restarted_iterator.shuffled",
        6,
        "never gets past",
        f"ds = ds.shuffle(60000)\n{STEPS}step(next(iter(ds)))",
    ),
    (
        "repeated_random_numbers",
        4,
        "random_flip_left_right has a seed",
        f"ds = ds.map({FLIP.format(', seed=1')})\n{EPOCHS}",
    ),
    (
        "repeated_random_numbers.global",
        5,
        "seed on line 4",
        f"tf.random.set_seed(1)\nds = ds.map({FLIP.format('')})\n{EPOCHS}",
    ),
    (
        "random_drawn_once",
        5,
        "np.random.uniform runs only while the map of line 6",
        "def f(a, b):\n    return a * np.random.uniform(), b\nds = ds.map(f)",
    ),
    ("random_drawn_once", 4, "filter", "ds = ds.filter(lambda a, b: random.random() < 0.5)"),
    (
        "extra_axis.producer",
        4,
        "line 5",
        "row = tf.train.slice_input_producer([x])\nrows = tf.train.batch([row], 8)",
    ),
    (
        "extra_axis.py_function",
        5,
        "line 6",
        "def f(a, b):\n    a = tf.py_function(g, [a], [tf.int32])\n    return a, b\nds = ds.map(f)",
    ),
    (
        "extra_axis.py_function",
        4,
        "numpy_function",
        "ds = ds.map(lambda a, b: (tf.numpy_function(g, [a], [tf.float32]), b))",
    ),
    ("extra_axis.slices", 4, "60,000 rows", "d = tf.data.Dataset.from_tensor_slices([x]).batch(8)"),
    ("extra_axis.fetch", 5, "line 6", GRAPH + "a = sess.run([image])\nsess.run(op, {inputs: a})"),
]

QUIET = {
    "a good pipeline": "ds = ds.cache().shuffle(60000).map(f).batch(32).prefetch(1)\nmodel.fit(ds)",
    "an assumed buffer": "ds = ds.shuffle(buffer_size).batch(32)",
    "data of unknown size": f"d = {RECORDS}.shuffle(10).batch(32)",
    "arrays that were shuffled": "np.random.shuffle(x)\nds = ds.shuffle(100)",
    "a second, full shuffle": "ds = ds.shuffle(60000).shuffle(100)",
    "evaluation": "model.evaluate(ds.batch(32).shuffle(5))",
    "a toy": "d = tf.data.Dataset.range(10).repeat(2).batch(2).shuffle(3)",
    "a stand-in": "model.fit(dataset.map(f).batch(32).shuffle(9))",
    "an unknown function": "model.fit(prepare(ds).map(f).batch(32))",
    "sequences that are batched again": "ds = ds.batch(100).shuffle(600).batch(8)",
    "a shuffle on both sides of batch": "ds = ds.shuffle(60000).batch(8).shuffle(9)",
    "an assumed number of epochs": "ds = ds.repeat(epochs).shuffle(60000)",
    "a shuffle in another branch": "if debug:\n    ds = ds.shuffle(9)\nmodel.fit(ds.batch(8))",
    "a model with state": "model = LSTM(8, stateful=True)\nmodel.fit(ds.batch(8))",
    "a cache after take": "ds = ds.repeat().take(9).cache()",
    "a buffer of names": DECODE + "files = files.shuffle(10000).map(decode)",
    "steps for endless data": "model.fit(ds.shuffle(60000).repeat(), steps_per_epoch=9)",
    "options that may hold steps": "model.fit(ds.shuffle(60000).repeat(), **options)",
    "an assumed repeat": "ds = ds.shuffle(60000)\nif loop:\n    ds = ds.repeat()\nmodel.fit(ds)",
    "an Estimator": "estimator.train(lambda: ds.shuffle(60000).repeat())",
    "steps that fit": "model.fit(ds.shuffle(60000).batch(32), epochs=9, steps_per_epoch=625)",
    "an assumed batch size": "model.fit(ds.shuffle(60000).batch(n), steps_per_epoch=10**6)",
    "one fetch": GRAPH + STEPS + "sess.run([image, label])",
    "two elements in a row": GRAPH + "sess.run(image)\nsess.run(image)",
    "fetches in two branches": GRAPH + "for i in range(4):\n    if i % 2:\n        image.eval()\n"
    "    else:\n        label.eval()",
    "a model's variable": f"{GRAPH}m = Net(image, label)\n{STEPS}sess.run(m.loss)\n    m.lr.eval()",
    "fed tensors": f"{GRAPH}{STEPS}a = sess.run(image)\n    sess.run(f(image), {{image: a}})",
    "one look": "batch = next(iter(ds))",
    "one iterator": f"it = iter(ds)\n{STEPS}step(next(it))",
    "an iterator for each epoch": f"{STEPS}it = iter(ds)\n    for j in range(9):\n        next(it)",
    "a graph's iterator for each epoch": f"{STEPS}t = ds.make_one_shot_iterator().get_next()\n"
    "    while True:\n        sess.run(t)",
    "an iterator that is renewed at its end": f"it = iter(ds)\n{STEPS}try:\n        next(it)\n"
    "    except StopIteration:\n        it = iter(ds)\n        next(it)",
    "another dataset in each turn": f"{STEPS}next(iter(ds.skip(i)))",
    "no seed": f"ds = ds.map({FLIP.format('')})\n{EPOCHS}",
    "a seed after the map": f"ds = ds.map({FLIP.format('')})\ntf.random.set_seed(1)\n{EPOCHS}",
    "a seed after a shuffle": f"ds = ds.shuffle(60000).map({FLIP.format(', seed=1')})\n{EPOCHS}",
    "a seed under repeat": f"ds = ds.map({FLIP.format(', seed=1')}).repeat()\n{EPOCHS}",
    "a generator": "tf.random.set_seed(1)\ng = tf.random.Generator.from_seed(1)\n"
    f"ds = ds.map(lambda a, b: a + g.normal([]))\n{EPOCHS}",
    "a seed in a py_function": "def g(a):\n    return tf.random.uniform([], seed=1)\n"
    f"ds = ds.map(lambda a, b: tf.py_function(g, [a], tf.float32))\n{EPOCHS}",
    "NumPy in a py_function": "@tf.numpy_function(Tout=tf.float32)\ndef f(a, b):\n"
    "    return a * np.random.uniform()\nds = ds.map(f)",
    "noise that was drawn before": "w = np.random.rand(3)\nds = ds.map(lambda a, b: a * w.mean())",
    "a list that is batched": "rows = tf.train.batch(tf.train.slice_input_producer([x]), 8)",
    "an unpacked list": "row, = tf.train.slice_input_producer([x])\ntf.train.batch([row], 8)",
    "a list as the result": "ds = ds.map(lambda a, b: tf.py_function(g, [a], [tf.float32]))",
    "a list of one name": "d = tf.data.Dataset.from_tensor_slices([path]).batch(8)",
    "a fetched list that is unpacked": GRAPH + "a = sess.run([image])\nsess.run(op, {p: a[0]})",
}


@pytest.mark.parametrize(("key", "line", "words", "code"), HINTED)
def test_a_hint_states_what_happens_at_its_line(key, line, words, code):
    [hint] = hints_on(code)
    assert (hint.key, hint.code, hint.line) == (f"hint.{key}", key.partition(".")[0], line)
    assert words in hint.title(Text("en"))
    assert all(hint.title(Text(lang)) and hint.advice(Text(lang)) for lang in LANGUAGES)
    assert hint.pipelines
    assert not hint.lesson or parse_link(hint.lesson).program


def test_every_sentence_has_a_case():
    titles = {key for key in catalogue("en") if key.startswith("hint.") and key.endswith(".title")}
    assert titles == {f"hint.{case[0]}.title" for case in HINTED}


@pytest.mark.parametrize("case", QUIET)
def test_no_hint_where_it_would_be_noise(case):
    assert hints_on(QUIET[case]) == []


def test_a_line_that_builds_two_pipelines_gets_one_hint():
    [hint] = hints_on("def make(n):\n    return ds.shuffle(9).batch(n)\na = make(8)\nb = make(4)")
    assert hint.pipelines == ("a", "b")


def test_a_notebook_gets_hints():
    cell = {"cell_type": "code", "source": START + STEPS + "step(next(iter(ds)))"}
    source = json.dumps({"cells": [cell], "nbformat": 4})
    assert [hint.code for hint in hints(reading_of(source, {}))] == ["restarted_iterator"]


def test_a_reading_that_outlives_its_tree_gets_the_same_hints():
    source = START + STEPS + "step(next(iter(ds)))"
    reading = reading_of(source, {})
    outline.cache_clear()
    assert [hint.code for hint in hints(reading)] == ["restarted_iterator"]


@pytest.mark.parametrize(
    ("code", "query"),
    [
        (
            "d = tf.data.Dataset.range(5000).repeat().shuffle(100).batch(16)",
            "n=5000&shards=1&bytes_per_example=8&buffer_size=100&batch_size=16",
        ),
        (
            "d = tf.data.Dataset.range(10**7).shuffle(1000)",
            "n=5000000&shards=1&bytes_per_example=8&buffer_size=500",
        ),
        (
            "d = tf.data.Dataset.range(4).batch(2).shuffle(2)",
            "n=4&classes=4&shards=1&buffer_size=1&batch_size=2",
        ),
        (
            "d = tf.data.Dataset.list_files(['a', 'b', 'c'])\n"
            "d = d.interleave(tf.data.TFRecordDataset, 2).shuffle(500).batch(batch_size)",
            "shards=3&cycle_length=2&buffer_size=500&shuffle_shards=true",
        ),
        (
            "d = tf.keras.utils.text_dataset_from_directory('texts', batch_size=16)",
            "shards=1&buffer_size=128&batch_size=16&stored=at_random",
        ),
        (
            "_, r = tf.TFRecordReader().read(tf.train.string_input_producer(['a', 'b']))\n"
            "b = tf.train.shuffle_batch([r], 8, 900, 300)",
            "shards=2&buffer_size=300&batch_size=8&shuffle_shards=true",
        ),
    ],
)
def test_the_link_to_mixing_has_the_sizes_that_the_code_states(code, query):
    link = mixing_link(reading_of(code, {}).pipelines[0])
    assert dict(parse_qsl(urlsplit(link).query)) == dict(parse_qsl(query))
    assert mixing.described(parse_link(link).values)


def test_a_small_buffer_links_to_its_real_sizes():
    [hint] = hints_on("ds = ds.shuffle(100).batch(32)")
    values = parse_link(hint.lesson).values
    assert [values[name] for name in ("n", "buffer_size", "batch_size")] == [60_000, 100, 32]


def test_a_pipeline_that_does_not_shuffle_has_no_link():
    assert mixing_link(reading_of(START, {}).pipelines[0]) is None


def test_the_link_knows_the_ranges_of_the_page():
    settings = [setting for setting in mixing.LESSON.settings if setting.name in RANGES]
    assert {setting.name: (setting.low, setting.high) for setting in settings} == RANGES
