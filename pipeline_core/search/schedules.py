"""Tries every schedule of a program that could make a difference."""

import heapq
import time
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.threads import Worker
from pipeline_core.engine.world import World
from pipeline_core.progress import Progress, silent
from pipeline_core.result import Run
from pipeline_core.search.search_run import Branch, Guide, Knowledge, Try
from pipeline_core.simulation import Program, run_in

_MOST_PENDING = 300_000
_MOST_PROBES = 200
_EXACT = {"threads", "picks"}  # The kinds of chance whose possibilities the model knows in full.
UNFINISHED = {"limit", "unsupported", "internal_error"}  # Outcomes that TensorFlow does not have.


class Found(NamedTuple):
    run: Run  # Its outcome is "cut" if the guide ended it.
    answers: list[int]


class Search:
    """Iterate over it for runs. If `gaps` is empty at the end, no other run exists."""

    def __init__(
        self,
        program: Program,
        seconds: float,
        progress: Progress = silent,
        guide: Guide | None = None,
    ) -> None:
        self.program, self.seconds, self._progress = program, seconds, progress
        self.known = Knowledge(guide or Guide())
        self.gaps, self.tries = self.known.gaps, 0
        self._probed: set[tuple[int, bytes]] = set()

    def __iter__(self) -> Iterator[Found]:
        known, start, assumed = self.known, time.monotonic(), None
        pending: list[tuple[int, int, int, Branch]] = []
        order, reported = count(), 0.0
        while assumed != known.assumed or pending:
            share = (time.monotonic() - start) / self.seconds
            if self.tries and (share > 1 or len(pending) > _MOST_PENDING):
                self.gaps.add("budget")
                return
            if time.monotonic() > reported + 0.1:
                reported = time.monotonic()
                self._progress(share)
            prefix: list[int] = []
            if assumed != known.assumed:
                assumed, known.visited, pending = known.assumed, set(), []
            else:
                prefix = pending[0][-1].take()
                if not pending[0][-1].options:
                    heapq.heappop(pending)
            attempt = Try(known, prefix)
            run = self._run(attempt)
            score = known.guide.judge(attempt.world, run.stdout)[0]
            if not attempt.merged:
                self.gaps |= _gaps(run, attempt.world)
                yield Found(run, attempt.answers)
            # First the departures from the best try, and of those the ones nearest to its end.
            for branch in attempt.branches:
                if branch.options:
                    heapq.heappush(pending, (-score, -branch.score, next(order), branch))

    def _run(self, attempt: Try) -> Run:
        self.tries += 1
        source, inputs = self.program
        run = run_in(attempt.world, source, self.known.guide.records, **inputs)
        workers = [t for t in attempt.world.threads if isinstance(t, Worker)]
        self.known.doubt(safe=any(worker.crashed_at is not None for worker in workers))
        # Threads that share an input but not their work may each be the one to get a bad element.
        jobs = {w.runner.ops[w.position]: w.number for w in workers if len(w.runner.ops) > 1}
        favourites = [number for op, number in jobs.items() if op.needs] or [MAIN]
        for request, history in sorted(set(attempt.disturbed) - self._probed):
            self._probed.add((request, history))
            self.known.doubt(safe=len(self._probed) * len(favourites) > _MOST_PROBES)
            for favourite in favourites:
                if self.known.assumed.safe:
                    probe = Try(self.known, attempt.answers, (request, favourite))
                    outcome = run_in(probe.world, source, **inputs).outcome
                    self.gaps |= {outcome} & {"internal_error"}
        return run


def _gaps(run: Run, world: World) -> set[str]:
    """Where the model is not known to hold all that TensorFlow can do."""
    gaps = {*run.depends_on} - _EXACT | {run.outcome} & UNFINISHED
    writers = [t.runner.queue for t in world.threads if isinstance(t, Worker)]
    # TensorFlow lets go of the lock between joining the line and serving it, which adds orders.
    if any(queue.seeds and writers.count(queue) > 1 for queue in writers):
        gaps.add("seeded_queue")
    return gaps
