"""Marks leaked examples on the steps at which they arrived. It adds no step."""

from collections.abc import Iterable, Sequence

from pipeline_core.diagnosis.leaks import Leak
from pipeline_core.engine.data.stage import ExampleId
from pipeline_core.recording.dataset_events import Arrival
from pipeline_core.trace.trace import State, Step


def mark_leaks(steps: Sequence[Step], arrivals: Sequence[Arrival], leaks: Iterable[Leak]) -> None:
    """A token is marked as soon as both parts have delivered all of its examples."""
    for leak in leaks:
        sides = {log: side for side, part in enumerate(leak.parts) for log in part}
        seen: list[set[ExampleId]] = [set(), set()]
        unmarked: list[Arrival] = []
        for arrival in arrivals:
            if arrival.step >= len(steps) or arrival.log not in sides or not arrival.examples:
                continue
            seen[sides[arrival.log]] |= arrival.examples
            both, step = seen[0] & seen[1], steps[arrival.step]
            unmarked.append(arrival)
            step.states |= {a.token: State("leaked") for a in unmarked if a.examples <= both}
            unmarked = [a for a in unmarked if not a.examples <= both]
            if arrival.examples <= both and arrival.token not in step.leaked:
                step.leaked, step.leak_cause = (*step.leaked, arrival.token), leak.cause
