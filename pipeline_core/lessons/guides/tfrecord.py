"""The guide to /tfrecord."""

from pipeline_core.lessons import samples
from pipeline_core.lessons.guides.goals import choose, watch_for, watch_to_the_end
from pipeline_core.lessons.guides.part import Part, Prediction
from pipeline_core.lessons.tfrecord import LESSON

GUIDE = (
    Part("same", {}, watch_to_the_end),
    Part("spec", {}, watch_for("arrived"), sample=samples.WRONG_KEY),
    Part("map", {}, watch_for("arrived", nth=2), sample=samples.PYTHON_IN_MAP),
    Part(
        "predict",
        {"n": 3, "fetches": 3, "repeat": True},
        compare="repeat",
        prediction=Prediction("ending", ("runs_out", "hangs", "finishes"), changes={"fetches": 5}),
    ),
    Part(
        "ends",
        LESSON.presets["one_ends"],
        choose(lambda values: values["repeat"] and values["num_epochs"] == 1),
        changes=("repeat", "num_epochs"),
        compare="repeat",
        at_end=True,
    ),
    Part(
        "sizes",
        LESSON.presets["shuffled"],
        choose(lambda values: values["capacity"] == values["buffer_size"]),
        changes=("capacity",),
        compare="capacity",
        at_end=True,
    ),
    Part("remember", {}, at_end=True, panels=("quiz",)),
)
