"""`Dataset.shuffle` and `batch`: a buffer that fills in order and is picked at random."""

from pipeline_core.lessons import snippets
from pipeline_core.lessons.lesson import Comparison, Control, Lesson
from pipeline_core.lessons.settings import Flag, Number, Values, chance, seed


def program(values: Values) -> str:
    lines = [snippets.numbers(values["n"]), "dataset = tf.data.Dataset.from_tensor_slices(data)"]
    if values["buffer_size"] is not None:
        lines.append(f"dataset = dataset.{snippets.shuffle_call(values)}")
    item = "element"
    if values["batch_size"] is not None:
        drop = ", drop_remainder=True" if values["drop_remainder"] else ""
        lines.append(f"dataset = dataset.batch({values['batch_size']}{drop})")
        item = "batch"
    loop = [f"for {item} in dataset:", f"    print({item})"]
    if values["epochs"] > 1:
        header = [f"for epoch in range(1, {values['epochs'] + 1}):", '    print(f"epoch {epoch}:")']
        loop = header + [f"    {line}" for line in loop]
    return "\n".join([snippets.V2, *lines, "", *loop, ""])


def unused(values: Values) -> list[str]:
    return [
        "scheduler",
        *(["seed", "reshuffle_each_iteration"] if values["buffer_size"] is None else []),
        *(["drop_remainder"] if values["batch_size"] is None else []),
        *([] if values["buffer_size"] and values["seed"] is None else ["schedule_seed"]),
    ]


LESSON = Lesson(
    "shuffle",
    (
        Number("n", 16, 1, 64),
        Number("buffer_size", 4, 1, 100, optional=True),
        Number("batch_size", 4, 1, 16, optional=True),
        Number("epochs", 1, 1, 4),
        Flag("drop_remainder", False),
        Flag("reshuffle_each_iteration", True),
        seed(42),
        *chance(),
    ),
    program,
    unused,
    {
        "small_buffer": {},
        "buffer_of_one": {"buffer_size": 1},
        "whole_dataset": {"buffer_size": 16},
        "remainder": {"n": 10, "drop_remainder": True},
        "epochs": {"n": 8, "epochs": 3},
        "no_reshuffle": {"n": 8, "epochs": 3, "reshuffle_each_iteration": False},
    },
    (
        Comparison("buffer_size", lambda values: [1, 2, 4, max(1, values["n"] // 2), values["n"]]),
        Comparison("drop_remainder", lambda values: [False, True]),
        Comparison("reshuffle_each_iteration", lambda values: [True, False]),
    ),
    (
        Control("n", "input"),
        Control("buffer_size", "buffer"),
        Control("batch_size", "output"),
        Control("epochs", "output"),
    ),
)
