"""Tries every schedule of a program that could make a difference.

Each try reruns the program with the first answers of an earlier one, and departs from it there.
"""

import heapq
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from pipeline_core.analysis import states
from pipeline_core.analysis.crashes import may_crash
from pipeline_core.analysis.reduction import Reducer
from pipeline_core.engine.chance import MAIN, PREFETCHER, Chance
from pipeline_core.engine.errors import Halt
from pipeline_core.engine.graph import Evaluation, Node, operations
from pipeline_core.engine.queue_ops import Dequeue
from pipeline_core.engine.threads import CoordinatorOp, IsAlive, Join, Worker
from pipeline_core.engine.values import Element
from pipeline_core.engine.world import World
from pipeline_core.program.machine import machine
from pipeline_core.program.run import Program, Run, run_in
from pipeline_core.progress import Progress, silent

_MOST_BRANCHES = 5_000  # Noted in one try.
_MOST_PENDING = 300_000
_MOST_PROBES = 200
_EXACT = {"threads", "picks"}  # The kinds of chance whose possibilities the model knows in full.


class Cut(Halt):
    """This try has nothing more to show."""

    outcome = "cut"


class Guide:
    """Steers a search towards a goal. This one has none, so everything is tried."""

    records = False  # Does it read the Trace?

    def judge(self, world: World, stdout: str) -> tuple[int, bool]:
        """How far a try has come, and whether it should go on."""
        return 0, True


class _Branch(NamedTuple):
    answers: list[int]  # Of the try that met it.
    position: int
    options: Sequence[int]  # Those still to be tried.


@dataclass
class _Assumptions:
    """What the reductions rely on. When a try contradicts one, the search begins again."""

    safe: bool = True  # No thread can crash.
    quiet: bool = True  # After a stop, the program only joins.
    anonymous: bool = True  # It never asks after one thread in particular.


class _Try(Chance):
    def __init__(self, search: "Search", prefix: Sequence[int]) -> None:
        super().__init__()
        self.search, self.prefix = search, prefix
        self.world = _Watched(self, attempt=self)
        self.reducer = Reducer(self.world, search.assumptions.quiet)
        self.branches: list[tuple[int, _Branch]] = []
        self.history, self.score, self.merged = b"", 0, False
        self.requests, self.in_request = 0, False
        self.disturbed: list[int] = []  # The requests before which the threads got something new.
        self.probe: tuple[int, int] | None = None

    def thread(self, ready: Sequence[int], holding: Collection[int]) -> int:
        if len(ready) == 1:
            return ready[0]
        options, assumed = ready, self.search.assumptions
        if PREFETCHER in ready:
            options = [MAIN]
        elif len(self.answers) >= len(self.prefix):
            options = self.reducer.options(ready) if assumed.safe else ready
            if len(options) > 1 and self.search.merges:
                self._merge(states.state(self.world, self.history, assumed.anonymous))
        self.answers.append(self._choose(options))
        return self.answers[-1]

    def pick(self, n: int) -> int:
        answer = super().pick(n)
        if not self.in_request or self.world.session.traversals:
            self.history = states.digest(self.history, answer)
        return answer

    def _choose(self, options: Sequence[int]) -> int:
        position = len(self.answers)
        if position < len(self.prefix):
            return self.prefix[position]
        if len(options) > 1:
            self.score, promising = self.search.guide.judge(self.world, machine().output.getvalue())
            if not promising:
                raise Cut
            if len(self.branches) < _MOST_BRANCHES:
                self.branches.append((self.score, _Branch(self.answers, position, options[1:])))
            else:
                self.search.gaps.add("budget")
        return options[0]

    def _merge(self, state: bytes | None) -> None:
        if state in self.search.visited:
            self.merged = True
            raise Cut
        if state is not None:
            self.search.visited.add(state)


