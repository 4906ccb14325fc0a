"""Two parts of a split that can hold the same example."""

import ast
from collections.abc import Iterator
from functools import partial
from math import inf
from typing import NamedTuple

from pipeline_core.checking import edits, shuffle_edits
from pipeline_core.checking.parts import Branch, Split, splits
from pipeline_core.checking.program import (
    Mend,
    Program,
    Suspicion,
    below,
    called,
    has,
    is_assumed,
    known_count,
    reshuffles,
    symbol,
)
from pipeline_core.checking.remark import Remark
from pipeline_core.checking.source import Edit, NoFix, argument
from pipeline_core.reading.counts import BATCHING
from pipeline_core.reading.structure import StageCall

_ALL_FILE_NAMES = 100_000  # A buffer that holds every name of most collections.


class Cause(NamedTuple):
    key: str
    stages: list[StageCall]  # The last is the one to blame.
    is_certain: bool = True


def suspicions(program: Program) -> Iterator[Suspicion]:
    judged = [(split, _cause(program, split)) for split in splits(program)]
    # Two parts that each have a sound counterpart belong to two splits, as in repeated trials.
    sound = {branch.part for split, cause in judged if not cause for branch in split.branches}
    for split, cause in judged:
        parts = [branch.part for branch in split.branches]
        is_shared = split.has_one_order and split.gap >= 0
        if cause is None or (set(parts) <= sound and not is_shared):
            continue
        is_for_gpus = split.kind == "shard" and not split.has_roles
        if is_for_gpus and not split.has_one_order:
            continue  # The rule for shards covers a shuffle for each GPU.
        code = "overlapping_shards" if is_for_gpus else "leaking_split"
        blamed, names = cause.stages[-1], tuple(part.name for part in parts)
        facts = {"first": names[0], "second": names[1], "name": called(blamed)}
        key = f"leaking_split.{cause.key}" if cause.is_certain else "leaking_split.possible"
        lesson = f"stage_order?a={'repeat' if cause.key == 'repeat' else 'shuffle'},split"
        remark = Remark(code, blamed.line, key, facts, lesson, names)
        yield Suspicion(remark, cause.is_certain, _mends(program, split, cause))


def _cause(program: Program, split: Split) -> Cause | None:
    if split.kind == "take" and split.gap < 0 and not split.adjoins:
        first, second = split.branches
        is_sure = split.is_exact or second.start == 0 or first.stop == inf
        if is_sure and first.part.own and second.part.own:
            return Cause("ranges", [second.cuts[0]])
    causes = [cause for cause in (_repeat(split), _other_order(program, split)) if cause]
    found = max(causes, key=lambda cause: cause.is_certain, default=None)
    for branch in split.branches if found else ():
        assert found
        if has(below(found.stages[-1], branch.cuts[0]), "unknown"):
            return found._replace(is_certain=False)
    return found


def _repeat(split: Split) -> Cause | None:
    """GPUs that read shards of several epochs are meant to meet the same examples."""
    repeats = [s for s in split.shared if s.op == "repeat"]
    repeats = [s for s in repeats if s.arguments["count"] != 1 or is_assumed(s.arguments["count"])]
    if not repeats or (split.kind == "shard" and not split.has_roles):
        return None
    if not split.second.part.own:
        return None  # A later cut decides how far it reads.
    repeat, reach, is_exact = repeats[-1], split.second.stop, split.is_exact
    line = split.first.part.line
    for stage in reversed(line[line.index(repeat) + 1 : line.index(split.first.cuts[0])]):
        size = stage.arguments.get("batch_size") or stage.arguments.get("buffer_size")
        if stage.op in BATCHING and stage in split.shared:
            reach *= size or 1
        elif stage.op == "shuffle":
            reach += (size or inf) - 1
        elif stage.op == "take":
            size = stage.arguments["count"]
            reach = min(reach, size if size and size > 0 else inf)
        is_exact &= stage.op == "prefetch" or not is_assumed(size)
    one_pass = known_count(repeat.inputs[0])
    if reach != inf and one_pass is not None and is_exact and reach <= one_pass:
        return None
    is_reached = reach == inf or (one_pass is not None and is_exact)
    return Cause("repeat", [repeat], is_reached and not is_assumed(repeat.arguments["count"]))


