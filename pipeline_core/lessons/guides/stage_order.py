"""The guide to /stage_order."""

from pipeline_core.lessons.guides.goals import choose, watch_to_the_end, watch_until
from pipeline_core.lessons.guides.part import Part, Prediction
from pipeline_core.lessons.settings import Values
from pipeline_core.lessons.stage_order import LESSON

_LEAKING = LESSON.presets["leaking_split"]


def _splits_one_order(values: Values) -> bool:
    if values["a"] == ("shuffle", "split"):
        return not values["reshuffle_each_iteration"]
    return bool(values["a"] == ("split", "shuffle"))


GUIDE = (
    Part("groups", {}, watch_to_the_end),
    Part(
        "predict",
        {"n": 6, "buffer_size": 6},
        prediction=Prediction(
            "batch",
            ("[1 3] [2 4] [5 6]", "[4 3] [2 1] [6 5]", "[5 6] [3 4] [1 2]"),
            output=1,
            changes={"a": (), "seed": None},
        ),
    ),
    Part(
        "repeat",
        LESSON.presets["blurred_epochs"],
        choose(lambda values: values["b"] == ("shuffle", "repeat")),
        changes=("b",),
        at_end=True,
    ),
    Part(
        "cache",
        LESSON.presets["cached_order"],
        choose(lambda values: values["b"] == ("cache", "shuffle")),
        changes=("b",),
        at_end=True,
    ),
    Part("leak", _LEAKING, watch_until(lambda step: step.leak_cause)),
    Part(
        "mend",
        _LEAKING,
        choose(_splits_one_order),
        changes=("a", "reshuffle_each_iteration"),
        compare="reshuffle_each_iteration",
        at_end=True,
    ),
    Part("remember", {}, at_end=True, panels=("quiz",)),
)
