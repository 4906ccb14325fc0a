"""The guide to /speed."""

from pipeline_core.lessons.guides.goals import choose
from pipeline_core.lessons.guides.part import Part
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.speed import LESSON
from pipeline_core.lessons.speed.verdict import keeps_up
from pipeline_core.picture.timeline import narration
from pipeline_core.picture.timeline.layout import shown_until

_PRESETS = LESSON.presets


def _second_batch_arrives(link: Link) -> int:
    timeline = link.run().timeline
    assert timeline
    times = narration.times(timeline, shown_until(timeline))
    return times.index(timeline.requests[1].delivered)


def _has_own_numbers(link: Link) -> int | None:
    return None if link == LESSON.preset("million") else 0


GUIDE = (
    Part("serial", {}, _second_batch_arrives, compare="prefetch"),
    Part(
        "prefetch",
        {},
        choose(lambda values: values["prefetch"]),
        changes=("prefetch",),
        compare="prefetch",
    ),
    Part(
        "threads",
        _PRESETS["threads"],
        choose(keeps_up),
        changes=("num_parallel_calls",),
    ),
    Part(
        "slow_example",
        _PRESETS["slow_example"],
        choose(lambda values: not values["deterministic"]),
        changes=("deterministic",),
        compare="deterministic",
    ),
    Part(
        "fill",
        _PRESETS["threads"] | {"map_ms": 100},
        choose(lambda values: (values["buffer_size"] or 0) >= values["n"]),
        changes=("buffer_size",),
        compare="buffer_size",
    ),
    Part(
        "cache",
        _PRESETS["threads"] | {"train_ms": 150, "epochs": 2},
        choose(lambda values: values["cache"]),
        changes=("cache",),
        compare="cache",
    ),
    Part(
        "own_numbers",
        _PRESETS["million"],
        _has_own_numbers,
        changes=("n", "batch_size", "read_ms", "buffer_size", "example_kb"),
        takes_any_settings=True,
    ),
)
