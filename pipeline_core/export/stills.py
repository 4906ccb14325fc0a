"""Steps of a View as pictures that explain themselves: stage, sentence, output and settings."""

import math
from collections.abc import Sequence
from itertools import pairwise

from pipeline_core.diagnosis import notes as diagnosis
from pipeline_core.export.figure import bare
from pipeline_core.export.options import Options
from pipeline_core.export.sheet import NARROWEST, Sheet, wrap
from pipeline_core.lessons.view import View
from pipeline_core.picture import svg
from pipeline_core.picture.scene import HIDDEN, Phrase, Scene, Sprite
from pipeline_core.picture.svg import Point
from pipeline_core.player.rendered_run import compared, render
from pipeline_core.text import Text

_MOST_PRINTED = 12  # Lines; earlier ones scroll away.
_PADDING = 24


class Stills:
    def __init__(self, view: View, options: Options, animated: bool = False) -> None:
        self.view, self.options, self.text = view, options, Text(view.lang)
        self.shown = render(view.link, view.lang)
        self.scene = self.shown.scene
        hang = self.shown.hang
        self.room = max(self.scene.size.w, NARROWEST, hang.size.w if hang else 0)
        self._animated = animated
        self.comparison = compared(view, self.room)
        steps = range(self.shown.last + 1) if animated else ()
        self._sentence_lines = max((len(self._sentence(step)) for step in steps), default=0)
        self._printed_lines = len(self._printed(self.shown.last)) if animated else 0

    def sheet(self, step: int, progress: float = 1) -> Sheet:
        """With `progress` below 1, the step's tokens are still on their way."""
        if self.options.bare:
            return self._bare(step, progress)
        text, sheet = self.text, self._headed(step)
        sheet.figure(diagram(self.scene, step, progress), self.scene.size)
        sheet.y += 10
        sheet.legend(self.scene.legend)
        sheet.y += 8
        self._narrate(sheet, step)
        if (hang := self.shown.hang) and (step == self.shown.last or self._animated):
            sheet.y += 14
            sheet.figure(hang.svg if step == self.shown.last else "", hang.size)
        if self.comparison:
            sheet.y += 14
            sheet.figure(self.comparison.svg, self.comparison.size)
            sheet.paragraph(self.comparison.caption, "caption code")
        printed = self._printed(step)
        if printed or self._printed_lines:
            sheet.y += 8
            sheet.paragraph(f"{text('player.prints')} ({self.shown.verdict})", "caption")
            sheet.y += 2
            sheet.lines(printed, "code", self._printed_lines, "pane")
        return self._signed(sheet, f" · {self._counter(step)}")

    def strip(self, steps: Sequence[int]) -> Sheet:
        """One moment below the other, which suits a column of text as the stage is wide."""
        options = self.options
        sheet = Sheet(self.room, bare=True) if options.bare else self._headed(steps[-1])
        for step in steps:
            sheet.paragraph(self._counter(step), "label")
            sheet.y += 4
            sheet.figure(diagram(self.scene, step), self.scene.size)
            if not options.bare or options.caption == "":
                sheet.y += 6
                self._narrate(sheet, step)
            sheet.y += 18
        if options.bare:
            return bare("".join(sheet.shapes), sheet.size, self.view.theme, options.caption)
        sheet.legend(self.scene.legend)
        return self._signed(sheet)

    def _bare(self, step: int, progress: float) -> Sheet:
        shapes, caption = diagram(self.scene, step, progress), self.options.caption
        # A GIF has no soft edges on a transparent ground, and its frames must keep one size.
        sheet = Sheet(self.room, self.view.theme, bare=not self._animated)
        sheet.figure(shapes, self.scene.size)
        if caption == "":
            sheet.y += 10
            self._narrate(sheet, step)
        if not self._animated:
            return bare("".join(sheet.shapes), sheet.size, self.view.theme, caption)
        self._add_caption(sheet)
        return sheet

    def _headed(self, step: int) -> Sheet:
        link, sheet = self.view.link, Sheet(self.room, self.view.theme)
        if link.pasted:  # The program says what this is better than any title.
            sheet.lines(self._program(step), "code", band="pane")
        else:
            sheet.paragraph(self.text(f"{link.lesson.route}.title"), "title")
        sheet.y += 10
        return sheet

    def _narrate(self, sheet: Sheet, step: int) -> None:
        band = "alarm" if self.scene.moments[step].alarm else "narration"
        sheet.lines(self._sentence(step), "sentence", self._sentence_lines, band)

    def _add_caption(self, sheet: Sheet) -> None:
        if self.options.caption:
            sheet.y += 10
            sheet.paragraph(self.options.caption, "sentence")

    def _signed(self, sheet: Sheet, counter: str = "") -> Sheet:
        self._add_caption(sheet)
        sheet.footer(self.view.link.caption, f"/{self.view.link.lesson.route}{counter}")
        return sheet

    def _counter(self, step: int) -> str:
        return self.text("player.counter", step=step, last=self.shown.last)

    def has_motion(self, step: int) -> bool:
        return any(_path(sprite, step) for sprite in self.scene.sprites)

    def _program(self, step: int) -> list[list[Phrase]]:
        """The lines around the current one, each cut to the width of the picture."""
        rows = self.view.link.program.expandtabs().splitlines()
        current = self.scene.moments[step].line
        first = max(0, min(current - _MOST_PRINTED // 2, len(rows) - _MOST_PRINTED))
        lines = []
        for number, row in enumerate(rows[first : first + _MOST_PRINTED], first + 1):
            numbered = Phrase(f"{number:3}  {row[:400]}")
            start, *rest = wrap([numbered], "code", self.room - 2 * _PADDING)
            classes = "narration" if number == current else ""
            lines.append([Phrase(start[0].text + "…" * bool(rest), classes)])
        return lines

    def _sentence(self, step: int) -> list[list[Phrase]]:
        room = self.room - _PADDING
        lines = wrap(self.scene.moments[step].phrases, "sentence", room)
        error = self.shown.error if step == self.shown.last else None
        for said in (error.title, error.advice) if error else ():
            lines += wrap([Phrase(said)], "sentence", room) if said else []
        return lines

    def _printed(self, step: int) -> list[list[Phrase]]:
        stdout = self.shown.run.stdout[: self.scene.moments[step].printed]
        rows = stdout.removesuffix("\n").split("\n") if stdout else []
        if step == self.shown.last and self.shown.run.raised:
            rows.append(diagnosis.raised(self.shown.run))
            stdout = "\n".join(rows)
        position = sum(len(row) + 1 for row in rows[:-_MOST_PRINTED])
        lines: list[list[Phrase]] = []
        for row in rows[-_MOST_PRINTED:]:
            phrases, end = [], position + len(row)
            for span in self.scene.printed:
                if position <= span.start < span.end <= end:
                    phrases.append(Phrase(stdout[position : span.start]))
                    phrases.append(Phrase(stdout[span.start : span.end], f"mark {span.classes}"))
                    position = span.end
            phrases.append(Phrase(stdout[position:end].expandtabs()))
            lines += wrap(phrases, "code", self.room - _PADDING)
            position = end + 1
        if len(rows) > _MOST_PRINTED or len(lines) > _MOST_PRINTED:
            return [[Phrase("…")], *lines[1 - _MOST_PRINTED :]]
        return lines


def _path(sprite: Sprite, step: int) -> tuple[Point, ...]:
    """The points that a sprite passes during a step, as in the player."""
    key, old = sprite.keyframe(step), sprite.keyframe(step - 1)
    if key.step != step or key.classes == HIDDEN:
        return ()
    points = (*(key.path or ([] if old.classes == HIDDEN else [old.at])), key.at)
    return points if len(set(points)) > 1 else ()


def diagram(scene: Scene, step: int, progress: float = 1) -> str:
    """The stage's shapes at one step."""
    return "".join(_sprite(sprite, step, progress) for sprite in scene.sprites)


def _sprite(sprite: Sprite, step: int, progress: float) -> str:
    key = sprite.keyframe(step)
    if key.classes == HIDDEN:
        return ""
    path = _path(sprite, step) if progress < 1 else ()
    classes = f"{key.classes} moving" if key.step == step and key.path else key.classes
    return svg.group(_along(path, progress) if path else key.at, sprite.svg, classes)


def _along(path: tuple[Point, ...], progress: float) -> Point:
    rest = progress * sum(math.dist(a, b) for a, b in pairwise(path))
    for a, b in pairwise(path):
        if rest < (length := math.dist(a, b)):
            return Point(*(round(p + (q - p) * rest / length) for p, q in zip(a, b, strict=True)))
        rest -= length
    return path[-1]
