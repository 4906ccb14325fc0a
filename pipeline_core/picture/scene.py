"""The Scene: every shape drawn once, with its position and classes at each step."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline_core.picture.svg import ZERO, Point, Size

HIDDEN = "hidden"


class Keyframe(NamedTuple):
    """From this step on, until the next keyframe."""

    step: int
    at: Point
    classes: str  # CSS classes.
    path: tuple[Point, ...] = ()  # If it travels at this step: where from, and by way of what.


@dataclass
class Sprite:
    svg: str
    layer: int  # Higher layers are drawn later.
    keyframes: list[Keyframe] = field(default_factory=list)
    follows: tuple[str, ...] = ()  # The examples whose journey it is part of.
    label: str = ""  # Set for an example in its source, where the keyboard can reach it.

    def keyframe(self, step: int) -> Keyframe:
        return next(
            (keyframe for keyframe in reversed(self.keyframes) if keyframe.step <= step),
            Keyframe(0, ZERO, HIDDEN),
        )

    def show(self, step: int, classes: str, at: Point = ZERO, path: tuple[Point, ...] = ()) -> None:
        if self.keyframes and self.keyframes[-1].step == step:
            self.keyframes.pop()
        last = self.keyframes[-1] if self.keyframes else Keyframe(0, at, HIDDEN)
        if (last.at, last.classes) != (at, classes) or path:
            self.keyframes.append(Keyframe(step, at, classes, path))


class Phrase(NamedTuple):
    text: str
    classes: str = ""  # CSS classes, if it names a token.


class Moment(NamedTuple):
    phrases: list[Phrase]  # Together, one sentence.
    line: int
    printed: int
    mark: bool  # A batch is delivered, or the data ends.
    alarm: bool


class Printed(NamedTuple):
    """A stretch of the program's output that shows an example."""

    start: int
    end: int
    follows: str
    classes: str


@dataclass
class Option:
    label: str
    answer: int | None  # None for a thread that cannot move.
    area: tuple[int, ...] = ()  # On the stage: x, y, width and height.
    look: str = ""


@dataclass
class ChoiceMenu:
    """What a learner may choose at one step."""

    index: int
    kind: str
    options: list[Option]


@dataclass
class Scene:
    size: Size
    share: float  # Of the page's width.
    sprites: list[Sprite]
    moments: list[Moment]
    printed: list[Printed]
    offers: dict[int, ChoiceMenu] = field(default_factory=dict)  # By step.