def _other_order(program: Program, split: Split) -> Cause | None:
    a, b = (_unpinned(program, split, branch) for branch in split.branches)
    every = list(dict.fromkeys([*a, *b]))
    is_sure = not any(map(program.is_guessed, every))

    def order(stage: StageCall) -> object:
        return symbol(stage.arguments["buffer_size"]), program.seed(stage) or stage

    if list(map(order, a)) != list(map(order, b)):
        own = [stage for stage in every if (stage in a) != (stage in b)]
        is_open = any(is_assumed(s.arguments["seed"]) or program.may_get_seed(s) for s in own)
        return Cause(
            "shuffles", [*(s for s in every if s not in own), *own], is_sure and not is_open
        )
    parts = [branch.part for branch in split.branches]
    passes, in_graph = [part.passes for part in parts], any(map(program.in_graph, every))
    blamed, key = [], "reshuffle"
    for stage in every:
        has_seed = program.seed(stage) is not None
        # A graph's iterators, like equal shuffles, each begin the same series of orders.
        runs_in_step = has_seed and (in_graph or not (stage in a and stage in b))
        if reshuffles(stage) and not (runs_in_step and passes == [1, 1]):
            blamed.append(stage)
            is_sure &= not runs_in_step or max(passes) > (2 if in_graph else 1)
        elif in_graph and not has_seed:
            blamed, key = [*blamed, stage], "unseeded"
    if not blamed:
        return None
    if any(has(below(blamed[-1], branch.cuts[0]), "cache") for branch in split.branches):
        key, is_sure = "cache", is_sure and all(part.reads for part in parts)
    elif blamed[-1].implied_by:
        key = "loader"
    return Cause(key, blamed, is_sure)


def _unpinned(program: Program, split: Split, branch: Branch) -> list[StageCall]:
    """The shuffles that no cache has stored by the time that the parts are read."""
    other = split.second if branch is split.first else split.first
    caches = [s for s in branch.part.line if s.op == "cache" and s in other.part.line]
    own = [read for side in split.branches for read in side.part.reads]
    for cache in reversed(caches):
        for read in program.reads(cache):
            is_whole = not has(below(cache, read.stage), "take")
            is_whole &= read.by != "next" or read in own
            if is_whole and not read.in_graph:
                return [stage for stage in branch.orders if stage not in cache.main_line]
            if read in own:
                break
    return branch.orders


# Fixes


def _mends(program: Program, split: Split, cause: Cause) -> list[Mend]:
    ways = {
        "ranges": [_adjoin],
        "repeat": [_repeat_later],
        "shuffles": [_shuffle_later, _pin],
        "cache": [_pin, _fill_cache],
    }
    return [partial(way, program, split, cause) for way in ways.get(cause.key, [_pin, _fill_cache])]


def _training(split: Split) -> Branch | None:
    named = [branch for branch in split.branches if branch.part.role == "training"]
    if named or any(branch.part.role for branch in split.branches):
        return named[0] if named else None
    return split.first


def _reshuffled(program: Program, split: Split, stage: StageCall) -> list[Edit]:
    """Training still gets a new order in each epoch."""
    branch = _training(split)
    if not branch or branch.part.role != "training" or not branch.part.own:
        return []
    cut = branch.part.cut
    nodes = [other.part.cut.node for other in split.branches]
    if shuffle_edits.is_shuffled_later(program, cut) or nodes[0] is nodes[1]:
        return []
    link = shuffle_edits.shuffle_like(program, stage, cut)
    # Past a batch or a map, a buffer of the same size would hold far more.
    if has(below(stage, cut), *BATCHING):
        link = ".shuffle(8)"
    elif stage.implied_by and has(below(stage, cut), "map"):
        link = ".shuffle(256)"
    place = next((s for s in branch.part.after[::-1] if s.op == "cache"), cut)
    return (
        edits.append_link(program.source, place.node, link)
        if len(program.twins(place)) == 1
        else []
    )


