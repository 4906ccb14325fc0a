"""The guide to /batch_join."""

from pipeline_core.lessons.batch_join import LESSON
from pipeline_core.lessons.guides.goals import choose, steer, watch_batch, watch_to_the_end
from pipeline_core.lessons.guides.part import Part, Prediction

_FILES = LESSON.presets["two_files"]

GUIDE = (
    Part("race", {}, watch_batch(1)),
    Part(
        "scheduler",
        {"inputs": 3},
        steer(lambda names: names == ["5"] * 4, count=4),
        manual=True,
        panels=("outcomes",),
    ),
    Part(
        "enqueue_many",
        {},
        choose(lambda values: values["enqueue_many"], watch_to_the_end),
        changes=("enqueue_many",),
        compare="enqueue_many",
        four_ways=True,
    ),
    Part("capacity", LESSON.presets["full_queue"] | {"batches": 1}, watch_batch(1)),
    Part("files", _FILES, watch_batch(2), panels=("explain",)),
    Part(
        "predict",
        _FILES,
        prediction=Prediction("batch", ("A2 A1 B1 B2", "B1 B2 B3 A1", "A1 B1 A3 B2")),
    ),
    Part("remember", {}, at_end=True, panels=("quiz",)),
)
