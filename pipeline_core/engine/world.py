"""All shared state of a run, and the scheduler loop that advances it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from pipeline_core.engine.chance import MAIN, PREFETCHER
from pipeline_core.engine.data.traversal import Traversal
from pipeline_core.engine.environment import Environment
from pipeline_core.engine.errors import (
    Hang,
    InvalidArgumentError,
    OpError,
)
from pipeline_core.engine.graph import Evaluation, Node, Op, ProgramObject, operations
from pipeline_core.engine.observer import Observer
from pipeline_core.engine.queues import DequeueRequest, EnqueueRequest, Queue, QueueSpec
from pipeline_core.engine.threads import Closer, Runner, Thread, Worker
from pipeline_core.engine.values import Element, Value

_MAX_PREFETCH_CHOICES = 2_000  # After so many, a prefetch reads only on request.


@dataclass
class Reader:
    """A reader has one current file, one position and one lock."""

    file: bytes | None = None
    data: bytes | None = field(default=None, compare=False)  # None until the file is open.
    offset: int = 0
    number: int = 0  # The next record's, within its file.
    records: int = 0
    files: int = 0  # How many it has finished.
    owner: tuple[int, Op] | None = None  # The lock, held while waiting for a file name.

    def finish_file(self) -> None:
        self.file, self.data, self.files = None, None, self.files + 1


@dataclass
class SessionState:
    """The state that a TensorFlow session owns, and loses when it closes."""

    queues: dict[QueueSpec, Queue] = field(default_factory=dict)
    readers: dict[ProgramObject, Reader] = field(default_factory=dict)
    epochs: dict[Op, int] = field(default_factory=dict)
    variables: dict[ProgramObject, Value] = field(default_factory=dict)
    traversals: dict[ProgramObject, Traversal] = field(default_factory=dict)

    def withdraw(self, thread: int) -> None:
        """A failed evaluation gives up its places in line, and its locks."""
        for queue in self.queues.values():
            queue.puts[:] = [put for put in queue.puts if put.thread != thread]
            queue.takes[:] = [take for take in queue.takes if take.thread != thread]
        for reader in self.readers.values():
            if reader.owner and reader.owner[0] == thread:
                reader.owner = None


class Timing(Protocol):
    """What a clock adds to threads and queues. `timed/queue_threads.py` implements it."""

    def size_pool(self, inter_op_parallelism_threads: int) -> None: ...
    def set_timeout(self, milliseconds: int) -> None: ...
    def serve(self) -> None: ...
    def earliest(self) -> list[Thread]: ...
    def step(self, thread: Thread) -> None: ...
    def delays(self, thread: Thread, op: Op, args: Element) -> bool: ...
    def stored(self, queue: QueueSpec, count: int) -> None: ...
    def taken(self, queue: QueueSpec, take: DequeueRequest) -> None: ...


@dataclass(eq=False)
class World(Environment):
    """It is plain data, so that a search can compare states and go back to one."""

    observer: Observer = field(default_factory=Observer)
    threads: list[Thread] = field(default_factory=lambda: [Thread(MAIN)])
    session: SessionState = field(default_factory=SessionState)
    # The other open sessions.
    inactive_sessions: dict[ProgramObject | None, SessionState] = field(default_factory=dict)
    # By coordinator.
    stop_requests: dict[ProgramObject, Exception | None] = field(default_factory=dict)
    runners: Sequence[Runner] = ()  # Those of the session's graph, started or not.
    prefetch_turns: int = 0
    worker_choices: int = 0  # How often Chance could choose among a DataLoader's workers.
    timing: Timing | None = None  # Only a timed run has it.
    stops_for_clock: bool = False  # Otherwise a sleep without a clock lets the threads settle.
    has_slept_untimed: bool = False

    def run(self, nodes: Sequence[Node], feeds: Mapping[Node, Element] = {}) -> Evaluation:
        """Post the main thread's request, and run threads until it has been served."""
        main = self.threads[MAIN]
        main.evaluation = Evaluation(operations(nodes, feeds), dict(feeds))
        (self.timing or self).serve()
        if main.evaluation.error is not None:
            raise main.evaluation.error
        return main.evaluation

    def serve(self) -> None:
        while not self.threads[MAIN].evaluation.complete:
            self.tick()

    def tick(self) -> None:
        """One atomic step of one thread that is not blocked."""
        self.spend()
        ready = self.timing.earliest() if self.timing else self.ready_threads()
        if not ready:
            self.observer.hung()
            raise Hang("no thread can move")
        mid_element = [thread.number for thread in ready if self._is_mid_element(thread)]
        thread = self.threads[self._choose([thread.number for thread in ready], mid_element)]
        if self.timing:
            self.timing.step(thread)
        else:
            thread.step(self)

    def ready_threads(self) -> list[Thread]:
        return [thread for thread in self.threads if not thread.done and thread.ready(self)]

    def _choose(self, ready: list[int], mid_element: Sequence[int]) -> int:
        self.observer.choosing(ready)
        return self.chance.thread(ready, mid_element)

    def answer(self, request: EnqueueRequest | DequeueRequest, result: Element | OpError) -> None:
        """Complete a request. Its thread finds the result when it next runs."""
        thread = self.threads[request.thread]
        if request.op is None:
            return
        if isinstance(result, OpError):
            thread.fail(self, result)
        else:
            thread.receive(request.op, request.op.served(self, thread, result))

    def prefetcher_goes_first(self) -> bool:
        self.prefetch_turns += 1
        return (
            self.prefetch_turns <= _MAX_PREFETCH_CHOICES
            and self._choose([MAIN, PREFETCHER], ()) != MAIN
        )

    def perform(self, op: Op, args: Element) -> Element:
        return op.start(self, self.threads[MAIN], args) or ()

    def queue(self, spec: QueueSpec) -> Queue:
        if spec not in self.session.queues:
            floor = spec.min_after_dequeue
            if floor is not None and (floor < 0 or 0 <= spec.capacity <= floor):
                raise InvalidArgumentError(
                    f"min_after_dequeue must be from 0 to capacity - 1; got {floor}",
                    "capacity_too_small",
                    "must be < capacity" if floor >= 0 else "",
                )
            self.session.queues[spec] = Queue(spec)
        return self.session.queues[spec]

    def start(
        self, runners: Sequence[Runner], coordinator: ProgramObject | None, unstarted: bool = False
    ) -> list[Thread]:
        """For each runner: one thread per enqueue operation and, given a coordinator, a closer."""
        first = len(self.threads)
        for runner in runners:
            if self.workers(runner):
                continue
            for position in range(len(runner.ops)):
                number = len(self.threads)
                self.threads.append(
                    Worker(number, runner=runner, position=position, coordinator=coordinator)
                )
            if coordinator is not None:
                number = len(self.threads)
                self.threads.append(Closer(number, runner=runner, coordinator=coordinator))
        for thread in self.threads[first:]:
            thread.unstarted = unstarted
        self.observer.started(() if unstarted else self.threads[first:])
        return self.threads[first:]

    def workers(self, runner: Runner) -> list[Worker]:
        return [
            thread
            for thread in self.threads
            if isinstance(thread, Worker) and thread.runner is runner and not thread.done
            if not thread.session_closed
        ]

    def close_session(self) -> None:
        """Threads that are still running fail, and `join` reports it."""
        for thread in self.threads[1:]:
            thread.abandon()
        self.session = SessionState()

    def _is_mid_element(self, thread: Thread) -> bool:
        return bool(thread.evaluation.results) or any(
            reader.owner and reader.owner[0] == thread.number
            for reader in self.session.readers.values()
        )
