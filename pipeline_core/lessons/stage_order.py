"""Two pipelines with the same data and seed, whose stages stand in different orders."""

from itertools import permutations
from textwrap import indent

from pipeline_core.lessons import snippets
from pipeline_core.lessons.lesson import Comparison, Control, Lesson
from pipeline_core.lessons.settings import Flag, Number, Order, Values, chance, seed

STAGES = ("shuffle", "batch", "repeat", "cache", "split")
_SETTINGS = {
    "shuffle": ["buffer_size", "seed", "reshuffle_each_iteration"],
    "batch": ["batch_size"],
    "repeat": ["count"],
    "split": ["take"],
}


def _pipeline(name: str, values: Values) -> tuple[list[str], list[str]]:
    """Its lines, and the names of the datasets that it ends in."""
    calls = {
        "shuffle": snippets.shuffle_call(values),
        "batch": f"batch({values['batch_size']})",
        "repeat": f"repeat({values['count']})",
        "cache": "cache()",
    }
    lines, ends = [f"{name} = tf.data.Dataset.from_tensor_slices(data)"], [name]
    for stage in values[name]:
        if stage == "split":
            ends = [f"{name}_train", f"{name}_val"]
            lines.append(f"{ends[0]} = {name}.take({values['take']})")
            lines.append(f"{ends[1]} = {name}.skip({values['take']})")
        else:
            lines += [f"{end} = {end}.{calls[stage]}" for end in ends]
    return lines, ends


def program(values: Values) -> str:
    blocks = [snippets.V2.rstrip(), snippets.numbers(values["n"])]
    for name in ("a", "b"):
        lines, ends = _pipeline(name, values)
        prints = "\n".join(f'print("{end}:", [x.numpy().tolist() for x in {end}])' for end in ends)
        if values["epochs"] > 1:
            prints = f"for epoch in range({values['epochs']}):\n{indent(prints, '    ')}"
        blocks.append("\n".join([*lines, prints]))
    return "\n\n".join(blocks) + "\n"


def unused(values: Values) -> list[str]:
    used = {*values["a"], *values["b"]}
    return [
        "scheduler",
        *(name for stage, names in _SETTINGS.items() if stage not in used for name in names),
        *([] if "shuffle" in used and values["seed"] is None else ["schedule_seed"]),
    ]


def _other_orders(values: Values) -> list[tuple[str, ...]]:
    """They follow from pipeline a, so that the rows stay put while b changes."""
    stages = values["a"]
    fewer = [tuple(other for other in stages if other != stage) for stage in stages]
    return [*permutations(stages), *fewer][:4]


LESSON = Lesson(
    "stage_order",
    (
        Order("a", ("shuffle", "batch"), STAGES),
        Order("b", ("batch", "shuffle"), STAGES),
        Number("n", 8, 1, 12),
        Number("buffer_size", 8, 1, 24),
        Number("batch_size", 2, 1, 6),
        Number("count", 2, 1, 3),
        Number("take", 4, 0, 12),
        Number("epochs", 1, 1, 3),
        Flag("reshuffle_each_iteration", True),
        seed(42),
        *chance(),
    ),
    program,
    unused,
    {
        "frozen_groups": {},
        "blurred_epochs": {
            "a": ("shuffle", "repeat"),
            "b": ("repeat", "shuffle"),
            "n": 5,
            "buffer_size": 5,
        },
        "short_batches": {"a": ("batch", "repeat"), "b": ("repeat", "batch"), "n": 5},
        "cached_order": {
            "a": ("cache", "shuffle"),
            "b": ("shuffle", "cache"),
            "n": 5,
            "buffer_size": 5,
            "epochs": 3,
        },
        "leaking_split": {
            "a": ("shuffle", "split"),
            "b": ("split", "shuffle"),
            "n": 6,
            "buffer_size": 6,
        },
    },
    (
        Comparison("b", _other_orders, output="b"),
        Comparison("reshuffle_each_iteration", lambda values: [True, False], output="a"),
    ),
    (
        Control("a", "input"),
        Control("buffer_size", "buffer"),
        Control("b", "input", lane=1),
        Control("epochs", "output", lane=1),
    ),
)
