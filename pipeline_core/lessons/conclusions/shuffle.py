"""What a run of `shuffle` and `batch` shows."""

from collections.abc import Iterator

from pipeline_core.lessons.conclusions.claim import Claim
from pipeline_core.lessons.conclusions.ending import Ending


def claims(end: Ending) -> Iterator[Claim]:
    [output] = end.places("output")
    epochs, size = end.loops(output), end.values["batch_size"]
    orders = [end.numbers(*epoch) for epoch in epochs]
    dropped = [batch for place in end.places("bin") for batch in end.held(place)]
    mixes = min(end.values["buffer_size"] or 1, end.values["n"]) > 1

    if orders[0] and mixes and len(orders) > 1:
        yield _epochs(end, orders)
    if dropped and len(orders) > 1:
        yield Claim("shuffle.dropped_each_epoch", count=len(dropped[0]), size=size)
    elif dropped:
        examples = sorted(end.numbers(*dropped))
        yield Claim("shuffle.dropped", examples=examples, count=len(examples), size=size)

    if not orders[0]:
        yield Claim("shuffle.nothing")
    elif not mixes:
        yield _unmixed(end, orders[0])
        if len(orders) > 1 and len(orders[0]) > 1:
            yield Claim("shuffle.epochs_alike", epochs=len(orders), count=len(orders[0]))
        elif size and not dropped:
            last = len(epochs[0][-1])
            if last < size:
                yield Claim("shuffle.short_batch", count=last, size=size)
            else:
                yield Claim("shuffle.full_batches", count=len(epochs[0]), size=size)
    elif len(orders) == 1:
        yield from _reach(end, orders[0])
    elif end.values["reshuffle_each_iteration"]:
        yield Claim("shuffle.unseeded" if end.run.racy else "shuffle.seeded")


def _epochs(end: Ending, orders: list[list[int]]) -> Claim:
    epochs, different = len(orders), len(set(map(tuple, orders)))
    if different == 1 and not end.values["reshuffle_each_iteration"]:
        return Claim("shuffle.one_order", epochs=epochs, order=orders[0])
    key = "shuffle.new_orders" if different == epochs else "shuffle.orders_by_chance"
    return Claim(key, epochs=epochs, count=different)


def _unmixed(end: Ending, order: list[int]) -> Claim:
    if end.values["n"] == 1:
        return Claim("shuffle.one_example")
    key = "shuffle.one_slot" if end.places("buffer") else "shuffle.unshuffled"
    return Claim(key, order=order)


def _reach(end: Ending, order: list[int]) -> Iterator[Claim]:
    """How far an example moved forward, beside how far the buffer lets it."""
    early = {number: number - place for place, number in enumerate(order, 1)}
    example = max(early, key=early.__getitem__)
    size, total = end.values["buffer_size"], end.values["n"]
    if early[example]:
        yield Claim("shuffle.early", example=example, count=early[example])
    else:
        yield Claim("shuffle.unmoved")
    if size >= total:
        yield Claim("shuffle.whole", total=total)
    else:
        yield Claim("shuffle.reach", size=size, count=size - 1)
