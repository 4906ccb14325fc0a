"""What a run's datasets did that its author may not have meant, as plain data."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations

import numpy as np

from pipeline_core.diagnosis.leaks import Leak, leaks
from pipeline_core.engine.data.splits import main_line
from pipeline_core.engine.data.stage import ExampleId, IterationLog, OneForOne, Stage, walk
from pipeline_core.engine.files import Files
from pipeline_core.engine.stages.cache import Cache
from pipeline_core.engine.stages.file_reader import FileReader
from pipeline_core.engine.stages.interleave import Interleave
from pipeline_core.engine.stages.map import Map
from pipeline_core.engine.stages.repeat import Repeat
from pipeline_core.engine.stages.shuffle import Shuffle
from pipeline_core.engine.stages.sources import Table, TensorSlices
from pipeline_core.engine.stages.zip import Zip
from pipeline_core.engine.world import World
from pipeline_core.result import Finding

_MOST_DATASETS = 200


def findings(world: World) -> tuple[Finding, ...]:
    """The warnings come first. Datasets that a loop builds again and again count as one."""
    groups: dict[Hashable, list[IterationLog]] = defaultdict(list)
    for log in world.iterations:
        if log.prints is not None:
            groups[tuple(map(_signature, walk(log.dataset)))].append(log)
    datasets = list(groups.values())[:_MOST_DATASETS]
    found: dict[Hashable, Finding] = {}
    for finding in (
        *map(_leak, leaks(world.iterations, world.names)),
        *(warning for loops in datasets for warning in (*_unpaired(loops), *_frozen(loops))),
    ):
        found.setdefault((finding.kind, finding.lines), finding)
    return (*found.values(), *(_tally(loops, world.files) for loops in datasets))


def _signature(stage: Stage) -> tuple[object, ...]:
    sizes = [v for k, v in vars(stage).items() if isinstance(v, int) and k not in ("use", "call")]
    return type(stage), stage.site.line if stage.inputs else stage.site, tuple(sizes)


def _leak(leak: Leak) -> Finding:
    lines = sorted(part[0].dataset.site.line for part in leak.parts)
    counts = {"examples": len(leak.examples)}
    return Finding("leak", (leak.stage.site.line, *lines), counts, leak.cause)


def _unpaired(loops: list[IterationLog]) -> Iterator[Finding]:
    pairs = Counter[int]()
    for log in loops:
        pairs.update(log.unpaired)
    for stage in walk(loops[0].dataset):
        if not pairs[stage.site.number]:
            continue
        for a, b in combinations(map(main_line, stage.inputs), 2):
            shuffles = [s for s in (*a, *b) if isinstance(s, Shuffle)]
            if shuffles and _lined_up(a, b) and not _same_elements(a, b):
                counts = {"pairs": pairs[stage.site.number]}
                yield Finding("unpaired", (stage.site.line, shuffles[0].site.line), counts)


def _lined_up(a: list[Stage], b: list[Stage]) -> bool:
    """Whether, without their shuffles, both would give the same positions of equal sources."""

    def steps(line: list[Stage]) -> list[Hashable]:
        moving = [s for s in line[1:] if not isinstance(s, Shuffle | OneForOne | Zip | Repeat)]
        return [(type(s), *(v for v in vars(s).values() if type(v) is int)) for s in moving]

    return a[0].cardinality() == b[0].cardinality() and steps(a) == steps(b)


def _same_elements(a: list[Stage], b: list[Stage]) -> bool:
    """If both branches hold whole examples, random pairs are intended, as in mixup."""
    x, y = a[0], b[0]
    if isinstance(x, TensorSlices) and isinstance(y, TensorSlices) and len(x.values) > 1:
        return len(x.values) == len(y.values) and all(
            np.shape(v.array)[1:] == np.shape(w.array)[1:]
            for v, w in zip(x.values, y.values, strict=True)
        )
    maps = [[stage.site for stage in line if isinstance(stage, Map)] for line in (a, b)]
    return x.site == y.site and maps[0] == maps[1]


def _frozen(loops: list[IterationLog]) -> Iterator[Finding]:
    for cache in _unshuffled_caches(loops[0].dataset):
        replays = sum(cache.site.number in log.replayed for log in loops)
        shuffles = [s for s in walk(cache) if _reshuffles(s) and s.input.cardinality() != 1]
        if replays and shuffles:
            yield Finding("frozen", (shuffles[-1].site.line, cache.site.line), {"loops": replays})


def _reshuffles(stage: Stage) -> bool:
    return isinstance(stage, Shuffle) and stage.reshuffle_each_iteration and stage.buffer_size != 1


def _unshuffled_caches(stage: Stage) -> Iterator[Cache]:
    if isinstance(stage, Cache):
        yield stage
    elif not _reshuffles(stage):
        for source in stage.inputs:
            yield from _unshuffled_caches(source)


def _tally(loops: list[IterationLog], files: Files) -> Finding:
    log = max(loops, key=lambda loop: len(loop.delivered))
    times = Counter(log.delivered)
    delivered = set(_roots(list(times)))
    counts = {
        "loops": len(loops),
        "delivered": len(delivered),
        "repeated": len(set(_roots([example for example, n in times.items() if n > 1]))),
        "ended": int(log.loops_begun_at_end is not None),
    }
    sizes = _sizes(log, {source for source, _ in delivered}, files)
    if min(sizes, default=0) >= 0:
        counts |= {"source": sum(sizes), "never": sum(sizes) - len(delivered)}
    return Finding("tally", (log.dataset.site.line,), counts)


def _roots(examples: Sequence[ExampleId]) -> Iterator[ExampleId]:
    """A piece stands for the examples that it was cut from."""
    wholes = {source for source, _ in examples if isinstance(source, tuple)}
    yield from (example for example in examples if not isinstance(example[0], tuple))
    for whole in wholes:
        yield from _roots(whole)


def _sizes(log: IterationLog, used: set[Hashable], files: Files) -> list[int]:
    sources: dict[Hashable, Stage] = {k: stage for k, stage in log.files.items() if k in used}
    stages = list(walk(log.dataset))
    sources |= {stage.site.number: stage for stage in stages if stage.site.number in used}
    if not any(isinstance(stage, Interleave) for stage in stages):
        for stage in _sources(log.dataset):
            names = stage.names if isinstance(stage, FileReader) else (stage.site.number,)
            sources |= dict.fromkeys(names, stage)
    if not used <= set(sources):  # It came from a dataset that a function borrowed.
        return [-1]
    return [
        sum(1 for _ in stage.records(files, key))
        if isinstance(stage, FileReader) and isinstance(key, bytes)
        else stage.cardinality()
        if isinstance(stage, Table)
        else log.sizes.get(stage.site.number, 0)
        for key, stage in sources.items()
    ]


def _sources(stage: Stage) -> list[Stage]:
    return [source for above in stage.example_inputs for source in _sources(above)] or [stage]
