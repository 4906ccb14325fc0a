"""Looks through what small runs delivered for one concrete case of a mistake."""

from collections.abc import Callable, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from pipeline_core.result import Delivery
from pipeline_core.small.chips import chip_in


class Item(NamedTuple):
    """One example of a batch."""

    chips: tuple[str, ...]  # One for each component.
    step: int

    @property
    def number(self) -> str:
        """The last component tells it, since the first may be that of an `enumerate`."""
        return chip_in(self.chips[-1]).number

    @property
    def text(self) -> str:
        return next(chip for chip in self.chips if chip_in(chip).number == self.number)


class Row(NamedTuple):
    """One pass of one pipeline."""

    pipeline: str
    epoch: int
    batches: list[list[Item]]
    run: int = 0  # From 1, where two runs are compared. Steps are those of the first.

    @property
    def items(self) -> list[Item]:
        return list(chain.from_iterable(self.batches))


class Case(NamedTuple):
    key: str  # Its sentence is `example.KEY`.
    facts: dict[str, object]
    step: int
    marked: Callable[[Item], bool]


def rows_of(deliveries: Sequence[Delivery], names: Sequence[str], run: int = 0) -> list[Row]:
    rows: dict[tuple[int, int], Row] = {}
    for delivery in (d for d in deliveries if d.pipeline in names):
        place = names.index(delivery.pipeline), delivery.epoch
        row = rows.setdefault(place, Row(delivery.pipeline, delivery.epoch, [], run))
        examples = zip(*delivery.columns, strict=False)
        row.batches.append([Item(chips, delivery.step) for chips in examples])
    return [rows[place] for place in sorted(rows)]


def _sides(rows: list[Row]) -> tuple[list[Item], list[Item]]:
    """What the first pipeline or run gave, and what the other one gave."""
    sides: tuple[list[Item], list[Item]] = [], []
    for row in rows:
        sides[(row.pipeline, row.run) != (rows[0].pipeline, rows[0].run)].extend(row.items)
    return sides


def in_both(rows: list[Row]) -> Case | None:
    if rows and rows[0].run:  # GPUs are meant to meet the same examples in other epochs.
        rows = [row for row in rows if row.epoch == 1]
    ours, theirs = ({item.number: item for item in side[::-1]} for side in _sides(rows))
    both = {n: max(item.step, theirs[n].step) for n, item in ours.items() if n in theirs}
    if not both:
        return None
    item = ours[min(both, key=both.__getitem__)]
    facts: dict[str, object] = {"example": item.text}
    facts |= {"first": rows[0].pipeline, "second": rows[-1].pipeline}
    key, step = ("gpus", item.step) if rows[0].run else ("both", both[item.number])
    return Case(key, facts, step, lambda other: other.number in both)


def in_both_shards(rows: list[Row]) -> Case | None:
    return in_both([row for row in rows if row.epoch == 1])


def unpaired(rows: list[Row]) -> Case | None:
    items = [item for row in rows for item in row.items if item.chips[1:]]
    columns = [[chip_in(item.chips[side]) for item in items] for side in (0, -1)]
    # Two ranges belong together by position, wherever they begin.
    places = [sorted({chip.number for chip in column}, key=_as_tuple) for column in columns]
    is_bare = not any(chip.word for chip in chain(*columns))
    if is_bare and len(places[0]) != len(places[1]):
        return None
    partners: dict[str, str] = dict(zip(*places, strict=True)) if is_bare else {}

    def is_wrong(item: Item) -> bool:
        number = chip_in(item.chips[0]).number
        return partners.get(number, number) != item.number

    if (item := next(filter(is_wrong, items), None)) is None:
        return None
    return Case(
        "unpaired", {"example": item.chips[0], "label": item.chips[-1]}, item.step, is_wrong
    )


def _as_tuple(number: str) -> tuple[int, ...]:
    return tuple(int(part) for part in number.split(".") if part)


def side_by_side(rows: list[Row]) -> list[Row]:
    """Two pipelines as one, whose examples have a component from each."""
    if len(rows) != 2 or rows[0].pipeline == rows[1].pipeline:
        return rows
    pairs = zip(rows[0].batches, rows[1].batches, strict=False)
    return [Row("", 1, [_joined(a, b) for a, b in pairs])]