def _pin(program: Program, split: Split, cause: Cause) -> list[Edit]:
    found, last = [], cause.stages[-1]
    for stage in cause.stages:
        # Without its shuffle, such a loader gives one class after another.
        if "_from_directory" in stage.implied_by and not argument(stage.node, "subset"):
            raise NoFix
        if cause.key == "shuffles" and not stage.implied_by:
            found += shuffle_edits.seeded(program, stage)
        found += shuffle_edits.pinned(program, stage)
    if last.implied_by == "list_files" and split.first.orders[-1:] == [last]:
        # Sorted names would often put whole classes on one side.
        link = f"{_ALL_FILE_NAMES}, seed={shuffle_edits.SEED}, reshuffle_each_iteration=False"
        found += edits.append_link(program.source, last.node, f".shuffle({link})")
    return found + _reshuffled(program, split, last) * reshuffles(last)


def _fill_cache(program: Program, split: Split, cause: Cause) -> list[Edit]:
    cut = min((branch.cuts[0] for branch in split.branches), key=lambda stage: stage.number)
    before = program.source.statement(cut.node)
    stored = shuffle_edits.cached(program, cut.inputs[0], before, filled=True)
    return stored + _reshuffled(program, split, cause.stages[-1])


def _shuffle_later(program: Program, split: Split, cause: Cause) -> list[Edit]:
    found = []
    for branch, other in split.branches, split.branches[::-1]:
        for stage in (stage for stage in branch.orders if stage not in other.orders):
            if stage.implied_by or len(program.twins(stage)) > 1:
                raise NoFix
            found += edits.move_link(program.source, stage.node, branch.part.cut.node, after=True)
    return found


def _repeat_later(program: Program, split: Split, cause: Cause) -> list[Edit]:
    source, repeat, training = program.source, cause.stages[-1], _training(split)
    count = repeat.arguments["count"]
    link = f".repeat({'' if count is None else count})"
    if repeat.implied_by == "shuffle_and_repeat":
        found = edits.set_argument(source, _applied(repeat), "count", "1", 1)
    elif repeat.implied_by:
        found = edits.set_argument(source, repeat.node, "num_epochs", "1")
    else:
        found, given = edits.remove_link(source, repeat.node), argument(repeat.node, "count", 0)
        if given and training and shuffle_edits.is_in_reach(program, given, training.part.cut.node):
            link = edits.link_text(source, repeat.node)
    if training and not has(training.part.after, "repeat"):
        found += edits.append_link(source, training.part.cut.node, link)
    return found


def _applied(stage: StageCall) -> ast.Call | None:
    given = argument(stage.node, "transformation_func", 0)
    return given if isinstance(given, ast.Call) else None


def _adjoin(program: Program, split: Split, cause: Cause) -> list[Edit]:
    source, (first, second) = program.source, split.branches

    def total(cuts: list[StageCall]) -> str:
        counts = [argument(cut.node, "count", 0) for cut in cuts]
        if all(n and shuffle_edits.is_in_reach(program, n, second.cuts[0].node) for n in counts):
            return " + ".join(source.of(count) for count in counts if count)
        if not split.is_exact:
            raise NoFix
        return str(sum(cut.arguments["count"] for cut in cuts))

    skips = [cut for cut in second.cuts if cut.op == "skip"]
    if first.stop == inf or (second.part.role == "training" and skips):
        start = [cut for cut in first.cuts if cut.op == "skip"]
        length = total(skips) + "".join(f" - ({total([cut])})" for cut in start)
        length = str(int(second.start - first.start)) if split.is_exact and start else length
        if first.stop == inf:
            return edits.append_link(source, first.part.cut.node, f".take({length})")
        return edits.set_argument(source, first.cuts[-1].node, "count", length, 0)
    if len(skips) == 1:
        return edits.set_argument(source, skips[0].node, "count", total(first.cuts), 0)
    return edits.insert_link(source, second.cuts[0].node, f".skip({total(first.cuts)})")
