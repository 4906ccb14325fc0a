"""One run of a search. It repeats a prefix of answers, then takes the first option at each choice
and notes the other options as a Branch.

A run that reaches a state in which an earlier run has been can show nothing new, so it is cut.
Running the program again for each branch is slow. So while a request involves only queues and
readers, a run that meets a known state restores a snapshot and takes an open branch itself.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pipeline_core.engine.chance import MAIN, PREFETCHER, Chance
from pipeline_core.engine.data.iterators import GetNext
from pipeline_core.engine.errors import Halt
from pipeline_core.engine.graph import Op, ProgramObject
from pipeline_core.engine.long_len import long_len
from pipeline_core.engine.queue_ops import Dequeue, IsClosed, QueueOp, Size
from pipeline_core.engine.threads import (
    CoordinatorOp,
    IsAlive,
    RequestStop,
    Runner,
    Thread,
    Worker,
)
from pipeline_core.engine.world import World
from pipeline_core.interpreter.execution import execution
from pipeline_core.search import states
from pipeline_core.search.crashes import has_crashed, may_crash, workers_of
from pipeline_core.search.reduction import Assumptions, Reducer, Use, uses, uses_of

_MOST_BRANCHES = 5_000
# These operations put nothing where a thread could find it.
_NO_NEW_DATA = Dequeue | Size | IsClosed | IsAlive | CoordinatorOp | GetNext


class Cut(Halt):
    """This run has nothing more to show."""

    outcome = "cut"


class Guide:
    """Steers a search towards a goal. This one has none, so everything is tried."""

    needs_trace = False

    def judge(self, world: World, stdout: str) -> tuple[int, bool]:
        """How far a run has come, and whether it should go on."""
        return 0, True


@dataclass
class Branch:
    """A choice that has options left."""

    answers: list[int]  # Those of the run that met it.
    position: int
    options: Sequence[int]  # Those still to be tried.
    score: int  # How far the guide judged the run to have come.

    def take(self) -> list[int]:
        """Uses up one option, and returns the answers that lead to it."""
        answer, self.options = self.options[0], self.options[1:]
        return [*self.answers[: self.position], answer]


@dataclass
class SharedState:
    """What the runs of one search share."""

    guide: Guide
    assumed: Assumptions = field(default_factory=Assumptions)
    merges: bool = True  # Tests turn it off, to compare.
    visited: set[bytes] = field(default_factory=set)
    gaps: set[str] = field(default_factory=set)

    def refute(self, *assumptions: str) -> None:
        dropped: dict[str, Any] = dict.fromkeys(assumptions, False)
        self.assumed = replace(self.assumed, **dropped)

    def expect(self, used: Iterable[Use]) -> None:
        self.assumed = replace(self.assumed, later_uses=self.assumed.later_uses.union(used))


class Probe(NamedTuple):
    """It makes a run stop at one request of the program, and call `may_crash` there."""

    request: int
    favourite: int


class SearchRun(Chance):
    def __init__(
        self, shared: SharedState, prefix: Sequence[int], probe: Probe | None = None
    ) -> None:
        super().__init__()
        self.shared, self.prefix, self.probe = shared, prefix, probe
        self.world = _SearchWorld(self, search_run=self)
        self.reducer = Reducer(self.world, shared.assumed)
        self.branches: list[Branch] = []
        self.merged = False  # Was it cut at a state that an earlier run had reached?
        # The requests before which the threads may have got new data, each with its `_history`.
        self.to_probe: list[tuple[int, bytes]] = []
        self._requests = 0
        # A digest of all that the program has received, which decides the program's own state.
        self._history = b""
        self._restorable = False  # Would a Snapshot cover all that the current request changes?
        self._snapshots: list[tuple[Branch, states.Snapshot]] = []

    @property
    def _past_prefix(self) -> bool:
        return len(self.answers) >= len(self.prefix)

    def thread(self, ready: Sequence[int], mid_element: Collection[int]) -> int:
        if len(ready) == 1:
            return ready[0]
        # Within the prefix, the answer is given. When a prefetch runs changes no certain output.
        if PREFETCHER in ready or not self._past_prefix:
            options: Sequence[int] = [MAIN]
        elif len(options := self.reducer.options(ready)) > 1 and self._seen(b"choice"):
            return self._go_back()
        self.answers.append(self._choose(options))
        # A snapshot cannot undo what a Trace has recorded.
        can_return = self._restorable and not self.shared.guide.needs_trace
        if len(options) > 1 and can_return and self.branches:
            self._snapshots.append((self.branches[-1], states.Snapshot(self.world)))
        return self.answers[-1]

    def worker(self, ready: Sequence[int], distinct: Sequence[int]) -> int:
        self.answers.append(self._choose(distinct))
        return self.answers[-1]

    def pick(self, n: int) -> int:
        answer = super().pick(n)
        if not self._restorable and n > 1:  # Its effect may lie outside the compared state.
            self._history = states.digest(self._history, answer)
        return answer

    def _choose(self, options: Sequence[int]) -> int:
        if not self._past_prefix:
            return self.prefix[len(self.answers)]
        if long_len(options) > 1:
            score, promising = self.shared.guide.judge(self.world, execution().output.getvalue())
            if not promising:
                raise Cut
            if len(self.branches) < _MOST_BRANCHES:
                self.branches.append(Branch(self.answers, len(self.answers), options[1:], score))
            else:
                self.shared.gaps.add("budget")
                self._restorable = False
        return options[0]

    def _seen(self, moment: bytes) -> bool:
        """Has a run been in this state before? From now on, one has."""
        if has_crashed(self.world):
            self.shared.refute("no_crash")
        # States leave out iterators, so they cannot be compared while threads may advance one.
        iterating = self.world.session.traversals and not all(
            map(_uses_only_queues, workers_of(self.world))
        )
        if iterating or self.world.clock or not self.shared.merges:  # They leave out times too.
            return False
        state = states.state(self.world, self._history + moment, self.reducer.assumed.anonymous)
        seen = state in self.shared.visited
        self.shared.visited.add(state)
        return seen

    def _go_back(self) -> int:
        """Takes this request's latest open branch, and returns the thread that moves there."""
        while self._snapshots and not self._snapshots[-1][0].options:
            self._snapshots.pop()
        if not self._snapshots:
            self.merged = True
            raise Cut
        branch, snapshot = self._snapshots[-1]
        snapshot.restore(self.world)
        self.answers = branch.take()
        return self.answers[-1]

    def serve(self, plan: Sequence[Op], new_data: bool) -> None:
        """Runs the threads until the program's request is served, in a way not seen before."""
        world, main = self.world, self.world.threads[MAIN]
        running = [thread for thread in world.threads[1:] if not thread.done]
        self.shared.refute(*self.reducer.refuted_by(plan, running))
        self._requests += 1
        if running:
            self.shared.expect(uses(plan))
            if new_data and not world.stop_requests:
                self.to_probe.append((self._requests, self._history))
        if self.probe and self.probe.request == self._requests:
            if may_crash(world, self.probe.favourite):
                self.shared.refute("no_crash")
            raise Cut
        self._restorable = not world.clock and all(map(_uses_only_queues, (main, *running)))
        try:
            while True:
                while not main.evaluation.complete:
                    world.tick()
                if not (self._snapshots and self._seen(b"served")):
                    break
                world.threads[self._go_back()].step(world)
        finally:
            errors = list(map(type, world.stop_requests.values()))
            self._history = states.digest(self._history, states.received(main.evaluation), errors)
            self._restorable, self._snapshots = False, []
        self.reducer.stopped |= any(isinstance(op, RequestStop) for op in plan)


def _uses_only_queues(thread: Thread) -> bool:
    return all(isinstance(op, QueueOp | CoordinatorOp) for op in thread.evaluation.plan)


@dataclass
class _SearchWorld(World):
    """It tells its SearchRun of each request, and of each thread that starts."""

    search_run: SearchRun = field(kw_only=True)
    new_data: bool = True  # Might the threads have got any since the last request began?

    def serve(self) -> None:
        plan, new_data = self.threads[MAIN].evaluation.plan, self.new_data
        self.new_data = not all(isinstance(op, _NO_NEW_DATA) for op in plan)
        self.search_run.serve(plan, new_data)

    def start(
        self, runners: Sequence[Runner], coordinator: ProgramObject | None, unstarted: bool = False
    ) -> list[Thread]:
        late, self.new_data = unstarted or len(self.threads) > 1, True
        started = super().start(runners, coordinator, unstarted)
        for thread in started:
            if late and isinstance(thread, Worker):
                self.search_run.shared.expect(uses_of(thread))
        return started
