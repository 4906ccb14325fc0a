"""Could the examples reach the program in this order? Decided one example at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline_core.engine.world import World
from pipeline_core.picture.trace_index import Snapshot
from pipeline_core.progress import Progress, silent
from pipeline_core.recording.recorder import Recorder
from pipeline_core.search.matching import common_length, shortest_first
from pipeline_core.search.schedules import Search
from pipeline_core.search.search_run import Guide
from pipeline_core.search.steering import continued
from pipeline_core.simulation import Program
from pipeline_core.trace.events import Holder
from pipeline_core.trace.trace import Token, Trace


class Arrival(NamedTuple):
    name: str
    step: int  # At which it joined its batch, or else reached the program.
    batch: int  # Counted from 0. Without batches, each example is one.


def name_of(token: Token) -> str:
    """Its first value, which tells the examples of a lesson apart."""
    return token.parts[0].rows[0][0].removeprefix("#")


def arrivals(trace: Trace, output: int) -> list[Arrival]:
    """The examples of the first loop over an output, including those of an unfinished batch."""
    outputs = [name for name, place in trace.places.items() if place.kind == "output"]
    snapshot, since = Snapshot(trace), dict[Holder, int]()
    for index, step in enumerate(trace.steps):
        snapshot.apply(step)
        for move in step.moves:
            # A padded example arrived when the example that it replaces did.
            earlier = move.token if move.start is None else move.start
            since[move.token] = (
                since[earlier] if step.kind == "padded" and earlier in since else index
            )

    def examples(token: int) -> list[int]:
        inside = [example for member in snapshot.members(token) for example in examples(member)]
        return [token] if trace.tokens[token].kind == "example" else inside

    found = []
    for batch, item in enumerate(
        snapshot.members(outputs[output]) if output < len(outputs) else ()
    ):
        if trace.tokens[item].kind == "end":
            break
        found += [
            Arrival(name_of(trace.tokens[t]), max(since[t], since[item]), batch)
            for t in examples(item)
        ]
    return found


@dataclass
class _OrderGuide(Guide):
    """It ends a run as soon as an example arrives that is not the wanted one."""

    wanted: Sequence[str]
    output: int
    needs_trace = True

    def judge(self, world: World, stdout: str) -> tuple[int, bool]:
        if not isinstance(world.observer, Recorder):  # The run has grown too long to be recorded.
            return 0, False
        names = _names(world.observer.trace, self.output)
        same = common_length(names, self.wanted)
        return same, same == len(names) < len(self.wanted)


def _names(trace: Trace, output: int) -> list[str]:
    return [arrival.name for arrival in arrivals(trace, output)]


class Witness(NamedTuple):
    """A run in which an example arrives, and the step at which it does."""

    schedule: str
    step: int


@dataclass(frozen=True)
class OrderMatch:
    matched: int  # How many of the wanted examples the best run delivers in order.
    complete: bool  # Is it proved that no run does better?
    # One for each example that can come next, or for the last example if all are matched.
    witnesses: dict[str, Witness]


def match_order(
    program: Program,
    output: int,
    wanted: Sequence[str],
    seconds: float,
    progress: Progress = silent,
) -> OrderMatch:
    search = Search(program, seconds, progress, _OrderGuide(wanted, output))
    furthest, ways = 0, dict[str, list[int]]()
    for result, answers in search:
        assert result.trace is not None
        names = _names(result.trace, output)
        if (same := common_length(names, wanted)) > furthest:
            furthest, ways = same, {}
        if same == len(wanted):
            ways = {wanted[-1]: answers}
            break
        if same == furthest:
            ways.setdefault(names[same] if same < len(names) else "", answers)
    witnesses = {}
    for name in sorted(ways, key=shortest_first):
        whole = continued(program, ways[name], record=True)
        assert whole.trace is not None
        later = arrivals(whole.trace, output)[min(furthest, len(wanted) - 1) :]
        step = later[0].step if later else len(whole.trace.steps) - 1
        witnesses[name] = Witness(whole.schedule, step)
    return OrderMatch(furthest, not search.gaps, witnesses)
