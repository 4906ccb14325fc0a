"""Starting and stopping threads: `QueueRunner`, `Coordinator` and `start_queue_runners`."""

from collections.abc import Sequence
from typing import Any, Self

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.errors import Hang, Limit, OutOfRangeError, Unsupported, failure
from pipeline_core.engine.graph import Output, ProgramObject, operations
from pipeline_core.engine.threads import MAX_THREADS, IsAlive, Join, RequestStop, Runner, ShouldStop
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.tf.base import export, truth
from pipeline_core.tf.graphs import node_of
from pipeline_core.tf.queues.queues import QueueBase
from pipeline_core.tf.runtime import current
from pipeline_core.tf.session import Session

RUNNERS = export(v1="GraphKeys.QUEUE_RUNNERS")("queue_runners")


class Thread(Exposed):
    NAMES = ("start", "join", "is_alive")

    def __init__(self, number: int) -> None:
        self.number = number

    @property
    def unstarted(self) -> bool:
        return current().world.threads[self.number].unstarted

    def start(self) -> None:
        if not self.unstarted:
            raise failure(RuntimeError, "threads can only be started once")
        world = current().world
        world.threads[self.number].unstarted = False
        world.observer.started([world.threads[self.number]])

    def join(self) -> None:
        if self.unstarted:
            raise failure(RuntimeError, "cannot join a thread before it is started")
        site = current().site(in_graph=False)
        current().run([Join(site, (), ProgramObject(site), (self.number,))])

    def is_alive(self) -> bool:
        op = IsAlive(current().site(in_graph=False), (), self.number)
        return bool(current().run([op]).values([Output(op)])[0].array)


@export("train.Coordinator")
class Coordinator(Exposed):
    NAMES = (
        *("request_stop", "should_stop", "wait_for_stop", "join", "joined"),
        *("stop_on_exception", "raise_requested_exception"),
    )

    def __init__(self) -> None:
        self.identity = ProgramObject(current().site(in_graph=False))
        self.threads: list[Thread] = []
        self.joined = False

    def request_stop(self, ex: Any = None) -> None:
        if ex is not None and ex is not current().handled:
            raise Unsupported("request_stop with other than an error that was caught")
        self.stop_for(ex)

    def stop_for(self, error: Exception | None) -> None:
        error = None if isinstance(error, OutOfRangeError) else error  # It is a normal end.
        if self.joined and error is not None:
            raise error
        if not self.joined:
            current().run([RequestStop(current().site(in_graph=False), (), self.identity, error)])

    def should_stop(self) -> bool:
        op = ShouldStop(current().site(in_graph=False), (), self.identity)
        return bool(current().run([op]).values([Output(op)])[0].array)

    def wait_for_stop(self) -> bool:
        current().run([ShouldStop(current().site(in_graph=False), (), self.identity, waits=True)])
        return True

    def stop_on_exception(self) -> "_StopOnException":
        return _StopOnException(self)

    def raise_requested_exception(self) -> None:
        self.should_stop()
        self._reraise()

    def _reraise(self) -> None:
        world = current().world
        if (error := world.stop_requests.get(self.identity)) is not None:
            world.observer.revealed(error)
            raise error

    def join(
        self,
        threads: Sequence[Thread] | None = None,
        stop_grace_period_secs: float = 120,
        ignore_live_threads: Any = False,
    ) -> None:
        if stop_grace_period_secs < 1:
            raise Unsupported("a grace period below one second")
        runtime = current()
        numbers = tuple(t.number for t in [*self.threads, *(threads or ())] if not t.unstarted)
        main = runtime.world.threads[MAIN]
        main.has_timeout = self.identity in runtime.world.stop_requests
        try:
            runtime.run([Join(runtime.site(in_graph=False), (), self.identity, numbers)])
        except Hang:
            if self.identity not in runtime.world.stop_requests:
                raise
            raise Unsupported("waiting out the grace period; give every thread coord=") from None
        finally:
            main.has_timeout = False
        self.joined, self.threads = True, []
        self._reraise()


class _StopOnException(Exposed):
    def __init__(self, coordinator: Coordinator) -> None:
        self._coordinator = coordinator

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Exception):
            self._coordinator.stop_for(error)
        return isinstance(error, Exception)


@export(v1="train.QueueRunner train.queue_runner.QueueRunner")
class QueueRunner(Exposed):
    NAMES = ("create_threads",)

    def __init__(self, queue: QueueBase, enqueue_ops: Any) -> None:
        current().require_graph(RuntimeError)
        if not isinstance(queue, QueueBase) or not isinstance(enqueue_ops, list | tuple):
            raise Unsupported("other than a queue and a list of operations; write [enqueue_op]")
        ops = tuple(map(node_of, enqueue_ops))
        if not ops:
            raise failure(ValueError, "a QueueRunner needs at least one enqueue operation")
        if len(ops) > MAX_THREADS:
            raise Limit(f"a queue was given more than {MAX_THREADS} threads")
        if not all(operations([op]) for op in ops):
            raise Unsupported("a QueueRunner's operation that changes nothing")
        self.runner = Runner(current().site(), queue.spec, ops)

    @classmethod
    def of(cls, runner: Runner) -> Self:
        made = cls.__new__(cls)
        made.runner = runner
        return made

    def create_threads(
        self,
        sess: Session,
        coord: Coordinator | None = None,
        daemon: Any = False,
        start: Any = False,
    ) -> list[Thread]:
        truth("daemon", daemon)
        return _start([self.runner], sess, coord, start)


@export(v1="train.add_queue_runner train.queue_runner.add_queue_runner")
def add_queue_runner(qr: QueueRunner) -> None:
    current().graph.runners.append(qr.runner)


@export(v1="get_collection")
def get_collection(key: Any) -> list[QueueRunner]:
    if not isinstance(key, str) or key != RUNNERS:
        raise Unsupported("a collection other than tf.GraphKeys.QUEUE_RUNNERS")
    return [QueueRunner.of(runner) for runner in current().graph.runners]


@export(v1="add_to_collection")
def add_to_collection(name: Any, value: QueueRunner) -> None:
    get_collection(name)
    add_queue_runner(value)


@export(v1="train.start_queue_runners train.queue_runner.start_queue_runners")
def start_queue_runners(
    sess: Any = None, coord: Coordinator | None = None, daemon: Any = True, start: Any = True
) -> list[Thread]:
    current().require_graph(RuntimeError)
    session = current().session_for(sess)
    if not isinstance(session, Session):
        if hasattr(session, "should_stop"):
            return []  # A monitored session has started its own threads.
        raise failure(TypeError, "the first argument of start_queue_runners is the session")
    truth("daemon", daemon)
    return _start(session.graph.state.runners, session, coord, start)


def _start(
    runners: list[Runner], sess: Session, coord: Coordinator | None, start: bool
) -> list[Thread]:
    world = current().world
    if not isinstance(coord, Coordinator | None):
        raise Unsupported(f"this {type(coord).__name__} as coord")
    if sess.closed:
        raise Unsupported("starting threads in a closed session")
    sess.activate()
    world.observer.fetching([*world.runners, *runners], ())
    created = world.start(
        runners, coord.identity if coord else None, unstarted=not truth("start", start)
    )
    threads = [Thread(thread.number) for thread in created]
    if coord:
        coord.threads += threads
    return threads
