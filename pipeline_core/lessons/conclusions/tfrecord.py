"""How a dataset and a queue differ over the same records."""

from collections.abc import Iterator

from pipeline_core.lessons.conclusions.claim import Claim
from pipeline_core.lessons.conclusions.ending import Ending
from pipeline_core.trace.events import Pick


def claims(end: Ending) -> Iterator[Claim]:
    outputs = {end.trace.places[output].name: output for output in end.places("output")}
    # A visitor's records may look alike, so they are told apart by where they were read.
    dataset, queue = (
        [end.trace.tokens[token].origins[0][:2] for [token] in end.held(outputs[side])]
        for side in ("dataset", "queue")
    )
    same = [ours == theirs for ours, theirs in zip(dataset, queue, strict=False)]
    if all(same):
        yield Claim("tfrecord.same_order", count=len(same))
    else:
        yield Claim("tfrecord.other_order", fetch=same.index(False) + 1)

    match end.ended(outputs["dataset"]), end.ended(outputs["queue"]):
        case True, True:
            yield Claim("tfrecord.both_ended", count=len(dataset), queue=len(queue))
        case True, False:
            yield Claim("tfrecord.dataset_ended", count=len(dataset))
        case False, True:
            yield Claim("tfrecord.queue_ended", count=len(queue))
        case _ if end.values["shuffle"]:
            picks = [s.departure.pool for s in end.trace.steps if isinstance(s.departure, Pick)]
            yield Claim("tfrecord.picks", count=max(picks, default=1), queue=end.widest_pick())
        case _ if len(set(dataset)) < len(dataset):
            yield Claim("tfrecord.both_restarted", count=len(set(dataset)))
        case _:
            yield Claim("tfrecord.neither_ended")
