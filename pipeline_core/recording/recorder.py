"""The observer that writes a Trace."""

from collections.abc import Sequence
from itertools import repeat

from pipeline_core.engine.chance import MAIN, PREFETCHER
from pipeline_core.engine.data.stage import Item
from pipeline_core.engine.errors import Hang
from pipeline_core.engine.graph import Node, operations
from pipeline_core.engine.loader.loader import Loader
from pipeline_core.engine.queue_ops import QueueOp
from pipeline_core.engine.queues import DequeueRequest, Queue, QueueSpec
from pipeline_core.engine.threads import Runner
from pipeline_core.engine.values import Element
from pipeline_core.engine.waits import first_fault, queue_name, thread_name, waits
from pipeline_core.recording.inner_datasets import InnerDatasets
from pipeline_core.recording.loader_events import LoaderEvents
from pipeline_core.recording.queue_events import QueueEvents
from pipeline_core.trace.events import Error, Holder
from pipeline_core.trace.trace import Choice, Step, Trace

_MOST_OFFERED = 100


class Recorder(QueueEvents, InnerDatasets, LoaderEvents):
    is_recording = True

    def fetching(self, runners: Sequence[Runner], nodes: Sequence[Node]) -> None:
        super().fetching(runners, nodes)
        ops = operations([*nodes, *(op for runner in runners for op in runner.ops)])
        for queue in {op.queue for op in ops if isinstance(op, QueueOp)}:
            if place := self.trace.places.get(queue_name(queue)):
                place.spec = _spec(queue)

    def asked(self, queue: Queue, take: DequeueRequest) -> None:
        super().asked(queue, take)
        if take.wanted is not None and take.thread == MAIN:
            place = self.trace.places[f"output{queue.spec.site.number}"]
            place.spec, place.batches = _spec(queue.spec, None if take.up_to else take.wanted), True

    # The questions to Chance are recorded, so that a learner can answer them instead.

    def choosing(self, ready: Sequence[int]) -> None:
        if len(ready) > 1:
            names = {number: self._place_of(number) for number in ready}
            # A thread that only closes a queue has no place.
            shown = {n: name for n, name in names.items() if n == MAIN or name in self.trace.places}
            self._add_choice(Choice(len(self.world.chance.answers), "thread", dict(shown)))

    def choosing_worker(self, loader: Loader, ready: Sequence[int]) -> None:
        workers = self.places_of(loader).workers
        options: dict[int, Holder] = {number: workers[number] for number in ready}
        self._add_choice(Choice(len(self.world.chance.answers), "thread", options))

    def offering(self, held: Sequence[Element | Item], first: int, n: int) -> None:
        if n <= _MOST_OFFERED:
            tokens = (
                self.token_of(e) if isinstance(e, Item) else (*e[0].marks, -1)[0]
                for e in held[first : first + n]
            )
            options: dict[int, Holder] = {i: token for i, token in enumerate(tokens) if token >= 0}
            self._add_choice(Choice(len(self.world.chance.answers), "pick", options))

    def _place_of(self, number: int) -> str:
        if number != PREFETCHER:
            return thread_name(self.world.threads[number])
        found = [name for name, place in self.trace.places.items() if place.role == "prefetch"]
        return found[0] if len(found) == 1 else ""

    def _add_choice(self, choice: Choice) -> None:
        if len(choice.options) > 1 and not (self.merging_steps or self.trace.truncated):
            self.trace.choices[len(self.trace.steps) - 1] = choice

    def finish(self, outcome: str, line: int | None) -> Trace:
        """Close the Trace with a step that says how the program ended."""
        self.amend()
        steps = self.trace.steps
        if outcome != "ok" and steps[-1].kind not in ("hung", "hung_unstarted", "revealed"):
            event = Error(kind="raised", error=outcome)
            match outcome:
                case "limit" | "unsupported" | "internal_error":
                    event.kind = outcome
            steps.append(Step(event, line or 0))
        steps[-1].printed = self.output.tell()
        steps[-1].waits = waits(self.world) if outcome == Hang.outcome else ()
        steps[-1].fault = first_fault(self.world)
        self.trace.choices = {i: c for i, c in self.trace.choices.items() if i < len(steps) - 1}
        self.count_sources()
        self.apply_captions()
        return self.trace


def _spec(queue: QueueSpec, *rows: int | None) -> str:
    shapes = [str((*rows, *shape)) for shape in queue.shapes or ()] or repeat("<unknown>")
    return "\n".join(map(" ".join, zip(queue.dtypes, shapes, strict=False)))
