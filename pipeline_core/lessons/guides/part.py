"""What one part of a guide consists of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from pipeline_core.lessons.lesson import Lesson, Link
from pipeline_core.lessons.marking import Mark, mark, words_of
from pipeline_core.lessons.questions import Question
from pipeline_core.lessons.settings import Values

# The step of a run from which the learner has done what a part asks, or None if there is none.
Goal = Callable[[Link], int | None]


@dataclass(frozen=True)
class Prediction:
    """A question with a few answers to choose from. A search decides which of them are right."""

    kind: Literal["batch", "ending"]
    options: tuple[str, ...]
    output: int = 0
    changes: Values = field(default_factory=dict)  # It asks about the stage with these changes.

    def marks(self, link: Link) -> list[Mark]:
        question = Question(self.kind, link.changed(**self.changes), self.output, "")
        ordered = self.kind == "batch"
        return [mark(question, words_of(each) if ordered else [each]) for each in self.options]


@dataclass(frozen=True)
class Part:
    name: str
    values: Values  # The settings that it puts on the stage.
    goal: Goal | None = None
    changes: tuple[str, ...] = ()  # The settings that the learner is asked to change.
    compare: str = ""  # The setting whose comparison it shows.
    prediction: Prediction | None = None
    manual: bool = False
    at_end: bool = False  # It opens at the last step, because its text speaks of the result.
    takes_any_settings: bool = False  # What it says holds whatever the learner changes.
    four_ways: bool = False  # It brings up the picture of what one example is.
    panels: tuple[str, ...] = ()  # It offers these of the panels below the lesson.
    sample: str = ""  # It offers this program in the playground.

    def link(self, lesson: Lesson) -> Link:
        return lesson.link(**self.values)

    def is_on_stage(self, link: Link) -> bool:
        """Is this the run that the part speaks of, apart from what it asks to be changed?"""
        if self.takes_any_settings:
            return True
        predicted = self.prediction.changes if self.prediction else {}
        free = {*self.changes, *predicted, *link.chance, "upload", "uploads"}
        wanted = self.link(link.lesson).values
        return all(value == wanted[name] for name, value in link.values.items() if name not in free)
