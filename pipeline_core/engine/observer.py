"""What threads and queues report. This observer ignores it all, so a plain run pays little.

A method that returns elements may return them with new marks, never with new contents.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipeline_core.engine.data.observer import DatasetObserver
from pipeline_core.engine.loader.observer import LoaderObserver

if TYPE_CHECKING:
    from pipeline_core.engine.errors import OpError
    from pipeline_core.engine.graph import Node
    from pipeline_core.engine.queue_ops import Enqueue, Produce, QueueOp
    from pipeline_core.engine.queues import DequeueRequest, EnqueueRequest, Queue
    from pipeline_core.engine.threads import Runner, Thread, Worker
    from pipeline_core.engine.values import Element


class Observer(DatasetObserver, LoaderObserver):
    next_step = 0  # The number of the step that is about to be shown.

    # The program.
    def fetching(self, runners: Sequence[Runner], nodes: Sequence[Node]) -> None: ...
    def fetched(self, values: Element) -> None: ...
    def printed(self) -> None: ...

    # Chance is about to choose among the ready threads.
    def choosing(self, ready: Sequence[int]) -> None: ...

    # Threads.
    def started(self, threads: Sequence[Thread]) -> None: ...
    def ended(self, worker: Worker, error: OpError | None) -> None: ...
    def stopped(self) -> None: ...
    def revealed(self, error: Exception) -> None: ...
    def hung(self) -> None: ...

    # Queues and readers.
    def produced(self, op: Produce, order: Sequence[int], epoch: int) -> None: ...
    def stored(self, queue: Queue, put: EnqueueRequest, elements: Sequence[Element]) -> None: ...
    def asked(self, queue: Queue, take: DequeueRequest) -> None: ...
    def taken(self, queue: Queue, take: DequeueRequest) -> None: ...
    def blocked(self, queue: Queue, request: EnqueueRequest | DequeueRequest) -> None: ...
    def fell_short(self, queue: Queue, take: DequeueRequest, smaller: bool) -> None: ...
    def closed(self, queue: Queue, thread: int, cancelled: bool) -> None: ...

    def made(self, thread: Thread, op: Enqueue, elements: list[Element]) -> list[Element]:
        return elements

    def dequeued(self, take: DequeueRequest, rows: Sequence[Element], batch: Element) -> Element:
        return batch

    def read(
        self, thread: Thread, op: QueueOp, name: bytes, number: int, record: Element
    ) -> Element:
        return record
