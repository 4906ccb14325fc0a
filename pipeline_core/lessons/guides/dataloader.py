"""The guide to /dataloader."""

from pipeline_core.lessons.dataloader import LESSON
from pipeline_core.lessons.guides.goals import choose, watch_for
from pipeline_core.lessons.guides.part import Part, Prediction

_PRESETS = LESSON.presets

GUIDE = (
    Part("workers", {}, watch_for("arrived")),
    Part(
        "shuffle",
        {},
        choose(lambda values: values["api"] == "data"),
        changes=("api",),
        compare="api",
        at_end=True,
    ),
    Part(
        "order",
        {"shuffle": False, "n": 9, "num_threads": 3},
        choose(lambda values: values["num_workers"] > 2),
        changes=("num_workers",),
        compare="api",
        at_end=True,
    ),
    Part(
        "predict",
        _PRESETS["copied"] | {"num_workers": 0},
        prediction=Prediction(
            "batch",
            ("[0 1] [2 3]", "[0 2] [1 3]", "[0 1] [0 1]", "[0 0] [1 1]"),
            changes={"num_workers": 2},
        ),
        compare="drop_last",
        at_end=True,
    ),
    Part(
        "drop_last",
        _PRESETS["drop_last"] | {"drop_last": False},
        choose(lambda values: values["drop_last"], watch_for("dropped_last", nth=2)),
        changes=("drop_last",),
        compare="num_workers",
    ),
    Part(
        "state",
        _PRESETS["lost_state"],
        choose(lambda values: values["persistent_workers"]),
        changes=("persistent_workers",),
        compare="persistent_workers",
        at_end=True,
    ),
    Part("remember", {}, at_end=True, panels=("quiz",)),
)
