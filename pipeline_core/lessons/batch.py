"""`tf.train.batch` and `shuffle_batch`: threads that all run the same input."""

from pipeline_core.lessons import snippets
from pipeline_core.lessons.lesson import Comparison, Control, Lesson
from pipeline_core.lessons.settings import Flag, Number, OneOf, Values, chance, seed


def _input(values: Values) -> tuple[str, str]:
    """The lines that build the input, and the expression for one example."""
    n = values["n"]
    if values["input"] == "table":
        return snippets.table(5), "rows"
    stream = f"records = list(range(1, {n + 1}))\n" + snippets.call(
        "[record] = tf.train.slice_input_producer",
        "[records]",
        num_epochs=1,
        shuffle=False,
        capacity=n,
    )
    if values["input"] == "stream":
        return stream, "[record]"
    row = "row = tf.fill([record * 3 % 4 + 1], record)  # 1 to 4 copies of its number"
    return f"{stream}\n{row}", "[row]"


def program(values: Values) -> str:
    lines, tensors = _input(values)
    more = {"num_threads": values["num_threads"]}
    if values["dynamic_pad"] and not values["shuffle"]:
        more["dynamic_pad"] = True
    endless = values["input"] == "table"
    loop = snippets.fetch(values["batches"] if endless else None)
    return f"""{snippets.V1}
{lines}
{snippets.batcher("batch", tensors, values, **more)}

{snippets.session(loop, epochs=not endless)}
"""


def unused(values: Values) -> list[str]:
    return [
        "n" if values["input"] == "table" else "batches",
        *(["dynamic_pad"] if values["shuffle"] else ["min_after_dequeue", "seed"]),
    ]


LESSON = Lesson(
    "batch",
    (
        OneOf("input", "table", ("table", "stream", "ragged")),
        Number("n", 8, 1, 24),
        Number("num_threads", 1, 1, 6),
        Number("capacity", 4, 1, 32),
        Number("min_after_dequeue", 2, 0, 16),
        Number("batch_size", 4, 1, 8),
        Number("batches", 1, 1, 6),
        Flag("enqueue_many", False),
        Flag("dynamic_pad", False),
        Flag("allow_smaller_final_batch", False),
        Flag("shuffle", False),
        seed(7),
        *chance(),
    ),
    program,
    unused,
    {
        "copies": {},
        "enqueue_many": {"enqueue_many": True},
        "threads": {"input": "stream", "num_threads": 3, "schedule_seed": 251},
        "padding": {"input": "ragged", "n": 6, "batch_size": 2, "dynamic_pad": True},
        "last_batch": {"input": "stream", "n": 10},
        "shuffle_batch": {"input": "stream", "shuffle": True, "capacity": 6},
    },
    (
        Comparison("enqueue_many", lambda values: [False, True]),
        # A table's rows are tall, and its copies look alike in any order.
        Comparison(
            "num_threads",
            lambda v: [1, 4] if v["input"] == "table" else [1, 2, 4],
            races=2,
            timed=True,
        ),
        Comparison("allow_smaller_final_batch", lambda values: [False, True]),
        Comparison("dynamic_pad", lambda values: [False, True]),
    ),
    (
        Control("input", "input"),
        Control("enqueue_many", "input"),
        Control("num_threads", "worker"),
        Control("batch_size", "output"),
    ),
)
