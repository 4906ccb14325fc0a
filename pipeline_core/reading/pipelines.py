"""Which of a program's datasets and queues count as its pipelines, and what each is called."""

import ast
from collections import Counter
from collections.abc import Hashable
from itertools import takewhile
from typing import Literal

from pipeline_core.reading.stand_ins import mode_named
from pipeline_core.reading.structure import Pipeline, Read, Reading, StageCall

_MOST_PIPELINES = 24
_ROLES = ("training", "other", "evaluation", "preview")


def pipelines_of(reading: Reading, tree: ast.Module, uses_tables: bool) -> list[Pipeline]:
    """Every stage that is read, and every stage that nothing builds on. Training comes first."""
    reads: dict[StageCall, list[Read]] = {}
    for read in reading.reads:
        reads.setdefault(read.stage, []).append(read)
    discarded = {stage for _, stage in reading.discarded}
    stages = [stage for stage in reading.stages if not stage.is_inner and stage not in discarded]
    if reading.is_pytorch:
        stages = [stage for stage in stages if stage.op == "DataLoader"]
    previews = {part for stage in stages for part in _preview(stage, reads.get(stage, []))}
    built_on = {source for stage in stages if stage not in previews for source in stage.inputs}
    built_on |= {source for stage in reading.stages if stage.is_inner for source in stage.inputs}
    built_on |= {stage.inner for stage in stages if stage.inner} | set(reading.auxiliary)
    built_on |= {source for stage in previews for source in stage.inputs if source in previews}
    built_on |= _overwritten(stages, tree)
    # Where nothing else could be meant, `x.map(f)` is a dataset's.
    is_strict = uses_tables or not all(map(_is_doubtful, stages))
    found: dict[Hashable, Pipeline] = {}
    for stage in stages:
        if stage in reads or (stage not in built_on and not (is_strict and _is_doubtful(stage))):
            own = tuple(reads.get(stage, ()))
            is_look = stage in previews or (stage in built_on and _only_looks(own))
            role = "preview" if is_look else _role(stage, own)
            found.setdefault(_signature(stage), Pipeline(_name(stage), stage, own, role))
    ordered = sorted(
        found.values(), key=lambda p: (_ROLES.index(p.role), -len(list(p.stage.walk())))
    )
    return _with_distinct_names(ordered[:_MOST_PIPELINES])


def _overwritten(stages: list[StageCall], tree: ast.Module) -> set[StageCall]:
    """A notebook often tries out a dataset, and then gives its only name to another."""
    assignments = [node for node in tree.body if isinstance(node, ast.Assign)]
    last = {
        name.id: node.value
        for node in assignments
        for name in ast.walk(node.targets[0])
        if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
    }
    replaced = {node.value for node in assignments} - set(last.values())
    holder = {name: stage for stage in stages for name in stage.variables}
    return {
        stage
        for stage in stages
        if stage.node in replaced
        and stage.variables
        and all(holder[name] is not stage for name in stage.variables)
    }


def _preview(stage: StageCall, reads: list[Read]) -> list[StageCall]:
    """`for x in dataset.unbatch().take(1)` only has a look at `dataset`. Gives the added stages."""
    added = list(takewhile(lambda above: not above.variables, reversed(stage.main_line)))
    is_of_a_variable = len(added) < len(stage.main_line)
    is_look = stage.op == "take" and reads and _only_looks(reads)
    return added if is_look and is_of_a_variable and len(added) <= 2 else []


def _only_looks(reads: tuple[Read, ...] | list[Read]) -> bool:
    return all(read.by in ("loop", "next") and read.passes == 1 for read in reads)


def _is_doubtful(stage: StageCall) -> bool:
    """`table.map(f)` may as well be pandas, and `array.repeat(2)` NumPy."""
    return all(above.arguments.get("doubtful") or above.op == "unknown" for above in stage.walk())


def _role(stage: StageCall, reads: tuple[Read, ...]) -> Literal["training", "other", "evaluation"]:
    consumers = {read.by for read in reads}
    if "fit" in consumers:
        return "training"
    if consumers & {"validation", "evaluate", "predict"}:
        return "evaluation"
    names = [name for above in reversed(stage.main_line) for name in reversed(above.variables)]
    modes = filter(None, map(mode_named, [stage.returned_by, *names]))
    return next(modes, "other")


def _name(stage: StageCall) -> str:
    if stage.returned_by and stage.returned_by != "<lambda>":
        return f"{stage.returned_by}()"
    if stage.variables:  # A loader's later names are those of its progress bars.
        return stage.variables[0 if stage.op == "DataLoader" else -1]
    above = stage.inputs[0] if stage.inputs else None
    named = next((s for s in reversed(above.main_line) if s.variables), None) if above else None
    is_chain = named and len(stage.inputs) == 1 and not (stage.is_queue or stage.op == "DataLoader")
    return f"{named.variables[-1]}.{stage.op}" if named and is_chain else stage.op


def _signature(stage: StageCall) -> Hashable:
    """A loop may build the same pipeline again and again."""
    return tuple(
        (above.op, above.node, *(v for v in above.arguments.values() if isinstance(v, int)))
        for above in stage.walk()
    ), tuple(stage.variables)


def _with_distinct_names(pipelines: list[Pipeline]) -> list[Pipeline]:
    """Namesakes are told apart by their variable or their consumer, or else by a number."""
    counts, seen, named = Counter(p.name for p in pipelines), Counter[str](), []
    for pipeline in pipelines:
        name, stage = pipeline.name, pipeline.stage
        if counts[name] > 1 and stage.returned_by and stage.variables:
            name = stage.variables[-1]
        elif counts[name] > 1 and pipeline.reads and pipeline.role in ("training", "evaluation"):
            name += f" ({pipeline.reads[0].by})"
        seen[name] += 1
        named.append(pipeline._replace(name=name + f" ({seen[name]})" * (seen[name] > 1)))
    return named
