"""Each lesson's guide, in the module of its route. Its words are in the catalogue's guides.toml."""

from importlib import import_module

from pipeline_core.lessons.guides.part import Part

# The order in which a learner is led through the pages.
COURSE = (
    "tour",
    "shuffle",
    "stage_order",
    "speed",
    "mixing",
    "dataloader",
    "sharding",
    "batch",
    "batch_join",
    "queue_runners",
    "tfrecord",
    "playground",
)


def guide_of(route: str) -> tuple[Part, ...]:
    parts: tuple[Part, ...] = import_module(f"{__name__}.{route}").GUIDE
    return parts
