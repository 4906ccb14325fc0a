"""Could the examples reach the program in this order? Decided one example at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline_core.engine.world import World
from pipeline_core.picture.story import Seating
from pipeline_core.progress import Progress, silent
from pipeline_core.recording.recorder import Recorder
from pipeline_core.search.schedules import Search
from pipeline_core.search.search_run import Guide
from pipeline_core.search.steering import continued
from pipeline_core.simulation import Program
from pipeline_core.trace.trace import Holder, Token, Trace


class Arrival(NamedTuple):
    name: str
    step: int  # At which it joined its batch, or else reached the program.
    batch: int  # Counted from 0. Without batches, each example is one.


def name_of(token: Token) -> str:
    """Its first value, which tells the examples of a lesson apart."""
    return token.parts[0].rows[0][0].removeprefix("#")


def arrivals(trace: Trace, output: int) -> list[Arrival]:
    """In the first loop over that output, those of an unfinished batch included."""
    outputs = [name for name, place in trace.places.items() if place.kind == "output"]
    seating, since = Seating(trace), dict[Holder, int]()
    for index, step in enumerate(trace.steps):
        seating.apply(step)
        for move in step.moves:
            # A token that padding replaces hands on its moment.
            earlier = move.token if move.start is None else move.start
            since[move.token] = (
                since[earlier] if step.kind == "padded" and earlier in since else index
            )

    def examples(token: int) -> list[int]:
        inside = [example for member in seating.members(token) for example in examples(member)]
        return [token] if trace.tokens[token].kind == "example" else inside

    found = []
    for batch, item in enumerate(seating.members(outputs[output]) if output < len(outputs) else ()):
        if trace.tokens[item].kind == "end":
            break
        found += [
            Arrival(name_of(trace.tokens[t]), max(since[t], since[item]), batch)
            for t in examples(item)
        ]
    return found


@dataclass
class _InOrder(Guide):
    wanted: Sequence[str]
    output: int
    records = True

    def names(self, world: World) -> list[str]:
        assert isinstance(world.observer, Recorder)
        return [arrival.name for arrival in arrivals(world.observer.trace, self.output)]

    def judge(self, world: World, stdout: str) -> tuple[int, bool]:
        if not isinstance(world.observer, Recorder):  # The trace is full.
            return 0, False
        names = self.names(world)
        same = _matched(names, self.wanted)
        return same, same == len(names) < len(self.wanted)


def _matched(names: Sequence[str], wanted: Sequence[str]) -> int:
    pairs = enumerate(zip(names, wanted, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(names), len(wanted)))


class Witness(NamedTuple):
    schedule: str
    step: int


@dataclass(frozen=True)
class Followed:
    matched: int  # How many of the wanted examples the best run delivers in order.
    complete: bool  # Is it proved that no run does better?
    # A run for each example that can come next. If all are matched, for the last of those.
    witnesses: dict[str, Witness]


def follow(
    program: Program,
    output: int,
    wanted: Sequence[str],
    seconds: float,
    progress: Progress = silent,
) -> Followed:
    search = Search(program, seconds, progress, _InOrder(wanted, output))
    furthest, ways = 0, dict[str, list[int]]()
    for result, answers in search:
        assert result.trace is not None
        names = [arrival.name for arrival in arrivals(result.trace, output)]
        if (same := _matched(names, wanted)) > furthest:
            furthest, ways = same, {}
        if same == len(wanted):
            ways = {wanted[-1]: answers}
            break
        if same == furthest:
            ways.setdefault(names[same] if same < len(names) else "", answers)
    witnesses = {}
    for name in sorted(ways, key=lambda name: (len(name), name)):
        whole = continued(program, ways[name], record=True)
        assert whole.trace is not None
        later = arrivals(whole.trace, output)[min(furthest, len(wanted) - 1) :]
        witnesses[name] = Witness(
            whole.schedule, later[0].step if later else len(whole.trace.steps) - 1
        )
    return Followed(furthest, not search.gaps, witnesses)
