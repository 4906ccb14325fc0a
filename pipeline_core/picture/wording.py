"""Which entries of the catalogue are true of a step. One kind of step may need several wordings."""

from collections.abc import Iterator

from pipeline_core.picture.place_text import PlaceText
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.trace.events import (
    BatchDone,
    Buffered,
    Dequeued,
    Enqueued,
    LoopBegan,
    Pick,
    QueueEvent,
)
from pipeline_core.trace.trace import Step


def keys(place_text: PlaceText, number: int) -> Iterator[tuple[str, dict[str, object]]]:
    """The sentences of a step, each with the facts that are its own."""
    index, steps = place_text.index, place_text.index.trace.steps
    step, event = steps[number], steps[number].event
    if index.trace.truncated and number in (0, len(steps) - 1):
        yield "step.truncated" if number else "step.truncated_start", {"count": len(steps) - 1}
        return
    for name, state in step.states.items():
        if isinstance(name, str) and state.name in ("turn", "any_turn"):
            slot, key = index.trace.places[name], "same_turn" if state.number > 1 else state.name
            yield f"step.{key}", {"number": slot.number, "count": slot.block_length}
    if isinstance(event, BatchDone):
        count = len(index.examples(event.batch))
        yield f"step.{_batch(place_text, step, event.batch)}", {"count": count}
    elif step.kind != "leaked" or not step.leak_cause:
        yield f"step.{variant(index, number)}", {}
    if isinstance(event, LoopBegan):
        yield "step.replays" if event.cached else "step.afresh", {}
    if isinstance(event, Enqueued) and event.rest:
        yield "step.rest", {"count": event.rest}
    if step.leak_cause:
        yield "step.in_both", {}
        yield f"leak.{step.leak_cause}", {}


def variant(index: TraceIndex, number: int) -> str:
    """The step's kind, or a narrower wording that the steps around it allow."""
    steps, step = index.trace.steps, index.trace.steps[number]
    places = index.trace.places
    match step.event:
        case Buffered(size=size) if size > 1 and size == places[step.actor or ""].capacity:
            before = steps[number - 1]
            picked = isinstance(before.departure, Pick) or isinstance(before.event, Dequeued)
            filling = (before.kind, before.actor) == (step.kind, step.actor)
            if picked and not (filling and variant(index, number - 1) == step.kind):
                return "refilled"
        case Enqueued(kind="enqueued_constant", queue=queue):
            if _too_late(index, number, queue):
                return "enqueued_late"
            if any((s.kind, s.actor) == (step.kind, step.actor) for s in steps[:number]):
                return "enqueued_again"
        case Enqueued(kind="enqueued_many", rest=rest) if rest:
            return "enqueued_some"
        case _ if step.kind == "crashed":
            if any(other.kind in ("crashed", "stopped") for other in steps[:number]):
                return "crashed_too"
        case _ if step.kind == "start":
            if not places:
                return "start_idle"
            if any(place.role == "loader" for place in places.values()):
                return "start_loader"
            if not any(p.role in ("producer", "reader", "worker") for p in places.values()):
                looped = any(place.line is not None for place in places.values())
                return "start_dataset" if looped else "start_queue"
    return step.kind


def _too_late(index: TraceIndex, number: int, queue: str) -> bool:
    """Whether the example stays in its queue, and no batch could have had it."""
    steps, step = index.trace.steps, index.trace.steps[number]
    if index.trace.truncated or index.end.holder.get(step.moves[0].token) != queue:
        return False
    later = [
        s.kind for s in steps[number:] if isinstance(s.event, QueueEvent) and s.event.queue == queue
    ]
    served = any(other.kind == "delivered" for other in steps[:number])
    # A random pick is among all that the queue holds, and a request that fails wanted more.
    return served and not {"filled_random", "took_random", "received_random", "short"} & set(later)


def _batch(place_text: PlaceText, step: Step, batch: int) -> str:
    index, tokens = place_text.index, place_text.index.trace.tokens
    members = [tokens[t] for t in index.examples(batch)]
    if step.kind == "padded":
        columns = zip(*(member.parts for member in members), strict=False)
        fitted = all(any(not part.padding for part in column) for column in columns)
        return "padded" if fitted else "padded_to_shape"
    if step.actor is not None:
        return "delivered_to_thread"
    if step.kind == "remainder" or len(index.end.members(batch)) < tokens[batch].slots:
        return "remainder"
    way = place_text.drawings.arrays(batch)[0]
    scalars = all(member.parts[0].scalar for member in members)
    return f"delivered_{way}" + ("" if scalars else "_stacked") if way else "delivered"
