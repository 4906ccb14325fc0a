"""A dataset of real size, and the sharded pipeline that reads it."""

from pipeline_core.engine.philox import MAX_SEED
from pipeline_core.lessons.lesson import Lesson
from pipeline_core.lessons.settings import UPLOAD, Flag, FreeText, Number, OneOf, Values
from pipeline_core.lessons.uploads import Uploads
from pipeline_core.mixing.labelling import Labelling
from pipeline_core.mixing.score import (
    MAX_CLASSES,
    MAX_EXAMPLES,
    LabelledData,
    Pipeline,
    Scenario,
    even_shards,
)

MAX_SHARDS = 10_000
_ROUND = [step * 10**power for power in range(10) for step in (1, 2, 5)]
_POWERS_OF_TWO = [2**power for power in range(17)]


def pipeline(values: Values, shard_sizes: tuple[int, ...] = ()) -> Pipeline:
    names = "shuffle_shards", "cycle_length", "buffer_size", "batch_size", "seed"
    sizes = shard_sizes or even_shards(values["n"], values["shards"])
    return Pipeline(sizes, *(values[name] for name in names))


def described(values: Values) -> Scenario:
    """Raises ValueError, with a key of the catalogue, if the settings contradict each other."""
    if max(values["classes"], values["shards"]) > values["n"]:
        raise ValueError("mixing.too_few")
    data = LabelledData(values["n"], values["classes"], values["stored"] == "by_class")
    names = tuple(map(str, range(data.classes)))
    return Scenario(data, pipeline(values), names, values["bytes_per_example"])


def uploaded(values: Values, label: str, found: Labelling) -> Scenario:
    data = LabelledData(sum(found.shard_sizes), len(found.names), own=found.labels, feature=label)
    return Scenario(data, pipeline(values, found.shard_sizes), found.names, found.bytes_per_example)


def _own_shards(uploads: Uploads) -> str:
    lines = [f"files = tf.constant({list(uploads.contents)})"]
    compressions = [found.compression for found in uploads.inspections]
    option, take = f", {compressions[0]!r}" * bool(compressions[0]), ""
    if len(set(compressions)) > 1:
        lines.append(f"compressions = tf.constant({compressions})")
        option = ", compressions[k]"
    if any(found.damage for found in uploads.inspections):
        sound = [found.records for found in uploads.inspections]
        lines.append(f"counts = tf.constant({sound}, tf.int64)  # The records before any damage.")
        take = ".take(counts[k])"
    lines += ["", "def shard(k):", f"    return tf.data.TFRecordDataset(files[k]{option}){take}"]
    return "\n".join(lines)


def program(values: Values) -> str:
    if uploads := values["uploads"]:
        count = len(uploads.files)
        opening = _own_shards(uploads)
    else:
        count = values["shards"]
        opening = f"""\
N, SHARDS = {values["n"]}, {count}

def shard(k):  # Stands for TFRecordDataset(files[k]): each example is its position.
    return tf.data.Dataset.range(k * N // SHARDS, (k + 1) * N // SHARDS)"""
    stages = [
        *[f"shuffle({count}, seed={values['seed']})"] * values["shuffle_shards"],
        f"interleave(shard, cycle_length={values['cycle_length']})",
        f"shuffle({values['buffer_size']}, seed={values['seed']})",
        f"batch({values['batch_size']})",
    ]
    lines = "\n".join(f"dataset = dataset.{stage}" for stage in stages)
    return f"""\
import tensorflow as tf

{opening}

dataset = tf.data.Dataset.range({count})
{lines}

print(next(iter(dataset))[:12].numpy())
"""


def neighbour(name: str, value: int, direction: int) -> int:
    """The next round value of a setting, upward for 1 or downward for -1, within its range."""
    setting = next(s for s in LESSON.settings if s.name == name and isinstance(s, Number))
    stops = _POWERS_OF_TWO if name == "batch_size" else _ROUND
    beyond = (stop for stop in stops[::direction] if (stop - value) * direction > 0)
    return max(setting.low, min(setting.high, next(beyond, value)))


def unused(values: Values) -> list[str]:
    invented = ["n", "classes", "stored", "shards", "bytes_per_example"]
    return ["upload", *(invented if values["uploads"] else ["label"])]


LESSON = Lesson(
    "mixing",
    (
        Number("n", 60_000, 2, MAX_EXAMPLES),
        Number("classes", 10, 1, MAX_CLASSES),
        Number("shards", 60, 1, MAX_SHARDS),
        Number("bytes_per_example", 785, 1, 10**9),
        OneOf("stored", "by_class", ("by_class", "at_random")),
        Flag("shuffle_shards", False),
        Number("cycle_length", 1, 1, MAX_SHARDS),
        Number("buffer_size", 10_000, 1, 10**9),
        Number("batch_size", 32, 2, 65_536),
        Number("seed", 1, 0, MAX_SEED),
        Number("distance", 10, 1, 90),
        FreeText("label", ""),
        UPLOAD,
    ),
    program,
    unused,
    {
        "mnist": {},
        "cifar10": {"n": 50_000, "shards": 50, "bytes_per_example": 3073, "batch_size": 128},
        "imagenet": {
            "n": 1_281_167,
            "classes": 1000,
            "shards": 1024,
            "bytes_per_example": 110_000,
            "batch_size": 256,
        },
    },
)
