"""`tf.train.batch_join` and `shuffle_batch_join`: one thread for each input."""

from pipeline_core.lessons import snippets
from pipeline_core.lessons.lesson import Comparison, Control, Lesson
from pipeline_core.lessons.settings import Flag, Number, OneOf, Values, chance, seed


def _files(values: Values) -> str:
    shards = {
        name: [f"{name[0]}{index + 1}" for index in range(len(numbers))]
        for name, numbers in snippets.shards(values["n"], values["files"]).items()
    }
    producer = snippets.call(
        "names = tf.train.string_input_producer",
        "list(shards)",
        num_epochs=1,
        shuffle=False,
        capacity=values["files"],
    )
    return f"""\
{snippets.literal("shards", shards)}
for name, records in shards.items():
    with tf.io.TFRecordWriter(name) as writer:
        for record in records:
            writer.write(record)

{producer}
inputs = [[tf.TFRecordReader().read(names).value] for _ in range({values["inputs"]})]"""


def program(values: Values) -> str:
    endless = values["input"] == "rows"
    if endless:
        lines = snippets.table(values["inputs"])
        tensors = "[[row] for row in rows]" if values["enqueue_many"] else "rows"
    else:
        lines, tensors = _files(values), "inputs"
    loop = snippets.fetch(values["batches"] if endless else None)
    return f"""{snippets.V1}
{lines}
{snippets.batcher("batch_join", tensors, values)}

{snippets.session(loop, epochs=not endless)}
"""


def unused(values: Values) -> list[str]:
    return [
        *(["n", "files"] if values["input"] == "rows" else ["batches"]),
        *([] if values["shuffle"] else ["min_after_dequeue", "seed"]),
    ]


_FILES = {"input": "files", "inputs": 2, "capacity": 4}

LESSON = Lesson(
    "batch_join",
    (
        OneOf("input", "rows", ("rows", "files")),
        Number("files", 2, 1, 3),
        Number("n", 8, 1, 12),
        Number("inputs", 5, 1, 6),
        Number("capacity", 5, 1, 32),
        Number("min_after_dequeue", 2, 0, 16),
        Number("batch_size", 4, 1, 8),
        Number("batches", 1, 1, 6),
        Flag("enqueue_many", False),
        Flag("allow_smaller_final_batch", False),
        Flag("shuffle", False),
        seed(7),
        *chance(schedule_seed=54217),
    ),
    program,
    unused,
    {
        "five_rows": {},
        "enqueue_many": {"enqueue_many": True, "schedule_seed": 14},
        "full_queue": {"inputs": 3, "capacity": 1, "batches": 3, "schedule_seed": 198},
        "two_files": _FILES | {"schedule_seed": 66},
        "shuffle_batch_join": _FILES | {"shuffle": True, "capacity": 6, "schedule_seed": 0},
    },
    (
        Comparison(
            "inputs", lambda v: [1, 2, v["inputs"] if v["inputs"] > 2 else 5], races=2, timed=True
        ),
        Comparison("enqueue_many", lambda values: [False, True], races=3),
    ),
    (
        Control("enqueue_many", "input"),
        Control("inputs", "thread"),
        Control("capacity", "queue"),
        Control("batch_size", "output"),
    ),
)
