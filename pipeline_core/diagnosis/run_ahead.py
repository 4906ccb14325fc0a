"""TensorFlow reads ahead in the background. Could a program have noticed how far?

It can notice only what the reading leaves behind: a shuffle that has moved on to its next
order, a cache that is complete, or a side effect.
"""

from collections.abc import Iterator, Sequence
from math import inf

from pipeline_core.engine.data.function import Function
from pipeline_core.engine.data.stage import IterationLog, Stage, walk
from pipeline_core.engine.stages.cache import Cache
from pipeline_core.engine.stages.concatenate import Concatenate
from pipeline_core.engine.stages.interleave import Interleave
from pipeline_core.engine.stages.repeat import Repeat
from pipeline_core.engine.stages.shuffle import Shuffle
from pipeline_core.engine.stages.sources import Generator
from pipeline_core.engine.stages.zip import Zip


def run_ahead_may_show(logs: Sequence[IterationLog], shares_generator: bool) -> bool:
    unsettled: dict[int, float] = {}  # For each stage, how many loops began before it was at rest.
    for index, log in enumerate(logs):
        stages = list(_stages(log.dataset))
        if log.eager and any(index < unsettled.get(s.site.number, 0) for s in stages):
            return True
        if log.prints is None:  # Nothing is read before the first request.
            continue
        cuts = [stage for stage in stages if stage.may_stop_early and _threaded(stage)]
        short = log.loops_begun_at_end is None or bool(cuts)
        if _has_visible_effects(log, stages, short) or _shows_within_loop(log, stages, cuts):
            return True
        if shares_generator and short and any(isinstance(s, Generator) for s in stages):
            return True
        for stage in _stages_with_memory(log.dataset):
            until = inf if short else log.loops_begun_at_end or 0
            unsettled[stage.site.number] = max(until, unsettled.get(stage.site.number, 0))
    return False


def _functions(stage: Stage) -> list[Function]:
    return [value for value in vars(stage).values() if isinstance(value, Function)]


def _stages(dataset: Stage) -> Iterator[Stage]:
    """The dataset's stages, with those that its functions read from outside."""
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


def _advances_seeds(stage: Stage) -> bool:
    return isinstance(stage, Shuffle) and bool(stage.seeds) and stage.reshuffle_each_iteration


def _stages_with_memory(dataset: Stage) -> Iterator[Stage]:
    """The stages whose memory changes at some point after the first request."""
    for stage in walk(dataset):
        if isinstance(stage, Cache) and any(map(_advances_seeds, _stages(stage))):
            yield from (above for above in _stages(stage) if _advances_seeds(above))
        elif isinstance(stage, Repeat) or (isinstance(stage, Shuffle) and stage.repeat):
            yield from filter(_advances_seeds, _stages(stage))
        elif isinstance(stage, Concatenate):
            yield from filter(_advances_seeds, _stages(stage.inputs[1]))
        elif isinstance(stage, Interleave):
            yield from filter(_advances_seeds, set(_stages(stage)) - set(_stages(stage.input)))


def _shows_within_loop(log: IterationLog, stages: list[Stage], cuts: list[Stage]) -> bool:
    """Whether one loop meets what it has read ahead, in a later pass or in another branch."""
    repeated = {above for stage in stages if isinstance(stage, Repeat) for above in walk(stage)}
    if any(cut in repeated and any(_stages_with_memory(cut)) for cut in cuts):
        return True
    shared = log.eager and any(stages.count(s) > 1 for s in _stages_with_memory(log.dataset))
    merges = [s for s in stages if isinstance(s, Zip | Interleave)]
    return shared and (bool(cuts) or any(map(_threaded, merges)))


def _has_visible_effects(log: IterationLog, stages: list[Stage], short: bool) -> bool:
    """Whether the program's own Python has an effect whose time or number of calls is open."""
    bodies = [(stage, function.body) for stage in stages for function in _functions(stage)]
    callers = [(stage, effect) for stage, body in bodies for effect in body.side_effects]
    callers += [(stage, stage.has_side_effects) for stage in stages if isinstance(stage, Generator)]
    if not (log.printed_during_request or any(effect for _, effect in callers)):
        return False
    parallel = any(stage.runs_ahead for stage, _ in callers)
    crossed = len(callers) > 1 and _threaded(log.dataset)
    return short or log.printed_between_requests or parallel or crossed
