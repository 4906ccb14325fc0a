"""GPUs that each take their shard from an order of their own."""

import ast
from collections.abc import Iterator
from functools import partial

from pipeline_core.checking import edits, shuffle_edits
from pipeline_core.checking.parts import Part
from pipeline_core.checking.program import (
    ONE_FOR_ONE,
    Program,
    Suspicion,
    below,
    called,
    has,
    is_assumed,
    shuffles,
    words,
)
from pipeline_core.checking.remark import Remark
from pipeline_core.checking.source import Edit, NoFix, argument
from pipeline_core.reading.structure import StageCall


def suspicions(program: Program) -> Iterator[Suspicion]:
    shards = program.named("shard")
    for shard in shards:
        size = shard.arguments["num_shards"]
        if size == 1 and not is_assumed(size):
            continue
        root = shard.main_line[0]
        others = [s for s in shards if s is not shard and _is_same_data(s.main_line[0], root)]
        others = [s for s in others if s.arguments["index"] != shard.arguments["index"]]
        blamed = [
            s for s in filter(shuffles, shard.main_line) if _differs(program, s, shard, others)
        ]
        roles = {Part(program, stage).role for stage in [shard, *others]}
        if not blamed or len(roles - {None}) > 1:
            continue
        last = blamed[-1]
        # One shard with a fixed index may be meant as a random sample.
        is_sample = not others and isinstance(argument(shard.node, "index", 1), ast.Constant)
        is_open = program.is_guessed(last) or program.may_get_seed(last)
        is_open |= program.seed(last) is None and _may_be_seeded_first(program, last)
        is_certain = not (is_sample or is_open or has(below(last, shard), "unknown", "repeat"))
        key = "unseeded" if program.seed(last) is None else "seeds"
        remark = Remark(
            "overlapping_shards",
            last.line,
            f"overlapping_shards.{key if is_certain else 'possible'}",
            {"name": called(last), "shard": shard.line},
            "stage_order?a=shuffle,split",
            program.names(shard, *others[:1]),
        )
        ways = _shard_first, _seed_alike
        yield Suspicion(remark, is_certain, [partial(way, program, shard, blamed) for way in ways])


def _is_same_data(a: StageCall, b: StageCall) -> bool:
    data = a.arguments.get("data")
    is_same_call = a.node is not None and a.node is b.node
    return a is b or is_same_call or (data is not None and data == b.arguments.get("data"))


def _differs(program: Program, stage: StageCall, shard: StageCall, others: list[StageCall]) -> bool:
    """Does another GPU get another order from this shuffle?"""
    if any(stage in other.main_line for other in others):
        return False  # They share it, so they are judged as the parts of a split.
    if (seed := program.seed(stage)) is None:
        return True
    place = [s for s in shard.main_line if shuffles(s)].index(stage)
    for other in others:
        theirs = [s for s in other.main_line if shuffles(s)][place : place + 1]
        seeds = [s.arguments["seed"] for s in [stage, *theirs]]
        if [program.seed(s) for s in theirs] != [seed] and not is_assumed(*seeds):
            return True
    index = argument(shard.node, "index", 1)
    if others or index is None or isinstance(index, ast.Constant):
        return False
    given: ast.AST | None = argument(stage.node, "seed", None if stage.implied_by else 1)
    if stage.arguments["seed"] is None:
        given = [s.node for s in program.reading.global_seeds if s.number < stage.number][-1]
    return given is not None and ast.unparse(index) in map(ast.unparse, ast.walk(given))


def _may_be_seeded_first(program: Program, stage: StageCall) -> bool:
    """The reading cannot tell when a function that nothing calls would set the global seed."""
    names = (
        getattr(node, "attr", None) or getattr(node, "id", "") for node in program.source.nodes
    )
    is_mentioned = any(
        {"set", "seed"} <= words(name) or name == "seed_everything" for name in names
    )
    return is_mentioned and (program.calls_the_uncalled or not program.reading.global_seeds)


def _shard_first(program: Program, shard: StageCall, blamed: list[StageCall]) -> list[Edit]:
    *earlier, last = blamed
    between = below(last, shard)[:-1]
    if earlier or last.implied_by or any(stage.op not in ONE_FOR_ONE for stage in between):
        raise NoFix
    if any(len(program.consumers(stage)) > 1 for stage in [last, *between]):
        raise NoFix
    if len(program.twins(last)) != len(program.twins(shard)):
        raise NoFix
    try:
        return edits.move_link(program.source, last.node, shard.node, after=True)
    except NoFix:
        return edits.move_link(program.source, shard.node, last.node, after=False)


def _seed_alike(program: Program, shard: StageCall, blamed: list[StageCall]) -> list[Edit]:
    return [edit for stage in blamed for edit in shuffle_edits.seeded(program, stage)]
