"""The observer that writes a Trace."""

from collections.abc import Sequence
from itertools import repeat

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.errors import UNFINISHED, Hang
from pipeline_core.engine.graph import Node, operations
from pipeline_core.engine.queue_ops import QueueOp
from pipeline_core.engine.queues import Queue, QueueSpec, Take
from pipeline_core.engine.threads import Runner
from pipeline_core.engine.waits import first_fault, waits
from pipeline_core.recording.choices import ChoiceRecorder
from pipeline_core.recording.datasets import DatasetRecorder
from pipeline_core.recording.regrouping import RegroupingRecorder
from pipeline_core.recording.threaded import ThreadedRecorder
from pipeline_core.trace.trace import Step, Trace


class Recorder(ThreadedRecorder, DatasetRecorder, RegroupingRecorder, ChoiceRecorder):
    def fetching(self, runners: Sequence[Runner], nodes: Sequence[Node]) -> None:
        super().fetching(runners, nodes)
        ops = operations([*nodes, *(op for runner in runners for op in runner.ops)])
        for queue in {op.queue for op in ops if isinstance(op, QueueOp)}:
            self._label(f"queue{queue.site.number}", queue)

    def asked(self, queue: Queue, take: Take) -> None:
        super().asked(queue, take)
        if take.wanted is not None and take.thread == MAIN:
            rows = None if take.up_to else take.wanted
            self._label(f"output{queue.spec.site.number}", queue.spec, rows, batches=True)

    def _label(self, name: str, queue: QueueSpec, *rows: int | None, **facts: int) -> None:
        if place := self.trace.places.get(name):
            shapes = [str((*rows, *shape)) for shape in queue.shapes or ()] or repeat("<unknown>")
            lines = map(" ".join, zip(queue.dtypes, shapes, strict=False))
            place.facts |= {"spec": "\n".join(lines), **facts}

    def finish(self, outcome: str, line: int | None) -> Trace:
        """Close the Trace with a step that says how the program ended."""
        self.amend()
        steps = self.trace.steps
        if outcome != "ok" and steps[-1].kind not in ("hung", "hung_unstarted", "revealed"):
            steps.append(
                Step(
                    outcome if outcome in UNFINISHED else "raised",
                    line or 0,
                    {"error": outcome},
                )
            )
        steps[-1].printed = self.output.tell()
        steps[-1].waits = waits(self.world) if outcome == Hang.outcome else ()
        steps[-1].fault = first_fault(self.world)
        self.trace.choices = {i: c for i, c in self.trace.choices.items() if i < len(steps) - 1}
        self.count_sources()
        return self.trace
