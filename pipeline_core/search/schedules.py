"""Tries every schedule of a program that could make a difference.

Each run leaves branches, which are the options that it did not take. The search runs the program
once more for each, beginning with those that its guide rates highest. When a run refutes one of
the reductions' assumptions, earlier runs may have left out too much, so the search starts again.
"""

import heapq
import time
from collections.abc import Iterator
from itertools import count

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.data.function import Callback
from pipeline_core.engine.graph import upstream
from pipeline_core.engine.world import World
from pipeline_core.progress import Progress, silent
from pipeline_core.result import Run
from pipeline_core.search.crashes import has_crashed, workers_of
from pipeline_core.search.search_run import Branch, Guide, Probe, SearchRun, SharedState
from pipeline_core.simulation import Program, run_in

_MOST_PENDING = 300_000
_MOST_PROBES = 200
# The kinds of chance whose possibilities the model knows in full.
_EXACT = {"threads", "picks", "workers"}
UNFINISHED = {"limit", "unsupported", "internal_error"}  # Outcomes that TensorFlow does not have.


class Search:
    """Iterating gives runs, each with its answers. One that the guide ended has the outcome "cut".

    If `gaps` is empty at the end, the program has no other output.
    """

    def __init__(
        self,
        program: Program,
        seconds: float,
        progress: Progress = silent,
        guide: Guide | None = None,
    ) -> None:
        self.program, self.seconds, self._progress = program, seconds, progress
        self.shared = SharedState(guide or Guide())
        self.gaps, self.runs = self.shared.gaps, 0
        self._probed: set[tuple[int, bytes]] = set()

    def __iter__(self) -> Iterator[tuple[Run, list[int]]]:
        shared, start, assumed = self.shared, time.monotonic(), None
        pending: list[tuple[int, int, int, Branch]] = []
        order, reported = count(), 0.0
        while assumed != shared.assumed or pending:
            share = (time.monotonic() - start) / self.seconds
            if self.runs and (share > 1 or len(pending) > _MOST_PENDING):
                self.gaps.add("budget")
                return
            if time.monotonic() > reported + 0.1:
                reported = time.monotonic()
                self._progress(share)
            prefix: list[int] = []
            if assumed != shared.assumed:
                assumed, shared.visited, pending = shared.assumed, set(), []
            else:
                prefix = pending[0][-1].take()
                if not pending[0][-1].options:
                    heapq.heappop(pending)
            search_run = SearchRun(shared, prefix)
            result = self._run(search_run, shared.guide.needs_trace)
            self.runs += 1
            self._look_for_crashes(search_run)
            score = shared.guide.judge(search_run.world, result.stdout)[0]
            if not search_run.merged:
                self.gaps |= _gaps(result, search_run.world)
                yield result, search_run.answers
            # The branches of the best run come first, and of those the ones nearest to its end.
            for branch in search_run.branches:
                if branch.options:
                    heapq.heappush(pending, (-score, -branch.score, next(order), branch))

    def _run(self, search_run: SearchRun, record: bool = False) -> Run:
        return run_in(search_run.world, self.program.source, record, **self.program.inputs)

    def _look_for_crashes(self, finished: SearchRun) -> None:
        """Repeats the run up to each request that may bring new data, and probes there."""
        if has_crashed(finished.world):
            self.shared.refute("no_crash")
        # Threads that share an input but not their work may each be the one to get a bad element.
        workers = workers_of(finished.world)
        jobs = {w.runner.ops[w.position]: w.number for w in workers if len(w.runner.ops) > 1}
        favourites = [number for op, number in jobs.items() if op.needs] or [MAIN]
        for request, history in sorted(set(finished.to_probe) - self._probed):
            self._probed.add((request, history))
            if len(self._probed) * len(favourites) > _MOST_PROBES:
                self.shared.refute("no_crash")
            for favourite in favourites:
                if self.shared.assumed.no_crash:
                    probing = SearchRun(self.shared, finished.answers, Probe(request, favourite))
                    self.gaps |= {self._run(probing).outcome} & {"internal_error"}


def _gaps(run: Run, world: World) -> set[str]:
    """The reasons why the framework might do something here that the simulation cannot."""
    gaps = {*run.depends_on} - _EXACT | {run.outcome} & UNFINISHED
    if run.racy and (world.clock or (world.has_slept_untimed and _threads_call_python(world))):
        gaps.add("clock")
    writers = [worker.runner.queue for worker in workers_of(world)]
    # TensorFlow unlocks a queue between adding a request and serving it, which allows more orders.
    if any(queue.seeds and writers.count(queue) > 1 for queue in writers):
        gaps.add("seeded_queue")
    return gaps


def _threads_call_python(world: World) -> bool:
    ops = [op for worker in workers_of(world) for op in worker.runner.ops]
    return any(isinstance(node, Callback) for node in upstream(ops))
