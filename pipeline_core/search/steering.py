"""Runs that begin with given answers: a learner's, or those that a search found."""

from collections.abc import Collection, Sequence

from pipeline_core.engine.chance import Bursty, decode
from pipeline_core.engine.world import World
from pipeline_core.result import Run
from pipeline_core.simulation import Program, run_in

MAX_SCHEDULE = 4_000  # Characters. A link must hold it.


class Steered(Bursty):
    """Gives some answers first, and then goes on as a seed says."""

    def __init__(self, answers: Sequence[int], seed: int = 0) -> None:
        super().__init__(seed)
        self._given = answers

    def thread(self, ready: Sequence[int], mid_element: Collection[int]) -> int:
        if len(self.answers) < len(self._given):
            return self._answer(ready)
        return super().thread(ready, mid_element)

    def _choose(self, options: Sequence[int]) -> int:
        given = self._given[len(self.answers) : len(self.answers) + 1]
        return given[0] if given and given[0] in options else super()._choose(options)


def continued(program: Program, answers: Sequence[int], record: bool = False, seed: int = 0) -> Run:
    """A whole run that begins with these answers."""
    return run_in(World(Steered(answers, seed)), program.source, record, **program.inputs)


def steerable(run: Run) -> bool:
    return bool(run.trace and run.trace.choices) and len(run.schedule) <= MAX_SCHEDULE


def with_answer(program: Program, schedule: str, index: int, answer: int) -> tuple[str, int]:
    """The schedule with one answer changed and a new future, and the step of the next choice."""
    result = continued(program, [*decode(schedule)[:index], answer], record=True)
    assert result.trace is not None
    choices = result.trace.choices
    later = (step for step, choice in choices.items() if choice.position > index)
    return result.schedule, next(later, len(result.trace.steps) - 1)
