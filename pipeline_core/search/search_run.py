"""One try of a search: a rerun that repeats some answers, and notes the others it could give."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from pipeline_core.engine.chance import MAIN, PREFETCHER, Chance
from pipeline_core.engine.data.iterators import GetNext
from pipeline_core.engine.errors import Halt
from pipeline_core.engine.graph import Built, Op
from pipeline_core.engine.queue_ops import Close, Dequeue, IsClosed, QueueOp, Size
from pipeline_core.engine.threads import (
    CoordinatorOp,
    IsAlive,
    Join,
    RequestStop,
    Runner,
    Thread,
    Worker,
)
from pipeline_core.engine.world import World
from pipeline_core.interpreter.machine import machine
from pipeline_core.search import states
from pipeline_core.search.crashes import may_crash
from pipeline_core.search.reduction import Assumptions, Reducer, Use, uses, uses_of

_MOST_BRANCHES = 5_000
_HARMLESS = (
    Dequeue | Size | IsClosed | IsAlive | CoordinatorOp | GetNext
)  # They give threads nothing.


class Cut(Halt):
    """This try has nothing more to show."""

    outcome = "cut"


class Guide:
    """Steers a search towards a goal. This one has none, so everything is tried."""

    records = False  # Does it read the Trace?

    def judge(self, world: World, stdout: str) -> tuple[int, bool]:
        """How far a try has come, and whether it should go on."""
        return 0, True


@dataclass
class Branch:
    answers: list[int]  # Of the try that met it.
    position: int
    options: Sequence[int]  # Those still to be tried.
    score: int

    def take(self) -> list[int]:
        answer, self.options = self.options[0], self.options[1:]
        return [*self.answers[: self.position], answer]


@dataclass
class Knowledge:
    """What the tries of one search share."""

    guide: Guide
    assumed: Assumptions = field(default_factory=Assumptions)
    merges: bool = True
    visited: set[bytes] = field(default_factory=set)
    gaps: set[str] = field(default_factory=set)

    def doubt(self, **contradicted: bool) -> None:
        if any(contradicted.values()):
            self.assumed = replace(self.assumed, **{k: False for k, v in contradicted.items() if v})  # type: ignore[arg-type]


class Try(Chance):
    def __init__(
        self, known: Knowledge, prefix: Sequence[int], probe: tuple[int, int] = (0, 0)
    ) -> None:
        """With `probe`, it goes as far as that request, and then looks for a crash instead."""
        super().__init__()
        self.known, self.prefix, self.probe = known, prefix, probe
        self.world = _Watched(self, attempt=self)
        self.reducer = Reducer(self.world, known.assumed)
        self.branches: list[Branch] = []
        self.merged = False
        # The requests before which the threads got something new, each with the program's state.
        self.disturbed: list[tuple[int, bytes]] = []
        self._requests, self._history = 0, b""
        self._plain = False  # Does the request under way touch nothing but queues and readers?
        self._returns: list[tuple[Branch, states.Snapshot]] = []

    @property
    def _exploring(self) -> bool:
        return len(self.answers) >= len(self.prefix)

    def thread(self, ready: Sequence[int], holding: Collection[int]) -> int:
        if len(ready) == 1:
            return ready[0]
        if PREFETCHER in ready or not self._exploring:
            options: Sequence[int] = [MAIN]
        elif len(options := self.reducer.options(ready)) > 1 and self._seen(b"choice"):
            return self._go_back()
        self.answers.append(self._choose(options))
        if len(options) > 1 and self._plain and not self.known.guide.records and self.branches:
            self._returns.append((self.branches[-1], states.Snapshot(self.world)))
        return self.answers[-1]

    def pick(self, n: int) -> int:
        answer = super().pick(n)
        if not self._plain and n > 1:  # It has changed something that no state shows.
            self._history = states.digest(self._history, answer)
        return answer

    def _choose(self, options: Sequence[int]) -> int:
        if not self._exploring:
            return self.prefix[len(self.answers)]
        if len(options) > 1:
            score, promising = self.known.guide.judge(self.world, machine().output.getvalue())
            if not promising:
                raise Cut
            if len(self.branches) < _MOST_BRANCHES:
                self.branches.append(Branch(self.answers, len(self.answers), options[1:], score))
            else:
                self.known.gaps.add("budget")
                self._plain = False
        return options[0]

    def _seen(self, moment: bytes) -> bool:
        workers = [t for t in self.world.threads if isinstance(t, Worker)]
        self.known.doubt(safe=any(worker.crashed_at is not None for worker in workers))
        iterating = self.world.session.traversals and not all(
            _plain(w.evaluation.plan) for w in workers
        )
        if iterating or not self.known.merges:
            return False
        state = states.state(self.world, self._history + moment, self.reducer.assumed.anonymous)
        seen = state in self.known.visited
        self.known.visited.add(state)
        return seen

    def _go_back(self) -> int:
        """To the latest open choice of this request, if there is one. Returns who moves there."""
        while self._returns and not self._returns[-1][0].options:
            self._returns.pop()
        if not self._returns:
            self.merged = True
            raise Cut
        branch, snapshot = self._returns[-1]
        snapshot.restore(self.world)
        self.answers = branch.take()
        return self.answers[-1]

    def serve(self, plan: Sequence[Op], stirred: bool) -> None:
        """One request of the program."""
        world, main = self.world, self.world.threads[MAIN]
        others = [thread for thread in world.threads[1:] if not thread.done]
        self._check(plan, others)
        self._requests += 1
        if stirred and others and not world.stops:
            self.disturbed.append((self._requests, self._history))
        if self._requests == self.probe[0]:
            self.known.doubt(safe=may_crash(world, self.probe[1]))
            raise Cut
        self._plain = all(_plain(thread.evaluation.plan) for thread in (main, *others))
        try:
            while True:
                while not main.evaluation.complete:
                    world.tick()
                if not (self._returns and self._seen(b"served")):
                    break
                world.threads[self._go_back()].step(world)
        finally:
            errors = list(map(type, world.stops.values()))
            self._history = states.digest(self._history, states.received(main.evaluation), errors)
            self._plain, self._returns = False, []
        self.reducer.stopped |= any(isinstance(op, RequestStop) for op in plan)

    def _check(self, plan: Sequence[Op], others: list[Thread]) -> None:
        joins = [op for op in plan if isinstance(op, Join)]
        looks = not all(isinstance(op, CoordinatorOp) for op in plan)
        abandoned = any(isinstance(thread, Worker) and thread.orphan for thread in others)
        filled = {t.runner.queue for t in self.world.threads if isinstance(t, Worker)}
        closes = any(isinstance(op, Close) and op.queue in filled for op in plan)
        self.known.doubt(
            quiet=self.reducer.stopped
            and looks
            and not all(t.orphan for t in self.world.threads[1:]),
            safe=(closes or (abandoned and not looks)) and not self.reducer.stopped,
            anonymous=any(isinstance(op, IsAlive) for op in plan)
            or any(thread.number not in op.threads for op in joins for thread in others),
        )
        if others:
            self.expect(uses(plan))

    def expect(self, used: Iterable[Use]) -> None:
        assumed = self.known.assumed
        self.known.assumed = replace(assumed, later=assumed.later.union(used))


def _plain(plan: Sequence[Op]) -> bool:
    return all(isinstance(op, QueueOp | CoordinatorOp) for op in plan)


@dataclass
class _Watched(World):
    attempt: Try = field(kw_only=True)
    stirred: bool = True  # Might the threads have got something since the last request began?

    def serve(self) -> None:
        plan, stirred = self.threads[MAIN].evaluation.plan, self.stirred
        self.stirred = not all(isinstance(op, _HARMLESS) for op in plan)
        self.attempt.serve(plan, stirred)

    def start(
        self, runners: Sequence[Runner], coordinator: Built | None, held: bool = False
    ) -> list[Thread]:
        late, self.stirred = held or len(self.threads) > 1, True
        started = super().start(runners, coordinator, held)
        for thread in started:
            if late and isinstance(thread, Worker):
                self.attempt.expect(uses_of(thread))
        return started
