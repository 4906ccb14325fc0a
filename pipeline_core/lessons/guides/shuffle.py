"""The guide to /shuffle."""

from pipeline_core.lessons.guides.goals import choose, get_order, steer, watch_for
from pipeline_core.lessons.guides.part import Part, Prediction
from pipeline_core.lessons.shuffle import LESSON

GUIDE = (
    Part("fill", {}, watch_for("buffered", nth=5)),
    Part(
        "mix",
        {},
        get_order(lambda names: any(int(name) > 12 for name in names[:4])),
        changes=("buffer_size",),
        at_end=True,
    ),
    Part(
        "predict",
        {"n": 12, "buffer_size": 3, "seed": None},
        prediction=Prediction("batch", ("4 1 2 3", "1 2 7 3", "3 4 1 6", "3 1 3 2")),
    ),
    Part(
        "late",
        {"n": 6, "buffer_size": 3, "batch_size": 3, "seed": None},
        steer(lambda names: names[-1] == "1", count=6),
        manual=True,
        panels=("outcomes",),
    ),
    Part(
        "epochs",
        LESSON.presets["epochs"],
        choose(lambda values: not values["reshuffle_each_iteration"]),
        changes=("reshuffle_each_iteration",),
        compare="reshuffle_each_iteration",
        at_end=True,
    ),
    Part(
        "remainder",
        {"n": 10},
        choose(lambda values: values["drop_remainder"], watch_for("dropped")),
        changes=("drop_remainder",),
        compare="drop_remainder",
    ),
    Part("remember", {}, at_end=True, panels=("quiz",)),
)
