"""The state of the threads, queues and readers, as a digest to compare and as a copy to restore.

Two schedules that reach the same state have the same futures, so a search follows only one. The
interpreter's state is not compared. It follows from what the program has received, for which the
search keeps a `history`.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.graph import Evaluation
from pipeline_core.engine.queues import DequeueRequest, EnqueueRequest, Queue
from pipeline_core.engine.threads import Thread, Worker
from pipeline_core.engine.values import Element
from pipeline_core.engine.world import Reader, World


def digest(*parts: object) -> bytes:
    return blake2b(repr(parts).encode(), digest_size=16).digest()


def _contents(element: Element) -> list[object]:
    return [value.array.tolist() for value in element]


def _all(elements: Iterable[Element]) -> list[object]:
    return [_contents(element) for element in elements]


def received(evaluation: Evaluation) -> object:
    """What an evaluation's operations have given so far."""
    results = evaluation.results
    given = [
        _contents(results[op]) if op in results else op in evaluation.waiting
        for op in evaluation.plan
    ]
    return given, evaluation.error and (type(evaluation.error), evaluation.error.text)


def _thread(thread: Thread, interchangeable: bool) -> object:
    job: object = thread.number
    if interchangeable and isinstance(thread, Worker):
        job = thread.runner.site, thread.runner.ops[thread.position].site
    if thread.done:
        return job
    between_evaluations = isinstance(thread, Worker) and thread.between_evaluations
    return (
        job,
        between_evaluations,
        thread.unstarted,
        thread.session_closed,
        received(thread.evaluation),
    )


def _queue(queue: Queue, threads: list[str]) -> object:
    stored = _all(queue.elements)
    if queue.spec.shuffles and queue.spec.seeds is None:
        stored.sort(key=repr)  # Any of them may be picked, wherever it lies.
    puts = [(threads[p.thread], p.op and p.op.site, p.closes, _all(p.elements)) for p in queue.puts]
    takes = [(threads[t.thread], t.op.site, t.wanted, _all(t.elements)) for t in queue.takes]
    return queue.spec.site, stored, queue.closed, queue.random_draws, puts, takes


def _reader(reader: Reader, threads: list[str]) -> object:
    owner = reader.owner and (threads[reader.owner[0]], reader.owner[1].site)
    return reader.file, reader.offset, reader.records, reader.files, owner


def state(world: World, history: bytes, interchangeable: bool) -> bytes:
    """If `interchangeable`, threads that do the same work may swap numbers without changing it."""
    session = world.session
    threads = [repr(_thread(thread, interchangeable)) for thread in world.threads]
    parts = (
        [_queue(queue, threads) for queue in session.queues.values()],
        [(spec.site, _reader(reader, threads)) for spec, reader in session.readers.items()],
        [(op.site, count) for op, count in session.epochs.items()],
        [(spec.site, value.array.tolist()) for spec, value in session.variables.items()],
        [(built.site, type(error)) for built, error in world.stop_requests.items()],
    )
    return digest(history, threads[MAIN], sorted(threads), [sorted(map(repr, p)) for p in parts])


def _copied(part: Any) -> Any:
    """A deep copy that shares elements and specs, which never change. `deepcopy` is too slow."""
    kind = type(part)
    if kind is list:
        return [item if type(item) is tuple else _copied(item) for item in part]
    if kind is dict:
        return {key: _copied(value) for key, value in part.items()}
    if kind in (Evaluation, Queue, EnqueueRequest, DequeueRequest, Reader):
        twin = object.__new__(kind)
        twin.__dict__ = _copied(vars(part))
        return twin
    return part


class Snapshot:
    """It leaves out variables, iterators and the interpreter, so it holds within one request."""

    def __init__(self, world: World) -> None:
        session = world.session
        threads = [vars(thread) for thread in world.threads]
        self._saved = _copied(
            [threads, session.queues, session.readers, session.epochs, world.stop_requests]
        )
        self._ticks = world.ticks

    def restore(self, world: World) -> None:
        session, world.ticks = world.session, self._ticks
        threads, session.queues, session.readers, session.epochs, world.stop_requests = _copied(
            self._saved
        )
        for thread, saved in zip(world.threads, threads, strict=True):
            vars(thread).update(saved)
