"""A run as the player and the pictures show it: its Scene, with notes and figures."""

from dataclasses import dataclass
from typing import NamedTuple

from pipeline_core import training
from pipeline_core.checking.real_counts import real_counts
from pipeline_core.diagnosis import notes as diagnosis
from pipeline_core.lessons import tour
from pipeline_core.lessons.conclusions import conclusion
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.playground import shown_pipelines, shown_timeline
from pipeline_core.lessons.presets import point
from pipeline_core.lessons.view import View
from pipeline_core.picture import waiting
from pipeline_core.picture.comparison import Row, draw_differences
from pipeline_core.picture.scene import Phrase, Room, Scene
from pipeline_core.picture.scene_builder import build_scene
from pipeline_core.picture.svg import Size
from pipeline_core.picture.timeline import bars
from pipeline_core.picture.timeline.scene_builder import timeline_scene
from pipeline_core.player import speed
from pipeline_core.player.timeline import titles as pasted_titles
from pipeline_core.result import Run
from pipeline_core.text import Text
from pipeline_core.trace.timeline import Timeline


class Figure(NamedTuple):
    """A picture that goes below the stage."""

    svg: str
    size: Size
    gist: str  # What it shows, in words.
    caption: str = ""


@dataclass(frozen=True)
class RenderedRun:
    run: Run
    scene: Scene
    verdict: str  # Whether TensorFlow prints exactly this, or what that depends on.
    error: diagnosis.Note | None
    hang: Figure | None

    @property
    def last(self) -> int:
        return len(self.scene.moments) - 1


def render(link: Link, lang: str, manual: bool = False, room: Room = "desk") -> RenderedRun:
    run, text = link.run(), Text(lang)
    if tour.trains(link):
        scene = training.scene(run.stdout, text, room)
    elif timeline := shown_timeline(link):
        scene = _timeline_scene(link, timeline, text, room)
    else:
        scene = build_scene(link.trace, run.stdout, text, link.pasted, manual, room)
        lesson = tour.in_its_lesson(link.values) if link.lesson is tour.LESSON else link
        # A run of one step has only its ending to tell.
        for step, said in (0, point(link, text)), (-1, _conclusion(lesson, text)):
            if said:
                scene.moments[step] = scene.moments[step]._replace(phrases=[Phrase(said)])
    error = diagnosis.error(run, text, detail=link.pasted)
    return RenderedRun(run, scene, _verdict(link, text), error, _hang(run, text))


def _timeline_scene(link: Link, timeline: Timeline, text: Text, room: Room) -> Scene:
    titles = pasted_titles(timeline) if link.pasted else speed.titles(link, timeline)
    scene = timeline_scene(timeline, link.run().stdout, titles, text, room)
    for step, said in () if link.pasted else speed.sentences(link, text):
        scene.moments[step] = scene.moments[step]._replace(phrases=[Phrase(said)])
    return scene


def _conclusion(link: Link, text: Text) -> str | None:
    """A small run ends with what holds at real size."""
    if link.pasted and link.run().small and link.run().outcome == "ok":
        return next((real_counts(each, text) for each in shown_pipelines(link)), "")
    return conclusion(link, text)


def _verdict(link: Link, text: Text) -> str:
    """Is the output the very one that the framework gives for the program as it stands?"""
    if (run := link.run()).small:
        return text(
            f"depends.{'timed_model' if run.timeline else 'small'}", framework=run.framework
        )
    sampled = set(link.values.get("sample", ())) & set(run.used_files)
    assumed = run.assumptions or run.stand_ins or sampled
    reasons = [*["assumed"] * bool(assumed), *run.depends_on] if run.finished else ["unfinished"]
    exact = "nothing_but_error" if run.raised else "nothing"
    said = (text(f"depends.{reason}", framework=run.framework) for reason in reasons or [exact])
    return " · ".join(said)


def _hang(run: Run, text: Text) -> Figure | None:
    if not (run.trace and (rows := list(waiting.rows(run.trace, run.line or 0, text)))):
        return None
    return Figure(*waiting.draw(rows, text), " ".join(waiting.sentence(row, text) for row in rows))


def compared(view: View, room: int) -> Figure | None:
    """The batches of the pinned run beside those of the current one."""
    if view.pin is None:
        return None
    text = Text(view.lang)
    links = {text("compare.pinned"): view.pin, text("compare.current"): view.link}
    before, after = view.pin.settings, view.link.settings
    caption = "   ".join(
        f"{name}: {before.get(name, '–')} → {after.get(name, '–')}"
        for name in before | after
        if before.get(name) != after.get(name)
    )
    caption = caption or text("compare.hint")
    if all(map(shown_timeline, links.values())):
        times = {name: speed.times(link) for name, link in links.items()}
        return Figure(*bars.compared(times, text), caption)
    rows = []
    for name, link in links.items():
        error = diagnosis.error(link.run(), text, detail=link.pasted)
        rows.append(Row(name, link.trace, error.title if error else ""))
    return Figure(*draw_differences(rows[0], rows[1], text, room), caption)
