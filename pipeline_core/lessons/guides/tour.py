"""The guide to /tour."""

from pipeline_core.lessons.guides.goals import choose, watch_batch, watch_for
from pipeline_core.lessons.guides.part import Part
from pipeline_core.lessons.lesson import Link
from pipeline_core.picture.trace_index import TraceIndex, snapshots


def _two_threads_at_work(link: Link) -> int | None:
    index = TraceIndex(link.trace)
    workers = [name for name in index.places("thread") if link.trace.places[name].role == "worker"]
    for number, snapshot in enumerate(snapshots(link.trace)):
        if sum(bool(snapshot.members(name)) for name in workers) > 1:
            return number
    return None


def _another_order(link: Link) -> int | None:
    """The program must be the same, so that only the race can have changed the output."""
    first = link.lesson.link(part=link.values["part"])
    differs = link.program == first.program and link.run().stdout != first.run().stdout
    return 0 if differs else None


GUIDE = (
    Part("example", {"part": 1}, watch_for("arrived", nth=3), changes=("n",)),
    Part("batch", {"part": 2}, watch_for("remainder"), changes=("n", "batch_size")),
    Part(
        "epoch",
        {"part": 3},
        choose(lambda values: values["epochs"] > 1),
        changes=("n", "batch_size", "epochs"),
        at_end=True,
    ),
    Part(
        "why_shuffle",
        {"part": 4},
        choose(lambda values: values["buffer_size"] == 400),
        changes=("buffer_size",),
    ),
    Part(
        "buffer",
        {"part": 5, "buffer_size": 3},
        watch_batch(1),
        changes=("n", "batch_size", "buffer_size"),
    ),
    Part("why_threads", {"part": 6}, _two_threads_at_work, changes=("num_threads", "batch_size")),
    Part("race", {"part": 7}, _another_order, changes=("inputs",)),
)
