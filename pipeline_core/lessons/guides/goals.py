"""Ways of noticing that a learner has done what a part asks."""

from collections.abc import Callable

from pipeline_core.lessons.guides.part import Goal
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.questions import delivered
from pipeline_core.lessons.settings import Values
from pipeline_core.trace.trace import Step


def watch_until(wanted: Callable[[Step], object], nth: int = 1) -> Goal:
    def goal(link: Link) -> int | None:
        steps = [number for number, step in enumerate(link.trace.steps) if wanted(step)]
        return steps[nth - 1] if len(steps) >= nth else None

    return goal


def watch_for(*kinds: str, nth: int = 1) -> Goal:
    return watch_until(lambda step: step.kind in kinds, nth)


def watch_batch(nth: int) -> Goal:
    """A batch that a thread takes is not yet the program's."""
    return watch_until(lambda s: s.kind in ("delivered", "padded") and s.actor is None, nth)


def watch_to_the_end(link: Link) -> int:
    return len(link.trace.steps) - 1


def choose(holds: Callable[[Values], object], then: Goal = lambda link: 0) -> Goal:
    """Without `then`, the settings are enough, because the comparison shows their result."""
    return lambda link: then(link) if holds(link.values) else None


def get_order(holds: Callable[[list[str]], object]) -> Goal:
    return lambda link: 0 if holds([arrival.name for arrival in delivered(link, 0)]) else None


def steer(holds: Callable[[list[str]], object], count: int) -> Goal:
    """A schedule goes on past the learner's choices, so the examples must also have arrived."""

    def goal(link: Link) -> int | None:
        found = delivered(link, 0)[:count]
        done = link.values["schedule"] and holds([arrival.name for arrival in found])
        return max(arrival.step for arrival in found) if done else None

    return goal
