"""What a lesson consists of, and a link: one lesson with its settings chosen."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlencode

from pipeline_core.lessons.settings import Setting, Values
from pipeline_core.result import Run
from pipeline_core.simulation import Program, run

if TYPE_CHECKING:
    from pipeline_core.lessons.uploads import Uploads
    from pipeline_core.trace.trace import Trace


class Comparison(NamedTuple):
    """One setting at several values, with a row of batches for each."""

    setting: str
    values: Callable[[Values], list[Any]]  # The learner's own value is shown as well.
    races: int = 1  # A value gets up to so many rows, if races make its runs differ.
    timed: bool = False  # Its setting is a number of threads, so each row also shows a time.
    output: str = ""  # Only the outputs whose names begin with this are drawn.
    title: Callable[[Values], str] | None = None  # Of a row, where its value would say too little.


class Control(NamedTuple):
    """A setting that the lesson is about, and the part of the stage that it sits on."""

    setting: str
    on: str  # "input", or the kind or the role of a place.
    lane: int = 0


@dataclass(frozen=True, eq=False)
class Lesson:
    route: str
    # Links leave defaults out, so a changed default changes what old links show.
    settings: tuple[Setting, ...]
    program: Callable[[Values], str]
    unused: Callable[[Values], Collection[str]]  # Settings that the program then ignores.
    presets: Mapping[str, Values]  # The first is the defaults.
    comparisons: tuple[Comparison, ...] = ()
    controls: tuple[Control, ...] = ()
    inputs: Callable[[Values], Values] = lambda values: {}  # Further arguments of `run`.
    annotate: Callable[[Trace, Values], None] = lambda trace, values: None  # It adds no steps.

    def link(self, **values: Any) -> Link:
        chosen = tuple(values.get(setting.name, setting.default) for setting in self.settings)
        return Link(self, chosen, values.get("uploads"))

    def preset(self, name: str) -> Link:
        return self.link(**self.presets[name])

    def __reduce__(self) -> tuple[object, ...]:
        # A worker process has the same lessons, so the route is all that it needs.
        return _lesson, (self.route,)


def _lesson(route: str) -> Lesson:
    lesson: Lesson = import_module(f"pipeline_core.lessons.{route}").LESSON
    return lesson


@dataclass(frozen=True)
class Link:
    lesson: Lesson
    chosen: tuple[Any, ...]  # A value for each of the lesson's settings.
    uploads: Uploads | None = None

    def _pairs(self) -> Iterator[tuple[Setting, Any]]:
        return zip(self.lesson.settings, self.chosen, strict=True)

    @property
    def values(self) -> Values:
        return {s.name: value for s, value in self._pairs()} | {"uploads": self.uploads}

    @property
    def pasted(self) -> bool:
        return "code" in self.values

    @property
    def untrusted(self) -> bool:
        """Does it run a visitor's code or files, which a server must keep in a limited process?"""
        return self.pasted or self.uploads is not None

    @property
    def inputs(self) -> Values:
        """What `run` needs beside the program and the chance."""
        inputs = self.lesson.inputs(self.values)
        if self.uploads:
            inputs["files"] = inputs.get("files", {}) | self.uploads.contents
        return inputs

    @property
    def with_inputs(self) -> Program:
        """A search reruns the program, so its size and its clock are decided once."""
        inputs = self.inputs
        if inputs.get("size", "exact") != "exact":
            inputs["size"] = "small" if self.run().small else "exact"
        return Program(self.program, inputs).for_search()

    @property
    def query(self) -> dict[str, str]:
        return {s.name: s.write(value) for s, value in self._pairs() if value != s.default}

    @property
    def program(self) -> str:
        return self.lesson.program(self.values)

    @property
    def chance(self) -> Values:
        names = "schedule_seed", "scheduler", "schedule"
        return {name: value for name, value in self.values.items() if name in names}

    @property
    def settings(self) -> dict[str, str]:
        """The settings that decide this run, written for people to read."""
        hidden = {*self.lesson.unused(self.values)}
        hidden |= {"schedule_seed", "scheduler"} if self.chance.get("schedule") else {"schedule"}
        return {s.name: s.show(value) for s, value in self._pairs() if s.name not in hidden}

    @property
    def caption(self) -> str:
        return "  ".join(f"{name}={value}" for name, value in self.settings.items())

    def __str__(self) -> str:
        return f"{self.lesson.route}?{urlencode(self.query, safe=',')}".removesuffix("?")

    def changed(self, **values: Any) -> Link:
        """A schedule fits one program only, so a change drops it."""
        return self.lesson.link(**{**self.values, "schedule": None, **values})

    def given(self, uploads: Uploads | None) -> Link:
        """With those of a visitor's files that its page can read, if it asks for any."""
        if uploads and self.values.get("upload"):
            return Link(self.lesson, self.chosen, uploads.read_by(self.lesson.route))
        return self

    def run(self) -> Run:
        """The recorded run. Raises ValueError if the link's schedule does not fit."""
        return self._recorded

    @property
    def trace(self) -> Trace:
        trace = self._recorded.trace
        assert trace is not None
        return trace

    @cached_property
    def _recorded(self) -> Run:
        result = run(self.program, **self.chance, **self.inputs, record=True)
        if result.trace:
            self.lesson.annotate(result.trace, self.values)
        return result

    def __reduce__(self) -> tuple[object, ...]:
        # The recorded run is large, so it is not pickled.
        return Link, (self.lesson, self.chosen, self.uploads)
