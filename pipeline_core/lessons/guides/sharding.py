"""The guide to /sharding."""

from pipeline_core.lessons.guides.goals import choose, watch_to_the_end
from pipeline_core.lessons.guides.part import Part, Prediction
from pipeline_core.lessons.sharding import LESSON

_PRESETS = LESSON.presets

GUIDE = (
    Part("shard", {}, watch_to_the_end),
    Part(
        "seed",
        _PRESETS["no_common_seed"],
        choose(lambda values: values["seed"] is not None),
        changes=("seed",),
        compare="seed",
        at_end=True,
    ),
    Part(
        "files",
        _PRESETS["by_file"] | {"by_file": False},
        choose(lambda values: values["by_file"]),
        changes=("by_file",),
        compare="by_file",
        at_end=True,
    ),
    Part(
        "predict",
        {"api": "dataloader", "n": 6, "batch_size": 3, "shuffle": False},
        prediction=Prediction("batch", ("1 3 4", "3 4 0", "1 3 0", "1 3 3"), 1, {"n": 5}),
        compare="drop_last",
        at_end=True,
    ),
    Part(
        "set_epoch",
        _PRESETS["no_set_epoch"],
        choose(lambda values: values["set_epoch"]),
        changes=("set_epoch",),
        compare="set_epoch",
        at_end=True,
    ),
    Part(
        "unequal",
        _PRESETS["unequal"],
        choose(lambda values: values["sampler"] == "distributed"),
        changes=("sampler",),
        compare="sampler",
        at_end=True,
    ),
    Part("remember", {}, at_end=True, panels=("quiz",)),
)
