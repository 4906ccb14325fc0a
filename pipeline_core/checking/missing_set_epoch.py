"""A DistributedSampler that is never told of a new epoch, and so repeats its order."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from pipeline_core.checking import edits
from pipeline_core.checking.program import Program, Suspicion
from pipeline_core.checking.remark import Remark
from pipeline_core.checking.source import Edit, NoFix, Source, argument, names_in
from pipeline_core.reading.structure import Loop, Pipeline, Read, StageCall

_EPOCH = re.compile(r"epoch|^ep?$", re.I)


def suspicions(program: Program) -> Iterator[Suspicion]:
    reading = program.reading
    for sampler in program.named("DistributedSampler"):
        if not sampler.arguments["shuffle"] or reading.is_epoch_set(sampler):
            continue
        for pipeline in program.pipelines(sampler):
            # An evaluation gives the same result in any order.
            reads = () if pipeline.role == "evaluation" else pipeline.reads
            for read in reads:
                if loop := _epoch_loop(sampler, read):
                    yield _suspicion(program, sampler, pipeline, read, loop)


def _epoch_loop(sampler: StageCall, read: Read) -> Loop | None:
    """The innermost loop that makes the program read the same order again."""
    seed = argument(sampler.node, "seed", 4)
    for loop in reversed(read.loops):
        is_named = isinstance(loop.node, ast.For) and any(
            map(_EPOCH.search, names_in(loop.node.target))
        )
        # A sampler that is built in each turn repeats its order too, unless its seed changes.
        is_same = loop not in sampler.loops or (is_named and isinstance(seed, ast.Constant | None))
        if is_same and loop.turns > 1 and read.by == "loop" and (is_named or loop is read.loops[0]):
            return loop
    return None


def _suspicion(
    program: Program, sampler: StageCall, pipeline: Pipeline, read: Read, loop: Loop
) -> Suspicion:
    reading = program.reading
    is_open = reading.may_set_epoch(sampler) or program.is_guessed(sampler)
    is_set_once = any(call.sampler is sampler for call in reading.set_epochs)
    key = "possible" if is_open else "once" if is_set_once else "never"
    facts = {"name": pipeline.name, "sampler": sampler.line}
    line = getattr(loop.node, "lineno", read.line)
    lesson = "sharding?api=dataloader&epochs=2&seed=none&part=5"
    remark = Remark(
        "missing_set_epoch", line, f"missing_set_epoch.{key}", facts, lesson, (pipeline.name,)
    )
    return Suspicion(
        remark, not is_open, [partial(_set_epoch, program.source, pipeline, read, loop)]
    )


def _set_epoch(source: Source, pipeline: Pipeline, read: Read, loop: Loop) -> list[Edit]:
    node, sampler = loop.node, pipeline.stage.inputs[0]
    if not isinstance(node, ast.For) or not isinstance(node.target, ast.Name):
        raise NoFix
    named = source.assigned(node.iter.id) if isinstance(node.iter, ast.Name) else []
    if not any("range(" in ast.unparse(turns) for turns in (node.iter, *named)):
        raise NoFix
    epoch, renaming = node.target.id, []
    if epoch == "_" and "epoch" not in names_in(source.tree):
        epoch, renaming = "epoch", edits.replace(source, node.target, "epoch")
    holder = _holder(source, node, pipeline, sampler)
    call = f"{holder}.set_epoch({epoch})"
    # The program may also run without this sampler, and other samplers have no epoch.
    if any(
        isinstance(above, ast.If | ast.IfExp) and not _is_main(above)
        for above in source.around(sampler.node)
    ):
        call = f'if hasattr({holder}, "set_epoch"):\n    {call}'
    reading_it = (s for s in node.body if s in source.around(read.node) or _uses(s, pipeline.stage))
    first = next((s for s in reading_it if not _builds(s, pipeline.stage)), node.body[0])
    return [*renaming, *edits.insert_lines(source, first, call)]


def _is_main(condition: ast.If | ast.IfExp) -> bool:
    return "__name__" in names_in(condition.test)


def _mentions(root: ast.AST, stage: StageCall) -> Iterator[ast.expr]:
    for node in ast.walk(root):
        match node:
            case (
                ast.Name(name) | ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(name))
            ):
                if name in stage.variables:
                    yield node


def _uses(statement: ast.stmt, stage: StageCall) -> bool:
    return any(_mentions(statement, stage))


def _builds(statement: ast.stmt, stage: StageCall) -> bool:
    return isinstance(statement, ast.Assign) and _uses(statement, stage)


def _holder(source: Source, loop: ast.For, pipeline: Pipeline, sampler: StageCall) -> str:
    """An expression for the sampler that is valid in the loop."""
    path = ".batch_sampler.sampler" if pipeline.stage.arguments["has_batch_sampler"] else ".sampler"
    scope = source.scope(loop)
    for root in loop, scope, *([source.parents[scope]] if scope in source.parents else []):
        for stage, suffix in (pipeline.stage, path), (sampler, ""):
            for node in _mentions(root, stage):
                if root is loop or source.scope(node) is scope or isinstance(node, ast.Attribute):
                    return source.of(node) + suffix
    raise NoFix