@dataclass
class _Watched(World):
    """Notes what the program asks for and gets."""

    attempt: _Try = field(kw_only=True)
    stirred: bool = True

    def run(self, nodes: Sequence[Node], feeds: Mapping[Node, Element] = {}) -> Evaluation:
        attempt, plan = self.attempt, operations(nodes, feeds)
        self._check_assumptions(plan)
        attempt.requests, attempt.in_request = attempt.requests + 1, True
        if self.stirred and any(not thread.done for thread in self.threads[1:]) and not self.stops:
            attempt.disturbed.append(attempt.requests)
        self.stirred = not all(isinstance(op, Dequeue | CoordinatorOp) for op in plan)
        if attempt.probe and attempt.probe[0] == attempt.requests:
            attempt.search.assumptions.safe &= not may_crash(self, attempt.probe[1])
            raise Cut
        try:
            return super().run(nodes, feeds)
        finally:
            got = states.received(self.threads[MAIN].evaluation)
            attempt.history = states.digest(
                attempt.history, got, list(map(type, self.stops.values()))
            )
            attempt.in_request = False

    def start(self, *args: Any, **kwargs: Any) -> Any:
        self.stirred = True
        return super().start(*args, **kwargs)

    def _check_assumptions(self, plan: Sequence[Node]) -> None:
        assumed, threads = self.attempt.search.assumptions, self.threads[1:]
        if self.stops and not all(isinstance(op, CoordinatorOp) for op in plan):
            assumed.quiet &= all(thread.orphan for thread in threads)
        if any(isinstance(t, Worker) and t.orphan and not t.done for t in threads):
            assumed.safe &= not any(isinstance(op, CoordinatorOp) for op in plan)
        for op in plan:
            single = isinstance(op, Join) and any(
                not t.done and t.number not in op.threads for t in threads
            )
            assumed.anonymous &= not (single or isinstance(op, IsAlive))


class Found(NamedTuple):
    run: Run  # Its outcome is "cut" if the guide ended it.
    answers: list[int]
    world: World


class Search:
    """Iterate over it for runs. If `gaps` is empty at the end, no other run exists."""

    def __init__(
        self,
        program: Program,
        seconds: float,
        progress: Progress = silent,
        guide: Guide | None = None,
    ) -> None:
        self.program, self.guide, self.seconds = program, guide or Guide(), seconds
        self._progress = progress
        self.assumptions, self.merges = _Assumptions(), True
        self.visited: set[bytes] = set()
        self.gaps: set[str] = set()
        self.tries = 0

    def __iter__(self) -> Iterator[Found]:
        start, assumed = time.monotonic(), None
        pending: list[tuple[int, int, int, _Branch | None]] = []
        order = count()
        probed: set[int] = set()
        while True:
            if assumed != vars(self.assumptions):
                assumed, self.visited = dict(vars(self.assumptions)), set()
                pending = [(0, 0, next(order), None)]
            if not pending:
                return
            share = (time.monotonic() - start) / self.seconds
            if self.tries and (share > 1 or len(pending) > _MOST_PENDING):
                self.gaps.add("budget")
                return
            if self.tries % 50 == 0:
                self._progress(share)
            best, near, turn, branch = heapq.heappop(pending)
            if branch and len(branch.options) > 1:
                rest = branch._replace(options=branch.options[1:])
                heapq.heappush(pending, (best, near, turn, rest))
            attempt = _Try(
                self, [*branch.answers[: branch.position], branch.options[0]] if branch else []
            )
            run = self._run(attempt)
            self._probe(attempt, probed)
            if not attempt.merged:
                attempt.score = self.guide.judge(attempt.world, run.stdout)[0]
                self.gaps |= _gaps(run, attempt.world)
                yield Found(run, attempt.answers, attempt.world)
            # First the departures from the best try, and of those the ones nearest to its end.
            for score, found in attempt.branches:
                heapq.heappush(pending, (-attempt.score, -score, next(order), found))

    def _run(self, attempt: _Try) -> Run:
        self.tries += 1
        run = run_in(attempt.world, self.program.source, self.guide.records, **self.program.inputs)
        workers = [t for t in attempt.world.threads if isinstance(t, Worker)]
        self.assumptions.safe &= all(worker.crashed_at is None for worker in workers)
        return run

    def _probe(self, attempt: _Try, probed: set[int]) -> None:
        workers = [t for t in attempt.world.threads if isinstance(t, Worker)]
        unlike = {
            w.runner.ops[w.position]: w.number
            for w in workers
            if len(w.runner.ops) > 1 and w.runner.ops[w.position].needs
        }
        for request in set(attempt.disturbed) - probed:
            probed.add(request)
            self.assumptions.safe &= len(probed) * max(1, len(unlike)) <= _MOST_PROBES
            for favourite in list(unlike.values()) or [MAIN]:
                if self.assumptions.safe:
                    probe = _Try(self, attempt.answers)
                    probe.probe = request, favourite
                    run_in(probe.world, self.program.source, **self.program.inputs)


def _gaps(run: Run, world: World) -> set[str]:
    """Where the model is not known to hold all that TensorFlow can do."""
    gaps = {*run.depends_on} - _EXACT | {run.outcome} & {"limit", "unsupported"}
    writers = [t.runner.queue for t in world.threads if isinstance(t, Worker)]
    # TensorFlow lets go of the lock between joining the line and serving it, which adds orders.
    if any(queue.seeds and writers.count(queue) > 1 for queue in writers):
        gaps.add("seeded_queue")
    return gaps
