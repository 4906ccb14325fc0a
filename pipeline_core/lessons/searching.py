"""The searches that a page offers for a link. Each takes `progress`, and runs in a worker."""

from pipeline_core.lessons.lesson import Link
from pipeline_core.progress import Progress, silent
from pipeline_core.search import explain, outcomes, steering
from pipeline_core.simulation import Program

BRIEF_SECONDS, SECONDS = 8, 20  # For a badge or an answer, and for a search that was asked for.
SEEDS = 400


def any_schedule(link: Link) -> Link:
    """What could happen does not depend on what did, so all such links share their results."""
    return link.changed(**link.lesson.link().chance)


def count(link: Link, seconds: float, progress: Progress = silent) -> outcomes.Outcomes:
    return outcomes.outcomes(link.with_inputs, seconds, progress)


def count_briefly(link: Link, progress: Progress = silent) -> tuple[int, bool]:
    """For the badge: how many outputs a brief search finds, and whether those are all."""
    found = count(link, BRIEF_SECONDS, progress)
    return len(found.outputs), found.complete


def sample(link: Link, scheduler: str, progress: Progress = silent) -> outcomes.Sample:
    return outcomes.sample(link.with_inputs, scheduler, SEEDS, BRIEF_SECONDS, progress)


def check(link: Link, pasted: str, progress: Progress = silent) -> explain.Explanation:
    return explain.explain_pasted(link.with_inputs, pasted, SECONDS, progress)


def choose(link: Link, index: int, answer: int) -> tuple[str, int]:
    source, inputs = link.with_inputs
    program = Program(source, {**inputs, "clock": "on" if link.run().timeline else "off"})
    return steering.with_answer(program, link.run().schedule, index, answer)
