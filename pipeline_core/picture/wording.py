"""Which entries of the catalogue are true of a step. One kind of step may need several wordings."""

from collections.abc import Iterator

from pipeline_core.picture.labels import Labels
from pipeline_core.picture.story import Story
from pipeline_core.trace.trace import Step

_OPENINGS = ("opened", "reopened", "opened_unnamed", "reopened_unnamed")


def keys(labels: Labels, index: int) -> Iterator[tuple[str, dict[str, object]]]:
    """The sentences of a step, each with the facts that are its own."""
    story, steps = labels.story, labels.story.trace.steps
    step, facts = steps[index], steps[index].facts
    if story.trace.truncated and index in (0, len(steps) - 1):
        yield "step.truncated" if index else "step.truncated_start", {"count": len(steps) - 1}
        return
    if step.kind in ("delivered", "remainder", "padded") and isinstance(b := facts["batch"], int):
        yield f"step.{_batch(labels, step, b)}", {"count": len(story.examples(b))}
    elif step.kind != "leaked" or "leak" not in facts:
        yield f"step.{_variant(story, index)}", {}
    if step.kind in _OPENINGS:
        yield "step.replays" if facts["cached"] else "step.afresh", {}
    if facts.get("rest"):
        yield "step.rest", {"count": facts["rest"]}
    if "leak" in facts:
        yield "step.in_both", {}
        yield f"leak.{facts['leak']}", {}


def _variant(story: Story, index: int) -> str:
    steps, step = story.trace.steps, story.trace.steps[index]
    match step.kind:
        case "start" if not story.trace.places:
            return "start_idle"
        case "start":
            places = story.trace.places.values()
            if any(place.facts.get("role") in ("producer", "reader", "worker") for place in places):
                return "start"
            return "start_dataset" if any("line" in p.facts for p in places) else "start_queue"
        case "enqueued_constant" if _too_late(story, index):
            return "enqueued_late"
        case "enqueued_constant":
            again = any((s.kind, s.actor) == (step.kind, step.actor) for s in steps[:index])
            return "enqueued_again" if again else step.kind
        case "enqueued_many" if step.facts["rest"]:
            return "enqueued_some"
        case "crashed" if any(other.kind in ("crashed", "stopped") for other in steps[:index]):
            return "crashed_too"
    return step.kind


def _too_late(story: Story, index: int) -> bool:
    """Does the example stay in its queue, although no batch could have had it?"""
    steps, step = story.trace.steps, story.trace.steps[index]
    queue = step.facts["queue"]
    if story.trace.truncated or story.end.holder.get(step.moves[0].token) != queue:
        return False
    later = [other.kind for other in steps[index:] if other.facts.get("queue") == queue]
    served = any(other.kind == "delivered" for other in steps[:index])
    # A random pick is among all that the queue holds, and a request that fails wanted more.
    return served and not {"filled_random", "took_random", "received_random", "short"} & set(later)


def _batch(labels: Labels, step: Step, batch: int) -> str:
    story, tokens = labels.story, labels.story.trace.tokens
    members = [tokens[t] for t in story.examples(batch)]
    if step.kind == "padded":
        columns = zip(*(member.parts for member in members), strict=False)
        fitted = all(any(not part.padding for part in column) for column in columns)
        return "padded" if fitted else "padded_to_shape"
    if step.actor is not None:
        return "delivered_to_thread"
    if step.kind == "remainder" or len(story.end.members(batch)) < tokens[batch].slots:
        return "remainder"
    way = labels.drawings.arrays(batch)[0]
    scalars = all(member.parts[0].scalar for member in members)
    return f"delivered_{way}" + ("" if scalars else "_stacked") if way else "delivered"
