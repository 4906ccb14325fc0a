"""What the player and the pictures show of a View, beyond its Scene."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.presets import point
from pipeline_core.lessons.view import View
from pipeline_core.picture.comparison import Side, compare
from pipeline_core.picture.director import direct
from pipeline_core.picture.scene import Phrase, Scene
from pipeline_core.picture.svg import Size
from pipeline_core.program.run import Run
from pipeline_core.text import Text


class Mistake(NamedTuple):
    title: str
    cause: str


class Compared(NamedTuple):
    svg: str
    size: Size
    gist: str
    changes: str


@dataclass(frozen=True)
class Showing:
    run: Run
    scene: Scene
    preset: bool
    verdict: str
    error: Mistake | None

    @property
    def last(self) -> int:
        return len(self.scene.moments) - 1


def showing(link: Link, lang: str) -> Showing:
    run, text = link.run(), Text(lang)
    assert run.trace is not None
    scene = direct(run.trace, run.stdout, text)
    if opening := point(link, text):
        first = scene.moments[0]._replace(phrases=[Phrase(opening)])
        scene = replace(scene, moments=[first, *scene.moments[1:]])
    verdict = " · ".join(text(f"depends.{reason}") for reason in run.depends_on or ["nothing"])
    return Showing(run, scene, opening is not None, verdict, _error(run, text))


def _error(run: Run, text: Text) -> Mistake | None:
    if run.outcome == "ok":
        return None
    if run.outcome == "hang":
        assert run.trace is not None
        return Mistake(
            text("outcome.hang", line=run.line), text(f"cause.{run.trace.steps[-1].kind}")
        )
    return Mistake(
        text("outcome.error", error=run.outcome, line=run.line, message=run.message),
        text(f"cause.{run.cause}") if run.cause else "",
    )


def compared(view: View, room: int) -> Compared | None:
    if view.pin is None:
        return None
    text, sides = Text(view.lang), []
    for name, link in ("pinned", view.pin), ("current", view.link):
        run = link.run()
        assert run.trace is not None
        error = _error(run, text)
        sides.append(Side(text(f"compare.{name}"), run.trace, error.title if error else ""))
    before, after = view.pin.settings, view.link.settings
    changes = [
        f"{name}: {before.get(name, '–')} → {after.get(name, '–')}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    return Compared(
        *compare(sides[0], sides[1], text, room), "   ".join(changes) or text("compare.hint")
    )
