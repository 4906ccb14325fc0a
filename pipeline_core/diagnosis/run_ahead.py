"""TensorFlow reads ahead in the background. Could a program have noticed how far?

Only by what that leaves behind: another order dealt, a cache completed, or a side effect.
"""

from collections.abc import Iterator, Sequence
from math import inf

from pipeline_core.engine.data.function import Function
from pipeline_core.engine.data.stage import IterationLog, Stage, walk
from pipeline_core.engine.stages.cache import Cache
from pipeline_core.engine.stages.concatenate import Concatenate
from pipeline_core.engine.stages.filter import TakeWhile
from pipeline_core.engine.stages.interleave import Interleave
from pipeline_core.engine.stages.repeat import Repeat
from pipeline_core.engine.stages.shuffle import Shuffle
from pipeline_core.engine.stages.sources import Generator
from pipeline_core.engine.stages.take_skip_shard import Take
from pipeline_core.engine.stages.zip import Zip


def may_show(readings: Sequence[IterationLog], shares_generator: bool) -> bool:
    unsettled: dict[int, float] = {}  # By stage: the readings that began before it was at rest.
    for index, reading in enumerate(readings):
        stages = list(_stages(reading.dataset))
        if reading.eager and any(index < unsettled.get(s.site.number, 0) for s in stages):
            return True
        if reading.prints is None:  # Nothing is read before the first request.
            continue
        cuts = [stage for stage in stages if _cuts_short(stage)]
        short = reading.ended is None or bool(cuts)
        if _acts(reading, stages, short) or _meets_itself(reading, stages, cuts):
            return True
        if shares_generator and short and any(isinstance(s, Generator) for s in stages):
            return True
        for stage in _exposed(reading.dataset):
            until = inf if short else reading.ended or 0
            unsettled[stage.site.number] = max(until, unsettled.get(stage.site.number, 0))
    return False


def _functions(stage: Stage) -> list[Function]:
    return [value for value in vars(stage).values() if isinstance(value, Function)]


def _stages(dataset: Stage) -> Iterator[Stage]:
    """With the datasets that its functions read from outside."""
    for stage in walk(dataset):
        for function in _functions(stage):
            for value in function.captured:
                if value.array.shape == () and isinstance(value.array.item(), Stage):
                    yield from _stages(value.array.item())
            for inner in function.body.borrowed:
                yield from _stages(inner)
        yield stage


def _threaded(stage: Stage) -> bool:
    return any(above.runs_ahead for above in walk(stage))


def _cuts_short(stage: Stage) -> bool:
    """Might it stop asking a thread that has more to give?"""
    sizes = {source.cardinality() for source in stage.inputs} if isinstance(stage, Zip) else {0}
    uneven = len(sizes) > 1 or min(sizes) < 0
    return (uneven or isinstance(stage, Take | TakeWhile)) and _threaded(stage)


def _deals(stage: Stage) -> bool:
    return isinstance(stage, Shuffle) and bool(stage.seeds) and stage.reshuffle_each_iteration


def _exposed(dataset: Stage) -> Iterator[Stage]:
    """The stages whose memory changes at some point after the first request."""
    for stage in walk(dataset):
        if isinstance(stage, Cache) and any(map(_deals, _stages(stage))):
            yield from (above for above in _stages(stage) if _deals(above))
        elif isinstance(stage, Repeat) or (isinstance(stage, Shuffle) and stage.repeat):
            yield from filter(_deals, _stages(stage))
        elif isinstance(stage, Concatenate):
            yield from filter(_deals, _stages(stage.inputs[1]))
        elif isinstance(stage, Interleave):
            yield from filter(_deals, set(_stages(stage)) - set(_stages(stage.input)))


def _meets_itself(reading: IterationLog, stages: list[Stage], cuts: list[Stage]) -> bool:
    """Within one loop: in a later pass, or in another branch."""
    repeated = {above for stage in stages if isinstance(stage, Repeat) for above in walk(stage)}
    if any(cut in repeated and any(_exposed(cut)) for cut in cuts):
        return True
    shared = reading.eager and any(stages.count(s) > 1 for s in _exposed(reading.dataset))
    merges = [s for s in stages if isinstance(s, Zip | Interleave)]
    return shared and (bool(cuts) or any(map(_threaded, merges)))


def _acts(reading: IterationLog, stages: list[Stage], short: bool) -> bool:
    """Has the program's own Python an effect whose time or number of calls is open?"""
    bodies = [(stage, function.body) for stage in stages for function in _functions(stage)]
    callers = [(stage, effect) for stage, body in bodies for effect in body.side_effects]
    callers += [(stage, stage.has_side_effects) for stage in stages if isinstance(stage, Generator)]
    if not (reading.printed_during_request or any(effect for _, effect in callers)):
        return False
    parallel = any(stage.runs_ahead for stage, _ in callers)
    crossed = len(callers) > 1 and _threaded(reading.dataset)
    return short or reading.printed_between_requests or parallel or crossed
