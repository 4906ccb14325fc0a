"""A run's last sentence, which states its lesson from the run's own numbers."""

from collections.abc import Callable, Iterator
from itertools import islice

from pipeline_core.lessons.conclusions import (
    dataloader,
    queues,
    sharding,
    shuffle,
    stage_order,
    tfrecord,
)
from pipeline_core.lessons.conclusions.claim import Claim, sentences
from pipeline_core.lessons.conclusions.ending import Ending
from pipeline_core.lessons.conclusions.failures import failure
from pipeline_core.lessons.lesson import Link
from pipeline_core.text import Text

MOST_CHARACTERS = 190  # In English. This much fits on two lines under the stage.

# Each yields what is true of a run that ended well, the most telling first.
_LESSONS: dict[str, Callable[[Ending], Iterator[Claim]]] = {
    "shuffle": shuffle.claims,
    "stage_order": stage_order.claims,
    "batch": queues.batch,
    "batch_join": queues.batch_join,
    "queue_runners": queues.queue_runners,
    "tfrecord": tfrecord.claims,
    "dataloader": dataloader.claims,
    "sharding": sharding.claims,
}


def conclusion(link: Link, text: Text) -> str | None:
    """Plain text. None if the link is no lesson, or its animation stops before the run ends."""
    return sentences(claims(link), text) or None


def claims(link: Link) -> list[Claim]:
    """At most two, and the same in every language."""
    lesson = _LESSONS.get(link.lesson.route)
    if lesson is None or link.trace.truncated or not link.run().finished:
        return []
    ending = Ending(link)
    found = list(islice(lesson(ending) if link.run().outcome == "ok" else failure(ending), 2))
    return found if len(sentences(found, Text("en"))) <= MOST_CHARACTERS else found[:1]
