"""What the pages make of a visitor's files."""

import gzip
from random import Random

import numpy as np
import pytest

from pipeline_core import run
from pipeline_core.lessons import mixing, tfrecord
from pipeline_core.mixing.labelling import labelling
from pipeline_core.mixing.report import warning
from pipeline_core.records.feature_choice import label_names
from pipeline_core.text import Text
from tests.support.records import example, file, uploads

GOOD = file([example(id=[i]) for i in range(1, 5)])


def picture(i):
    return [Random(i).randbytes(100 + i)]


def imagenet(i):
    return {
        "image/channels": [3],
        "image/class/label": [i // 10],
        "image/class/synset": [b"n%d" % (i // 10)],
        "image/encoded": picture(i),
        "image/filename": [b"n01440764_%d.JPEG" % i],
        "image/height": [300 + i % 2],
        "image/object/bbox/label": [i // 10] * (i % 3),
    }


def shards(features, count=1):
    records = [example(**features(i)) for i in range(30)]
    size = len(records) // count
    return uploads({str(k): file(records[k * size : (k + 1) * size]) for k in range(count)})


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    ("features", "label"),
    [
        (lambda i: {"image": picture(i), "image_name": [b"%d" % i], "target": [i // 10]}, "target"),
        (imagenet, "image/class/label"),
        (lambda i: {"id": [i], "height": [i % 2], "species": [b"%d" % (i // 10)]}, "species"),
        (lambda i: {"label_id": [i], "num_classes": [3], "y": [i // 10 * 1.0]}, "y"),
        (lambda i: {"fold": [i % 2], "classId": [i // 10]}, "classId"),
    ],
)
def test_the_first_choice_of_label_is_the_class(features, label, count):
    files = shards(features, count)
    assert label_names(files.inspections)[0] == label
    found = labelling(list(files.contents.values()), label)
    assert np.frombuffer(found.labels, np.int32).tolist() == [i // 10 for i in range(30)]


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ([[0, 0, 1], [0, 1, 0], [1, 0, 0]], ["2", "1", "0"]),
        ([[0.05, 0.05, 0.9], [0.1, 0.8, 0.1], [0.05, 0.9, 0.05]], ["2", "1", "1"]),
        ([[0, 1, 1], [0, 0, 0], [0, 1, 0]], ["1+2", "[]", "1"]),
        ([[1, 1], [1], [0, 1], [7, 1]], ["1", "1", "0", "7"]),
        ([[float("nan")], [float("nan")], [2.0]], ["–", "–", "2"]),
    ],
    ids=["one-hot", "smoothed", "multi-hot", "lists of classes", "NaN"],
)
def test_the_class_of_a_list(rows, names):
    found = labelling([file([example(label=row) for row in rows])], "label")
    assert [found.names[k] for k in np.frombuffer(found.labels, np.int32)] == names
    assert len(found.names) == len(set(names))


@pytest.mark.parametrize(
    ("label", "start"),
    [("image/filename", "Nearly every"), ("image/channels", "All 30"), ("image/class/label", "")],
)
def test_a_label_that_cannot_show_mixing_is_warned_of(label, start):
    found = labelling(list(shards(imagenet).contents.values()), label)
    said = warning(mixing.uploaded(mixing.LESSON.link().values, label, found), Text("en"))
    assert " ".join(said.split()[:2]) == start


def printed(files):
    link = tfrecord.LESSON.link(uploads=files.read_by("tfrecord"), fetches=2)
    result = run(link.program, **link.inputs)
    assert result.outcome == "ok", result.message
    return [
        line.removeprefix("dataset: ").split(" queue:")[0].strip()
        for line in result.stdout.splitlines()
    ]


@pytest.mark.parametrize(
    ("features", "values"),
    [
        (imagenet, ["b'n01440764_0.JPEG'", "b'n01440764_1.JPEG'"]),
        (lambda i: {"a": [3], "name": [b"%d" % i], "number": [i]}, ["0", "1"]),
        (lambda i: {"a": [3], "row": [i, 1, 2, 3]}, ["[0 1 2]", "[1 1 2]"]),
        (lambda i: {"a": [3], "image": [bytes(200 + i)]}, ["234", "235"]),
    ],
)
def test_the_lesson_prints_what_tells_records_apart(features, values):
    assert printed(shards(features)) == values


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (gzip.compress(b"", mtime=0), "empty"),
        (b"These are my records.\n", "foreign"),
        (GOOD[:20], "damaged"),
    ],
)
def test_a_file_without_records_is_left_out_except_in_the_playground(data, reason):
    files = uploads({"README.txt": data, 'it\'s "好" [1]*': GOOD})
    assert printed(files) == ["1", "2"]
    assert files.skipped_by("tfrecord") == files.skipped_by("mixing") == {"README.txt": reason}
    assert files.read_by("playground").contents == files.contents
    assert uploads({"alone": data}).read_by("tfrecord") is None


def test_one_reader_takes_the_compression_of_the_first_file_with_records():
    files = uploads({"a": b"", "b": gzip.compress(GOOD), "c": GOOD})
    assert printed(files) == ["1", "2"]
    assert files.skipped_by("tfrecord") == {"a": "empty", "c": "compression"}
    assert files.skipped_by("mixing") == {"a": "empty"}


def test_the_matching_program_reads_the_records_that_are_charted():
    packed = gzip.compress(GOOD)
    contents = {"a": GOOD[:-1], "b": GOOD, "c": b"text", "d": packed[:-8] + bytes(8)}
    files = uploads(contents).read_by("mixing")
    link = mixing.LESSON.link(uploads=files, cycle_length=2, buffer_size=3, shuffle_shards=True)
    # A second pass would reshuffle, so the last line is replaced.
    ids = "tf.io.parse_example(b, {'id': tf.io.FixedLenFeature([], tf.int64)})['id'].numpy()"
    program = f"{link.program.rpartition('print')[0]}for b in dataset: print({ids})"
    result = run(program, **link.inputs)
    found = labelling(list(files.contents.values()), "id")
    scenario = mixing.uploaded(link.values, "id", found)
    charted = scenario.data.labels()[scenario.pipeline.order()] + 1
    assert (found.shard_sizes, result.stdout) == ((3, 4), f"{charted}\n")
