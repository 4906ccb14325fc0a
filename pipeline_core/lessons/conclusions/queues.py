"""What a run of `batch`, of `batch_join` or of a chain of queue runners shows."""

from collections.abc import Iterator
from itertools import groupby

from pipeline_core.lessons.conclusions.claim import Claim
from pipeline_core.lessons.conclusions.ending import Element, Ending
from pipeline_core.trace.events import Enqueued


def batch(end: Ending) -> Iterator[Claim]:
    queue, batches = _last_queue(end)
    threads = end.values["num_threads"]
    if end.values["input"] == "table":
        yield from _table(end, batches[0])
        return
    order = end.numbers(*batches)
    if end.values["enqueue_many"]:
        yield Claim("batch.pieces", count=end.values["n"], examples=len(end.threads(queue)))
        yield from _random_picks(end)
        yield from _remainder(end, named=False)
        return
    tokens = [end.trace.tokens[token] for element in batches for token in element]
    if any(token.parts[0].padding for token in tokens):
        widths = [len(end.trace.tokens[first].parts[0].rows[0]) for first, *_ in batches]
        yield Claim("batch.padded", widths=widths, count=len(widths))
    in_order = order == list(range(1, len(order) + 1))
    if end.values["shuffle"]:
        yield from _random_picks(end)
    elif not in_order:
        yield _overtaking(end, queue, order)
    yield from _remainder(end)
    if order and end.values["shuffle"]:
        yield Claim("queue.order", order=order)
    elif not in_order:
        yield Claim("batch.race")
    elif order and min(threads, end.values["n"]) > 1:
        yield Claim("batch.in_order_by_luck", threads=threads)
    elif order:
        yield Claim("batch.in_order", order=order, count=len(order))


def _table(end: Ending, first: Element) -> Iterator[Claim]:
    if end.values["enqueue_many"]:
        [table] = end.places("constant")
        yield Claim("batch.columns", count=end.trace.places[table].total)
        yield Claim("batch.first_columns", array=end.numbers(first), count=len(first))
        return
    yield Claim("batch.copies", count=len(first))
    if end.values["num_threads"] > 1:
        yield Claim("batch.same_copies", threads=end.values["num_threads"])
    else:
        yield Claim("batch.arrays", count=len(end.trace.tokens[first[0]].parts))


def _overtaking(end: Ending, queue: str, order: list[int]) -> Claim:
    thread = {int(end.label(token)): number for token, number in end.threads(queue).items()}
    late, early = next((due, came) for due, came in enumerate(order, 1) if due != came)
    return Claim("batch.overtook", fast=thread[early], slow=thread[late], early=early, late=late)


def batch_join(end: Ending) -> Iterator[Claim]:
    queue, batches = _last_queue(end)
    if end.values["input"] == "files":
        yield from _random_picks(end)
        yield from _files(end, [token for element in batches for token in element])
        yield from _remainder(end)
        return
    first, many, thread = batches[0], end.values["enqueue_many"], end.threads(queue)
    # A row that is cut into examples arrives with its first one.
    arrivals = [thread[t] for t in first if not end.trace.tokens[t].origins[0].position or not many]
    if end.values["shuffle"]:
        yield from _random_picks(end)
    elif end.values["inputs"] == 1:
        yield Claim("batch_join.no_race")
    elif len(arrivals) > 1 and len(set(arrivals)) == 1:
        yield Claim("batch_join.one_winner", thread=arrivals[0], count=len(arrivals))
    else:
        yield Claim("batch_join.arrived", threads=arrivals, count=len(arrivals))
    if many:
        row = end.trace.places[end.places("constant")[0]]
        yield Claim("batch_join.first_batch", count=row.total, array=end.numbers(first))
    else:
        yield Claim("batch_join.first_array", array=end.numbers(first))


def _files(end: Ending, tokens: list[int]) -> Iterator[Claim]:
    origins = [end.trace.tokens[token].origins[0] for token in tokens]
    order = [end.label(token) for token in tokens]
    for place, (file, position, _) in enumerate(origins):
        for later, other in enumerate(origins[place:], place):
            if other.source == file and (other.position or 0) < (position or 0):
                yield Claim("batch_join.file_reordered", early=order[place], late=order[later])
                return
    stretches = [file for file, _ in groupby(origin.source for origin in origins)]
    if stretches and end.values["shuffle"]:
        yield Claim("queue.order", order=order)
    elif len(stretches) > len(set(stretches)):
        yield Claim("batch_join.interleaved", order=order)
        yield Claim("batch_join.no_shuffle")
    elif stretches:
        yield Claim("batch_join.file_by_file", order=order, count=len(stretches))


def queue_runners(end: Ending) -> Iterator[Claim]:
    _, batches = _last_queue(end)
    if end.steps("exhausted", "short"):
        yield Claim("queue_runners.ended", queues=len(end.steps("closed")))
        yield from _remainder(end)
        yield Claim("queue_runners.all_delivered", count=sum(map(len, batches)))
        return
    yield Claim("queue_runners.endless", count=len(batches))
    yield from _random_picks(end)
    cut_short = [
        step
        for step in end.trace.steps
        if isinstance(step.event, Enqueued) and step.event.rest and step.kind != "resumed"
    ]
    if waits := len(end.steps("full")) + len(cut_short):
        yield Claim("queue_runners.waits", count=waits)


def _last_queue(end: Ending) -> tuple[str, list[Element]]:
    """The queue that the program takes from, and the batches that it got."""
    [output] = end.places("output")
    return end.trace.places[output].inputs[0], end.held(output)


def _random_picks(end: Ending) -> Iterator[Claim]:
    if pool := end.widest_pick():
        yield Claim("queue.picked", count=pool)


def _remainder(end: Ending, named: bool = True) -> Iterator[Claim]:
    """What became of the examples that could not fill a last batch."""
    (queue, batches), size = _last_queue(end), end.values["batch_size"]
    if left := [end.label(token) for [token] in end.held(queue)]:
        key = "queue.left" if named else "queue.left_count"
        yield Claim(key, examples=left, count=len(left), size=size)
    elif batches and len(batches[-1]) < size:
        yield Claim("queue.smaller", count=len(batches[-1]), size=size)
