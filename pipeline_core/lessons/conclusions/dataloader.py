"""What a run of /dataloader has shown."""

from collections import Counter
from collections.abc import Iterator

from pipeline_core.lessons.conclusions.claim import Claim
from pipeline_core.lessons.conclusions.ending import Ending


def claims(end: Ending) -> Iterator[Claim]:
    values, (output,) = end.values, end.places("output")
    order = end.numbers(*end.loops(output)[0])
    if values["api"] == "data":
        reach = min(values["n"], values["buffer_size"] + values["batch_size"] - 1)
        yield Claim("loader.buffer" if reach < values["n"] else "loader.big_buffer", count=reach)
    elif values["api"] == "threads":
        kept = "one_thread" if values["num_threads"] == 1 else "threads_kept"
        yield Claim(f"loader.{kept if order == sorted(order) else 'threads_swapped'}", order=order)
    elif not order:
        yield Claim("loader.nothing")
    else:
        yield from _of_loader(end, order)


def _of_loader(end: Ending, order: list[int]) -> Iterator[Claim]:
    values, workers = end.values, end.values["num_workers"]
    if values["dataset"] == "counter":
        yield Claim("loader.counted_in_copies" if workers else "loader.counted_here")
        if workers and values["epochs"] > 1:
            yield Claim(f"loader.copies_{'kept' if values['persistent_workers'] else 'new'}")
        return
    if values["dataset"] == "iterable" and workers > 1:
        yield Claim("loader.copied", count=max(Counter(order).values()))
    elif values["dataset"] == "divided" and workers > 1 and not end.steps("dropped_last"):
        yield Claim("loader.divided")
    elif values["dataset"] == "list" or workers <= 1:
        races = workers > 1 and not values["in_order"]
        yield Claim(
            f"loader.{'unordered' if races else 'in_order' if workers else 'alone'}", count=workers
        )
    if lost := sorted(set(range(values["n"])) - set(order)):
        each = len(end.steps("dropped_last")) // values["epochs"] > 1
        yield Claim("loader.dropped_each" if each else "loader.dropped", examples=lost)
