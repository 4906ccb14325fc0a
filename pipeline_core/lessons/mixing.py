"""A dataset of real size, and the sharded pipeline that reads it."""

from collections.abc import Callable

from pipeline_core.engine.philox import MAX_SEED
from pipeline_core.lessons.lesson import Lesson, Link
from pipeline_core.lessons.settings import UPLOAD, Flag, FreeText, Number, OneOf, Values
from pipeline_core.lessons.uploads import Uploads
from pipeline_core.mixing.labelling import Labelling, labelling
from pipeline_core.mixing.score import (
    MAX_CLASSES,
    MAX_EXAMPLES,
    LabelledData,
    Pipeline,
    Scenario,
    even_shards,
)
from pipeline_core.progress import Progress, silent
from pipeline_core.records.feature_choice import label_names
from pipeline_core.text import BadInput

MAX_SHARDS = 10_000
_ROUND = tuple(step * 10**power for power in range(10) for step in (1, 2, 5))
_POWERS_OF_TWO = tuple(2**power for power in range(17))
# The values between which a setting's buttons move. Steps of 1 would be of no use at these sizes.
STOPS = dict.fromkeys(("n", "classes", "shards", "bytes_per_example", "buffer_size"), _ROUND)
STOPS |= dict.fromkeys(("batch_size", "cycle_length"), _POWERS_OF_TWO)
STOPS["distance"] = (1, 2, 5, *range(10, 100, 10))


def pipeline(values: Values, shard_sizes: tuple[int, ...] = ()) -> Pipeline:
    names = "shuffle_shards", "cycle_length", "buffer_size", "batch_size", "seed"
    sizes = shard_sizes or even_shards(values["n"], values["shards"])
    return Pipeline(sizes, *(values[name] for name in names))


def described(values: Values) -> Scenario:
    """Raises BadInput if the settings contradict each other."""
    if max(values["classes"], values["shards"]) > values["n"]:
        raise BadInput("mixing.too_few", {})
    data = LabelledData(values["n"], values["classes"], values["stored"] == "by_class")
    names = tuple(map(str, range(data.classes)))
    return Scenario(data, pipeline(values), names, values["bytes_per_example"])


def uploaded(values: Values, label: str, found: Labelling) -> Scenario:
    data = LabelledData(sum(found.shard_sizes), len(found.names), own=found.labels, feature=label)
    return Scenario(data, pipeline(values, found.shard_sizes), found.names, found.bytes_per_example)


def labels_offered(link: Link) -> list[str]:
    return label_names(link.uploads.inspections) if link.uploads else []


def chosen_label(link: Link) -> str:
    names = labels_offered(link)
    return link.values["label"] if link.values["label"] in names else next(iter(names), "")


def read_labels(link: Link, progress: Progress = silent) -> Labelling:
    assert link.uploads
    return labelling(list(link.uploads.contents.values()), link.values["label"], progress)


def scenario(link: Link, read: Callable[[Link], Labelling] = read_labels) -> Scenario:
    """Raises BadInput. `read` gets a link without other settings, so that it can be cached."""
    if link.uploads is None:
        return described(link.values)
    if not (label := chosen_label(link)):
        raise BadInput("uploads.no_label", {})
    found = read(LESSON.link(uploads=link.uploads, upload=True, label=label))
    return uploaded(link.values, label, found)


def target(link: Link) -> float:
    """The score that the advice aims at."""
    return 1 - int(link.values["distance"]) / 100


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
