"""The im2txt input pipeline in small: file names, a reader, parsing threads and `batch_join`."""

from pipeline_core.lessons import snippets
from pipeline_core.lessons.lesson import Comparison, Control, Lesson
from pipeline_core.lessons.settings import Flag, Number, Values, chance, seed


def program(values: Values) -> str:
    finite, size = values["num_epochs"] is not None, values["batch_size"]
    body = 'ids, words = sess.run(batch)\nprint("ids", ids, "words", words.tolist())'
    loop = snippets.fetch(None if finite else values["batches"], body)
    initialize, start = values["local_variables_initializer"], values["start_queue_runners"]
    join = snippets.call(
        "batch = tf.train.batch_join", "inputs", batch_size=size, capacity=size, dynamic_pad=True
    )
    return f"""{snippets.V1}
{snippets.captions(values["n"], values["files"])}
{snippets.record_queue("records", values)}
inputs = [parse(records.dequeue()) for _ in range({values["num_threads"]})]
{join}

{snippets.session(loop, finite, initialize, start)}
"""


def unused(values: Values) -> list[str]:
    return [
        "local_variables_initializer" if values["num_epochs"] is None else "batches",
        *([] if values["shuffle"] else ["min_after_dequeue", "seed"]),
    ]


LESSON = Lesson(
    "queue_runners",
    (
        Number("files", 2, 1, 3),
        Number("n", 6, 1, 9),
        Number("num_epochs", 1, 1, 3, optional=True),
        Number("capacity", 4, 1, 16),
        Number("min_after_dequeue", 2, 0, 8),
        Number("num_threads", 2, 1, 4),
        Number("batch_size", 2, 1, 4),
        Number("batches", 2, 1, 6),
        Flag("shuffle", False),
        Flag("start_queue_runners", True),
        Flag("local_variables_initializer", True),
        seed(7),
        *chance(),
    ),
    program,
    unused,
    {
        "one_epoch": {},
        "training": {"shuffle": True, "num_epochs": None, "batches": 3, "schedule_seed": 35},
        "back_pressure": {
            "num_epochs": None,
            "capacity": 1,
            "batch_size": 1,
            "batches": 3,
            "schedule_seed": 33,
        },
        "never_started": {"start_queue_runners": False},
        "not_initialised": {"local_variables_initializer": False},
    },
    (
        Comparison("num_threads", lambda values: [1, 2], races=2, timed=True),
        Comparison("num_epochs", lambda values: [1, 2]),
        Comparison("local_variables_initializer", lambda values: [True, False]),
    ),
    (
        Control("num_epochs", "input"),
        Control("capacity", "queue"),
        Control("num_threads", "worker"),
        Control("batch_size", "output"),
    ),
)
