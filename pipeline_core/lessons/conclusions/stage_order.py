"""How the outputs of two pipelines differ. Each gets one sentence, on the same point."""

from collections import Counter
from collections.abc import Iterator

from pipeline_core.lessons.conclusions.claim import Claim
from pipeline_core.lessons.conclusions.ending import Ending


def claims(end: Ending) -> Iterator[Claim]:
    a, b = _Pipeline(end, "a"), _Pipeline(end, "b")
    if a.leaked or b.leaked:
        first, second = (a, b) if a.leaked else (b, a)
        yield first.main_point
        yield second.leak("leak_too") if second.leaked else second.main_point
    elif a.printed == b.printed:
        yield Claim("stage_order.same")
        yield a.main_point
    else:
        pairs = list(zip(a.points, b.points, strict=True))
        opposed = [(x, y) for x, y in pairs if x and y and x.key != y.key]
        different = [(x, y) for x, y in pairs if _content(x) != _content(y)]
        of_a, of_b = (opposed or different or [(None, None)])[0]
        yield of_a or a.main_point
        yield of_b or b.main_point


def _content(claim: Claim | None) -> object:
    return claim and (claim.key, claim.facts | {"name": ""})


def _chunks(numbers: list[int], size: int) -> list[list[int]]:
    return [numbers[start : start + size] for start in range(0, len(numbers), size)]


class _Pipeline:
    """Of a split pipeline, every point but the split itself is about the training set."""

    def __init__(self, end: Ending, name: str) -> None:
        self.end, self.name, self.stages = end, name, end.values[name]
        outputs = [o for o in end.places("output") if end.trace.places[o].name.startswith(name)]
        self.subject = end.trace.places[outputs[0]].name
        sets = [[[end.numbers(e) for e in loop] for loop in end.loops(o)] for o in outputs]
        self.printed = "batch" in self.stages, sets
        self.sets = [{n for loop in loops for element in loop for n in element} for loops in sets]
        self.leaked = sorted(self.sets[0] & self.sets[1]) if len(sets) > 1 else []
        self.tokens, self.elements = end.loops(outputs[0])[0], sets[0][0]
        self.orders = [[n for element in loop for n in element] for loop in sets[0]]

        # After these stages a split cuts a pass short, so the training set has no whole passes.
        cut = self.before("shuffle", "split") or self.before("repeat", "split")
        finders = self._groups, self._boundary, self._mixing, self._passes, self._order
        self.points = [
            self._split(),
            *(find() if self.elements and not cut else None for find in finders),
            self._amount(),
        ]
        self.main_point = next(point for point in self.points if point)

    def before(self, first: str, second: str) -> bool:
        return second in self.stages and first in self.stages[: self.stages.index(second)]

    def claim(self, key: str, **facts: object) -> Claim:
        return Claim(f"stage_order.{key}", **{"name": self.subject} | facts)

    def leak(self, key: str) -> Claim:
        return self.claim(key, name=self.name, examples=self.leaked, count=len(self.leaked))

    def _split(self) -> Claim | None:
        if len(self.sets) == 1:
            return None
        if self.leaked:
            return self.leak("leak")
        if not all(self.sets):
            return self.claim("no_validation" if self.sets[0] else "no_training", name=self.name)
        values = self.end.values
        anew = values["reshuffle_each_iteration"] and values["buffer_size"] > 1
        lucky = anew and self.before("shuffle", "split")
        return self.claim("apart_by_luck" if lucky else "apart", name=self.name)

    def _groups(self) -> Claim | None:
        batches = [batch for batch in self.elements if len(batch) > 1]
        if batches and self.before("batch", "shuffle"):
            return self.claim("groups_kept", batch=batches[0])
        if not self.before("shuffle", "batch"):
            return None
        passes = self.end.values["count"] if self.before("repeat", "batch") else 1
        unshuffled = _chunks(sorted(self.sets[0]) * passes, self.end.values["batch_size"])
        new = [batch for batch in batches if sorted(batch) not in map(sorted, unshuffled)]
        return self.claim("groups_new", batch=new[0]) if new else None

    def _repeats(self) -> bool:
        return len(self.orders[0]) > len(self.sets[0])

    def _boundary(self) -> Claim | None:
        """What `batch` does where one pass ends and the next begins."""
        if self._repeats() and self.before("batch", "repeat"):
            short = [batch for batch in self.elements if len(batch) < self.end.values["batch_size"]]
            return self.claim("short_batches", batch=short[0]) if short else None
        for batch in self.tokens:
            if len({self.end.trace.tokens[token].epoch for token in batch}) > 1:
                return self.claim("across_passes", batch=self.end.numbers(batch))
        return None

    def _whole_passes(self) -> list[list[int]]:
        return [chunk for order in self.orders for chunk in _chunks(order, len(self.sets[0]))]

    def _mixing(self) -> Claim | None:
        if not (self._repeats() and "shuffle" in self.stages):
            return None
        for chunk in self._whole_passes():
            if waiting := self.sets[0] - set(chunk):
                [(again, _)] = Counter(chunk).most_common(1)
                return self.claim("passes_mixed", again=again, waiting=min(waiting))
        return self.claim("passes_apart", count=len(self.sets[0]))

    def _passes(self) -> Claim | None:
        """Whether the order changes from one pass to the next."""
        passes = self._whole_passes()
        if len(passes) == 1 or any(set(chunk) != self.sets[0] for chunk in passes):
            return None
        if (different := len(set(map(tuple, passes)))) > 1:
            return self.claim("new_orders", passes=len(passes), count=different)
        cached = self.before("shuffle", "cache") and not self.before("repeat", "cache")
        return self.claim("cached_order" if cached else "one_order", passes=len(passes))

    def _order(self) -> Claim | None:
        order = self.orders[0][: len(self.sets[0])]
        if len(order) == 1:
            return None
        return self.claim("in_order" if order == sorted(self.sets[0]) else "reordered", order=order)

    def _amount(self) -> Claim | None:
        if not self.elements:
            return None
        key = "batches" if "batch" in self.stages else "singles"
        return self.claim(key, count=len(self.elements))
