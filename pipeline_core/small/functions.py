"""What stands in for the functions that the program gave to its stages."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from pipeline_core.engine.data.function import ARGUMENT, CAPTURED, Body, Callback, Function
from pipeline_core.engine.data.stage import Stage
from pipeline_core.engine.graph import Pure, Site
from pipeline_core.engine.values import Array
from pipeline_core.reading.opaque import Opaque, leaves
from pipeline_core.reading.structure import RandomCall, StageCall
from pipeline_core.small import chips
from pipeline_core.small.chips import Chip
from pipeline_core.small.sizes import KEPT_BY_FILTER

Compute = Callable[..., list[Array]]


def function(
    site: Site, takes: int, compute: Compute, gives: int = 1, stateful: bool = False
) -> Function:
    """`takes` and `gives` count components. With `gives=0`, it gives one dataset."""
    step = (
        (Callback if stateful else Pure)(site, (), compute),
        tuple((ARGUMENT, n) for n in range(takes)),
    )
    results = tuple((CAPTURED + 1, n) for n in range(max(gives, 1)))
    return Function(Body(site, (step,), results, (), (0,) * (not gives), (), (), False), ())


def relabelling(call: StageCall, given: list[int], made: list[int]) -> Compute:
    """A `map`, from the drawn components of its input to those of its result, by position."""
    source, drawn = call.inputs[0], [leaves(call.element)[position] for position in made]
    rows, words = leaves(source.element)[0].rows, chips.words_for(drawn)
    is_random = [_draws_anew(leaf.random_calls) for leaf in drawn]
    is_random[0] |= not any(is_random) and _draws_anew(call.random_calls)
    draws = Counter[tuple[int, str]]()

    def column_of(leaf: Opaque) -> int:
        own = [o.position for o in leaf.origins if o.stage is source and o.position in given]
        return given.index(own[0]) if own else 0

    def component(index: int, arrays: Sequence[Array]) -> Array:
        def changed(chip: Chip) -> Chip:
            if is_random[index]:
                draws[index, chip.number] += 1
                chip = chip.drawn(draws[index, chip.number])
            return chip._replace(word=words[index])

        leaf, length = drawn[index], rows if isinstance(rows, int) else None
        return chips.changed(
            chips.selected(arrays[column_of(leaf)], leaf.selection, length), changed
        )

    return lambda *arrays: [component(index, arrays) for index in range(len(drawn))]


def _draws_anew(calls: Sequence[RandomCall]) -> bool:
    return any(not call.in_python for call in calls)


def predicate(call: StageCall, siblings: list[StageCall]) -> Compute:
    """The filters of one dataset are taken to divide it between them."""
    kept, of_every = KEPT_BY_FILTER

    def keeps(*arrays: Array) -> list[Array]:
        if siblings[1:]:
            return [np.array(number_of(arrays) % len(siblings) == siblings.index(call))]
        return [np.array((number_of(arrays) - 1) % of_every < kept)]

    return keeps


def number_of(arrays: Sequence[Array]) -> int:
    """The number of an element's first example, or after `enumerate` its position."""
    first = arrays[0].ravel()[0] if arrays[0].size else 0
    return 0 if isinstance(first, Stage) else int(chips.chip_in(first).number.partition(".")[0])
