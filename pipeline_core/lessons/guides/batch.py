"""The guide to /batch."""

from itertools import pairwise

from pipeline_core.lessons.batch import LESSON
from pipeline_core.lessons.guides.goals import choose, watch_batch
from pipeline_core.lessons.guides.part import Part, Prediction
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.questions import delivered


def _overtaken(link: Link) -> int | None:
    pairs = pairwise(delivered(link, 0))
    return next((late.step for early, late in pairs if int(late.name) < int(early.name)), None)


GUIDE = (
    Part("copies", {}, watch_batch(1)),
    Part(
        "enqueue_many",
        {},
        choose(lambda values: values["enqueue_many"], watch_batch(1)),
        changes=("enqueue_many",),
        four_ways=True,
    ),
    Part(
        "threads",
        # The uniform scheduler lets a record overtake early in the run.
        {"input": "stream", "scheduler": "uniform"},
        _overtaken,
        changes=("num_threads",),
        compare="num_threads",
        panels=("outcomes",),
    ),
    Part(
        "predict",
        {"input": "stream", "n": 4, "num_threads": 2},
        compare="num_threads",
        prediction=Prediction("batch", ("3 1 2 4", "1 1 2 2", "2 3 4 1", "4 3 2 1")),
    ),
    Part(
        "padding",
        LESSON.presets["padding"] | {"dynamic_pad": False},
        choose(lambda values: values["dynamic_pad"], watch_batch(1)),
        changes=("dynamic_pad",),
        compare="dynamic_pad",
    ),
    Part(
        "last_batch",
        LESSON.presets["last_batch"],
        choose(lambda values: values["allow_smaller_final_batch"]),
        changes=("allow_smaller_final_batch",),
        compare="allow_smaller_final_batch",
        at_end=True,
    ),
    Part("remember", {}, at_end=True, panels=("quiz",)),
)
