"""The Scene: every shape drawn once, with its position and look at each step."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline_core.picture.svg import ZERO, Point, Size

HIDDEN = "hidden"


class Key(NamedTuple):
    """From this step on, until the next key."""

    step: int
    at: Point
    look: str  # CSS classes.
    path: tuple[Point, ...] = ()  # If it travels at this step: where from, and by way of what.


@dataclass
class Sprite:
    svg: str
    layer: int  # Higher layers are drawn later.
    keys: list[Key] = field(default_factory=list)
    follows: tuple[str, ...] = ()  # The examples whose journey it is part of.
    label: str = ""  # Set for an example in its source, where the keyboard can reach it.

    def key(self, step: int) -> Key:
        return next((key for key in reversed(self.keys) if key.step <= step), Key(0, ZERO, HIDDEN))

    def show(self, step: int, look: str, at: Point = ZERO, path: tuple[Point, ...] = ()) -> None:
        if self.keys and self.keys[-1].step == step:
            self.keys.pop()
        last = self.keys[-1] if self.keys else Key(0, at, HIDDEN)
        if (last.at, last.look) != (at, look) or path:
            self.keys.append(Key(step, at, look, path))


class Phrase(NamedTuple):
    text: str
    look: str = ""  # CSS classes, if it names a token.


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
    look: str


@dataclass
class Option:
    label: str
    answer: int | None  # None for a thread that cannot move.
    area: tuple[int, ...] = ()  # On the stage: x, y, width and height.
    look: str = ""


@dataclass
class Offer:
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
    offers: dict[int, Offer] = field(default_factory=dict)  # By step.
