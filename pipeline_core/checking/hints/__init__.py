"""Advice, and the causes of errors that raise nothing. None of it is sure to be a mistake."""

from pipeline_core.checking.hints import extra_axis, fit, iterators, randomness, shuffling, speed
from pipeline_core.checking.hints.mixing import mixing_link
from pipeline_core.checking.hints.program import Program
from pipeline_core.checking.remark import Remark
from pipeline_core.reading.structure import Reading

__all__ = ["hints", "mixing_link"]

_RULES = (
    shuffling.small_buffer,
    shuffling.batch_before_shuffle,
    shuffling.repeat_before_shuffle,
    shuffling.never_shuffled,
    speed.no_prefetch,
    speed.endless_cache,
    speed.large_buffer,
    fit.endless_epoch,
    fit.too_many_steps,
    iterators.separate_fetches,
    iterators.restarted_iterator,
    randomness.repeated_random_numbers,
    randomness.random_drawn_once,
    extra_axis.list_of_one_result,
    extra_axis.list_of_one_array,
    extra_axis.list_of_one_fetch,
)


def hints(reading: Reading) -> list[Remark]:
    """In the order of their lines, with at most one of a code for a line."""
    if not reading.stages or reading.is_pytorch:
        return []
    program, found = Program(reading), dict[tuple[int, str], Remark]()
    for hint in (hint for rule in _RULES for hint in rule(program)):
        first = found.setdefault((hint.line, hint.code), hint)
        names = tuple(dict.fromkeys(first.pipelines + hint.pipelines))
        found[hint.line, hint.code] = first._replace(pipelines=names)
    return [found[place] for place in sorted(found)]
