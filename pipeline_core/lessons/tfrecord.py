"""The same records through `TFRecordDataset` and through queues."""

from pipeline_core.lessons import snippets
from pipeline_core.lessons.lesson import Comparison, Control, Lesson
from pipeline_core.lessons.settings import UPLOAD, Flag, Number, Values, chance, seed
from pipeline_core.lessons.uploads import Uploads
from pipeline_core.records.feature_choice import identifying_feature


def _own_records(uploads: Uploads) -> tuple[str, str]:
    """Lines that name a visitor's files and define `parse`, and how the files are compressed."""
    body = "    return tf.strings.length(record)"
    if feature := identifying_feature(uploads.inspections):
        name, shape, start = feature.name, "", ""
        if feature.length != 1:
            shape, start = str(feature.length), "[:3]"
        body = f"""\
    features = {{{name!r}: tf.io.FixedLenFeature([{shape}], tf.{feature.dtype})}}
    return tf.io.parse_single_example(record, features)[{name!r}]{start}"""
    lines = f"shards = {list(uploads.contents)}\n\ndef parse(record):\n{body}\n"
    return lines, uploads.files[0].inspection.compression


def program(values: Values) -> str:
    records, compression = snippets.captions(values["n"], values["files"]), ""
    show = 'image_id, words = sess.run(example)\n        return f"{image_id} {words}"'
    body = 'print(f"dataset: {fetch(from_dataset):17}queue: {fetch(from_queue)}")'
    if values["uploads"]:
        records, compression = _own_records(values["uploads"])
        show = "return str(sess.run(example))"
        body = body.replace(":17}", ":16} ")  # A visitor's values can fill the column.
    option = f', "{compression}"' if compression else ""
    stages = [f"dataset = tf.data.TFRecordDataset(list(shards){option})"]
    if values["shuffle"]:
        stages.append(f"dataset = dataset.shuffle({values['buffer_size']}, seed={values['seed']})")
    if values["repeat"]:
        stages.append("dataset = dataset.repeat()")
    stages.append("dataset = dataset.map(parse)")
    dataset = "\n".join(stages)
    loop = snippets.fetch(values["fetches"], body)
    return f"""{snippets.V1}
{records}
{dataset}
from_dataset = tf.data.make_one_shot_iterator(dataset).get_next()

{snippets.record_queue("queue", values, compression)}
from_queue = parse(queue.dequeue())

def fetch(example):
    try:
        {show}
    except tf.errors.OutOfRangeError:
        return "OutOfRangeError"

{snippets.session(loop, epochs=values["num_epochs"] is not None)}
"""


def unused(values: Values) -> list[str]:
    return [
        "upload",
        *(["files", "n"] if values["uploads"] else []),
        *([] if values["shuffle"] else ["buffer_size", "min_after_dequeue", "seed"]),
    ]


_SHUFFLED = {"shuffle": True, "n": 6, "fetches": 6, "num_epochs": 1}

LESSON = Lesson(
    "tfrecord",
    (
        Number("files", 1, 1, 2),
        Number("n", 4, 1, 8),
        Number("buffer_size", 2, 1, 8),
        Number("num_epochs", None, 1, 3, optional=True),
        Number("capacity", 2, 1, 8),
        Number("min_after_dequeue", 1, 0, 7),
        Number("fetches", 4, 1, 12),
        Flag("shuffle", False),
        Flag("repeat", False),
        UPLOAD,
        seed(7),
        *chance(schedule_seed=250),
    ),
    program,
    unused,
    {
        "same_order": {},
        "one_ends": {"fetches": 6, "schedule_seed": 265},
        "swapped": {"fetches": 6, "repeat": True, "num_epochs": 1},
        "shuffled": _SHUFFLED | {"capacity": 6, "schedule_seed": 0},
        "matched": _SHUFFLED,
    },
    (
        Comparison("fetches", lambda values: [4, 5]),
        Comparison("repeat", lambda values: [False, True], output="dataset"),
        Comparison("capacity", lambda values: [2, 4, 6], races=2, output="queue"),
    ),
    (
        Control("repeat", "input"),
        Control("fetches", "output"),
        Control("num_epochs", "input", lane=1),
        Control("shuffle", "queue", lane=1),
    ),
)

# One training step, reached in three ways. All three print the same.
_STEP = "step = tf.reduce_sum(batch)"
_LOOP = "for _ in range(2):\n    print(sess.run(step))"
WAYS = {
    "placeholder": f"""{snippets.V1}
batch = tf.placeholder(tf.int32, [2])
{_STEP}

with tf.Session() as sess:
    for data in [1, 2], [3, 4]:
        print(sess.run(step, {{batch: data}}))
""",
    "queue": f"""{snippets.V1}
one = tf.train.slice_input_producer(
    [[1, 2, 3, 4]], shuffle=False)
batch = tf.train.batch(one, 2)
{_STEP}

{snippets.session(_LOOP, epochs=False)}
""",
    "dataset": f"""{snippets.V1}
data = tf.data.Dataset.range(1, 5).batch(2)
it = tf.data.make_one_shot_iterator(data)
batch = it.get_next()
{_STEP}

with tf.Session() as sess:
    for _ in range(2):
        print(sess.run(step))
""",
}
