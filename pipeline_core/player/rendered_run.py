"""What the player and the pictures show of a View, beyond its Scene."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from pipeline_core.diagnosis import notes as diagnosis
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.presets import point
from pipeline_core.lessons.view import View
from pipeline_core.picture import waiting
from pipeline_core.picture.comparison import Side, compare
from pipeline_core.picture.director import direct
from pipeline_core.picture.scene import Phrase, Scene
from pipeline_core.picture.svg import Size
from pipeline_core.result import Run
from pipeline_core.text import Text


class Figure(NamedTuple):
    """A picture that goes below the stage."""

    svg: str
    size: Size
    gist: str
    caption: str = ""


@dataclass(frozen=True)
class Showing:
    run: Run
    scene: Scene
    preset: bool
    verdict: str
    error: diagnosis.Note | None
    hang: Figure | None

    @property
    def last(self) -> int:
        return len(self.scene.moments) - 1


def showing(link: Link, lang: str, **options: bool) -> Showing:
    run, text = link.run(), Text(lang)
    assert run.trace is not None
    scene = direct(run.trace, run.stdout, text, specs=link.pasted, **options)
    if opening := point(link, text):
        first = scene.moments[0]._replace(phrases=[Phrase(opening)])
        scene = replace(scene, moments=[first, *scene.moments[1:]])
    error = diagnosis.error(run, text, detail=link.pasted)
    return Showing(run, scene, opening is not None, _verdict(link, text), error, _hang(run, text))


def _verdict(link: Link, text: Text) -> str:
    """Is the output the very one that TensorFlow gives for the program as it stands?"""
    run = link.run()
    sampled = set(link.values.get("sample", ())) & set(run.used_files)
    assumed = run.assumptions or run.stand_ins or sampled
    reasons = [*["assumed"] * bool(assumed), *run.depends_on] if run.finished else ["unfinished"]
    exact = "nothing_but_error" if run.raised else "nothing"
    return " · ".join(text(f"depends.{reason}") for reason in reasons or [exact])


def _hang(run: Run, text: Text) -> Figure | None:
    if not (run.trace and (rows := list(waiting.rows(run.trace, run.line or 0, text)))):
        return None
    return Figure(*waiting.draw(rows, text), " ".join(waiting.sentence(row, text) for row in rows))


def compared(view: View, room: int) -> Figure | None:
    if view.pin is None:
        return None
    text, sides = Text(view.lang), []
    for name, link in ("pinned", view.pin), ("current", view.link):
        run = link.run()
        assert run.trace is not None
        error = diagnosis.error(run, text, detail=link.pasted)
        sides.append(Side(text(f"compare.{name}"), run.trace, error.title if error else ""))
    before, after = view.pin.settings, view.link.settings
    changes = [
        f"{name}: {before.get(name, '–')} → {after.get(name, '–')}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    return Figure(
        *compare(sides[0], sides[1], text, room), "   ".join(changes) or text("compare.hint")
    )
