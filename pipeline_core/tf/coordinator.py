"""Starting and stopping threads: `QueueRunner`, `Coordinator` and `start_queue_runners`."""

from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.graph import Built, Output
from pipeline_core.engine.queue_ops import Enqueue
from pipeline_core.engine.threads import Join, RequestStop, Runner, ShouldStop
from pipeline_core.tf.base import Exposed, export, failure, refuse
from pipeline_core.tf.queues import QueueBase
from pipeline_core.tf.runtime import current
from pipeline_core.tf.session import Session, run_on_main


class Thread(Exposed):
    def __init__(self, number: int) -> None:
        self.number = number


@export("train.Coordinator")
class Coordinator(Exposed):
    NAMES = ("request_stop", "should_stop", "join")

    def __init__(self) -> None:
        self.identity = Built(current().site())
        self.threads: list[Thread] = []

    def request_stop(self, ex: Any = None) -> None:
        refuse(ex=ex)
        run_on_main([RequestStop(current().site(), (), self.identity)])

    def should_stop(self) -> bool:
        op = ShouldStop(current().site(), (), self.identity)
        return bool(run_on_main([op]).values([Output(op)])[0].array)

    def join(self, threads: Any = None) -> None:
        numbers = tuple(thread.number for thread in [*self.threads, *(threads or ())])
        run_on_main([Join(current().site(), (), self.identity, numbers)])


@export(v1="train.QueueRunner train.queue_runner.QueueRunner")
class QueueRunner(Exposed):
    NAMES = ("create_threads",)

    def __init__(self, queue: QueueBase, enqueue_ops: Any) -> None:
        current().require_graph(RuntimeError)
        ops = tuple(op.node for op in enqueue_ops)
        if not ops:
            raise failure(ValueError, "a QueueRunner needs at least one enqueue operation")
        if not all(isinstance(op, Enqueue) for op in ops):
            raise Unsupported("a QueueRunner that runs other than enqueue operations")
        self.runner = Runner(current().site(), queue.spec, ops)

    def create_threads(
        self, sess: Any, coord: Any = None, daemon: Any = False, start: Any = False
    ) -> list[Thread]:
        return _start([self.runner], sess, coord, start)


@export(v1="train.add_queue_runner train.queue_runner.add_queue_runner")
def add_queue_runner(qr: QueueRunner) -> None:
    current().runners.append(qr.runner)


@export(v1="train.start_queue_runners train.queue_runner.start_queue_runners")
def start_queue_runners(
    sess: Any = None, coord: Any = None, daemon: Any = True, start: Any = True
) -> list[Thread]:
    runtime = current()
    runtime.require_graph(RuntimeError)
    if sess is None and not (runtime.session and runtime.session.is_default):
        raise failure(ValueError, "there is no default session; pass sess")
    return _start(runtime.runners, sess or runtime.session, coord, start)


def _start(
    runners: list[Runner], sess: Session | None, coord: Coordinator | None, start: bool
) -> list[Thread]:
    runtime = current()
    if not start or sess is not runtime.session:
        raise Unsupported("threads other than those started at once in the open session")
    runtime.world.observer.fetching(runners, ())
    started = runtime.world.start(runners, coord.identity if coord else None)
    threads = [Thread(thread.number) for thread in started]
    if coord:
        coord.threads += threads
    return threads