def fetched_apart(rows: list[Row]) -> list[Row]:
    """As a program gets them that takes the examples of one batch and the labels of the next."""
    batches = rows[0].batches if rows else []
    pairs = zip(batches[::2], batches[1::2], strict=False)
    return [row._replace(batches=[_joined(a, b) for a, b in pairs]) for row in rows[:1] if batches]


def _joined(examples: list[Item], labels: list[Item]) -> list[Item]:
    pairs = zip(examples, labels, strict=False)
    return [Item((a.chips[0], b.chips[-1]), max(a.step, b.step)) for a, b in pairs]


def other_order(rows: list[Row]) -> Case | None:
    """Compares two passes, or two runs."""
    if len(rows) < 2:
        return None
    first = rows[0]
    second = next((row for row in rows[1:] if row.epoch == 1), rows[1])
    pairs = enumerate(zip(first.items, second.items, strict=False), 1)
    differing = [(place, a, b) for place, (a, b) in pairs if a.number != b.number]
    if not differing:
        return None
    place, a, b = differing[0]
    facts: dict[str, object] = {"place": place, "example": a.text, "other": b.text}
    key, step = ("runs", a.step) if first.run else ("passes", max(a.step, b.step))
    return Case(key, facts, step, lambda item: item is a or item is b)


def not_as_given(rows: list[Row]) -> Case | None:
    items = rows[0].items if rows else []
    given = sorted(items, key=lambda item: _as_tuple(item.number))
    for place, (a, b) in enumerate(zip(items, given, strict=True), 1):
        if a.number != b.number:
            facts: dict[str, object] = {"place": place, "example": a.text, "other": b.text}
            return Case("original", facts, a.step, lambda item: item is a)  # noqa: B023
    return None


def _epochs(rows: list[Row]) -> tuple[list[Item], list[Item]]:
    """A `repeat` leaves no mark, so the second epoch begins where an example comes again."""
    items, seen = [item for row in rows for item in row.items], set[str]()
    for index, item in enumerate(items):
        if item.number in seen:
            return items[:index], items[index : 2 * index]
        seen.add(item.number)
    return items, []


def same_order(rows: list[Row]) -> Case | None:
    first, second = _epochs(rows)
    if len(second) < 3 or any(a.number != b.number for a, b in zip(first, second, strict=False)):
        return None
    start = second[:3]
    facts: dict[str, object] = {"examples": " ".join(item.text for item in start)}
    numbers = {item.number for item in start}
    return Case("same_order", facts, start[-1].step, lambda item: item.number in numbers)


def twice(rows: list[Row]) -> Case | None:
    _, again = _epochs(rows[:1])
    if not again:
        return None
    item = again[0]
    return Case("twice", {"example": item.text}, item.step, lambda i: i.number == item.number)


def same_draw(rows: list[Row]) -> Case | None:
    seen = set[str]()
    for item in (item for row in rows for item in row.items):
        chip = next((chip for chip in item.chips if chip_in(chip).draw), "")
        if chip in seen:
            return Case("same_draw", {"example": chip}, item.step, lambda i: chip in i.chips)  # noqa: B023
        seen |= {chip} - {""}
    return None


def changed(without: list[Row], kept: list[Row]) -> Case | None:
    """The first batch that a stage changes. The case marks examples of both runs."""
    ours, theirs = (rows[0].batches if rows else [] for rows in (without, kept))
    for place, (a, b) in enumerate(zip_longest(ours, theirs, fillvalue=list[Item]()), 1):
        texts = [" ".join(item.text for item in batch) for batch in (a, b)]
        if a and texts[0] != texts[1]:
            facts: dict[str, object] = {"place": place, "without": texts[0], "kept": texts[1]}
            marked = set(map(id, [*a, *b]))
            key = "discarded" if b else "discarded_end"
            return Case(key, facts, a[0].step, lambda item: id(item) in marked)  # noqa: B023
    return None
