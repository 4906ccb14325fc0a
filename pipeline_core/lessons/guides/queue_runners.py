"""The guide to /queue_runners."""

from pipeline_core.lessons import samples
from pipeline_core.lessons.guides.goals import watch_batch, watch_for, watch_to_the_end, watch_until
from pipeline_core.lessons.guides.part import Part, Prediction
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.questions import ENDINGS
from pipeline_core.lessons.queue_runners import LESSON


def _reader_waits(link: Link) -> int:
    """In some races the program is done before the waiting has spread so far."""
    readers = {name for name, place in link.trace.places.items() if place.role == "reader"}
    waits = watch_until(lambda step: step.kind == "full" and step.actor in readers)
    return waits(link) or watch_to_the_end(link)


GUIDE = (
    Part("chain", {}, watch_batch(1)),
    Part("fetch", {}, watch_batch(2), sample=samples.FETCHED_APART),
    Part("full", LESSON.presets["back_pressure"], _reader_waits),
    Part("end", {}, watch_for("exhausted", "short"), compare="num_epochs"),
    Part(
        "predict",
        {},
        prediction=Prediction("ending", ENDINGS, changes=LESSON.presets["never_started"]),
    ),
    Part(
        "hidden_error",
        LESSON.presets["not_initialised"],
        watch_to_the_end,
        compare="local_variables_initializer",
    ),
    Part("remember", {}, at_end=True, panels=("quiz",)),
)
