"""The sprites of a timeline. All of it is there from the first step, and the playhead moves."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, pairwise

from pipeline_core.picture import svg
from pipeline_core.picture.scene import HIDDEN, Sprite
from pipeline_core.picture.svg import Point
from pipeline_core.picture.timeline import shapes, units
from pipeline_core.picture.timeline.colours import Colours, identity
from pipeline_core.picture.timeline.lanes import packed
from pipeline_core.picture.timeline.layout import AXIS, GAP, TOP, Layout, Row
from pipeline_core.trace.timeline import Example, Work

_GROUND, _WAITS, _BARS, _PLAYHEAD = range(4)
_MOST_SEPARATE = 200  # More bars than this are one sprite, and none of them lights up.
_NARROWEST_OUTLINED = 5
_TICK_ROOM = 70


class Sprites:
    def __init__(self, layout: Layout, colours: Colours, times: list[int]) -> None:
        """Step n, from 1, is the stretch that ends at `times[n]`. One more step sums up."""
        self.layout, self.colours, self.times = layout, colours, times
        self.timeline, self.text, self.x = layout.timeline, layout.text, layout.x
        self.requests = [r for r in self.timeline.requests if r.asked < layout.until]

    def all(self) -> list[Sprite]:
        ground = "".join([*self._titles(), *self._axis(), *self._epochs()])
        found = [_fixed(ground, _GROUND), *self._threads(), *self._ready(), *self._gpu()]
        return sorted([*found, *self._playhead()], key=lambda sprite: sprite.layer)

    def _titles(self) -> Iterator[str]:
        at = self.layout
        for name, rows in at.rows.items():
            yield svg.text(
                Point(0, max(rows[0].middle, rows[0].y + 7)), at.titles[name], "name code"
            )
            every = 1 if rows[0].h >= 14 else max(1, len(rows) - 1)  # Else the first and the last.
            for number, row in list(enumerate(rows, 1))[::every]:
                if every == 1 or number == 1 or row.y - rows[0].y >= 14:
                    title = at.thread_title(number)
                    yield svg.text(Point(at.left - 12, row.middle), title, "caption", "end")
        yield svg.text(Point(0, at.ready.middle), at.ready_title, "caption")
        yield svg.text(Point(0, at.gpu.middle), "GPU", "heading")
        for y in at.ready.y - GAP, at.gpu.y - GAP:
            yield svg.line(Point(0, y), Point(at.right, y), "rule faint")

    def _axis(self) -> Iterator[str]:
        at = self.layout
        yield svg.line(Point(at.left, at.bottom), Point(at.right, at.bottom), "rule")
        least = at.until * _TICK_ROOM / (at.right - at.left)
        size = units.unit(at.until)[0]
        steps = (size * digit * 10.0**power for power in count(-6) for digit in (1, 2, 5))
        for time in range(0, at.until + 1, max(1, round(next(s for s in steps if s >= least)))):
            x, words = round(self.x(time)), units.duration(time, self.text, at.until)
            yield svg.line(Point(x, at.bottom), Point(x, at.bottom + 4), "rule")
            centre = min(x, at.size.w - svg.text_width(words, "caption") // 2 - 1)
            yield svg.text(Point(centre, at.bottom + AXIS // 2 + 2), words, "caption", "middle")

    def _epochs(self) -> Iterator[str]:
        for request in [request for request in self.requests if request.is_first][1:]:
            x = round(self.x(request.asked))
            yield svg.line(Point(x, TOP), Point(x, self.layout.bottom), "epoch-line")

    def _threads(self) -> Iterator[Sprite]:
        lanes = [
            (lane, row)
            for stage in self.layout.stages
            for lane, row in zip(stage.lanes, self.layout.rows[stage.name], strict=True)
        ]
        gaps = ((a.end, b.start, row) for lane, row in lanes for a, b in pairwise(lane))
        yield _fixed("".join(self._wait(*gap, "idle") for gap in gaps), _WAITS)
        if sum(len(lane) for lane, _ in lanes) > _MOST_SEPARATE:
            yield _fixed("".join(bar for each in lanes for bar in self._dense(*each)), _BARS)
            return
        for lane, row in lanes:
            yield from (self._bar(self._work(w, row), w.start, w.end, w.examples) for w in lane)

    def _dense(self, lane: list[Work], row: Row) -> Iterator[str]:
        """Slivers would be all outline, so those of one colour are one shape without any."""
        slivers: dict[str, str] = defaultdict(str)
        for work in lane:
            left, right = self.x(work.start), self.x(work.end)
            if right - left >= _NARROWEST_OUTLINED:
                yield self._work(work, row)
            else:
                colour = self.colours.of(work.examples[0]) if work.examples else ""
                slivers[colour] += shapes.sliver(left, right, row)
        yield from (f'<path class="slivers {name}" d="{d}"/>' for name, d in slivers.items())

    def _work(self, work: Work, row: Row) -> str:
        labels = [example.label for example in work.examples]
        wordings = " ".join(labels), f"{''.join(labels[:1])} …"
        return self._element(work.start, work.end, row, work.examples, *wordings[: len(labels)])

    def _element(
        self, start: int, end: int, row: Row, examples: tuple[Example, ...], *wordings: str
    ) -> str:
        left, right = self.x(start), self.x(end)
        if right - left > 12:  # Neighbours' outlines would otherwise merge.
            left, right = left + 1, right - 1
        body = shapes.striped(left, right, row, list(map(self.colours.of, examples)))
        return body + shapes.label(left, right, row, "cell", *wordings)

    def _wait(self, start: int, end: int, row: Row, style: str) -> str:
        left, right = self.x(start), self.x(end)
        if right - left < (2 if style == "idle" else 0.1):
            return ""
        words = shapes.label(left + 2, right - 2, row, f"{style} word", self.text("timeline.waits"))
        return shapes.hatched(left, right, row, style) + words

    def _names(self, number: int) -> tuple[str, ...]:
        request = self.timeline.requests[number - 1]
        if not request.is_batch and request.examples:
            return (request.examples[0].label,)
        return self.text("timeline.batch", number=number), str(number)

    def _ready(self) -> Iterator[Sprite]:
        at, numbered = self.layout, enumerate(self.timeline.requests, 1)
        waiting = [(n, r) for n, r in numbered if r.ready < min(r.delivered, at.until)]
        lanes = packed(waiting, lambda each: (each[1].ready, each[1].delivered))[: at.ready.h // 2]
        if not lanes:
            none = self.text("timeline.none_ready")
            yield _fixed(svg.text(Point(at.left + 4, at.ready.middle), none, "caption"), _GROUND)
        for index, lane in enumerate(lanes):
            height = at.ready.h // len(lanes)
            row = Row(at.ready.y + at.ready.h - (index + 1) * height, height)
            for number, request in lane:
                times = request.ready, request.delivered
                shape = self._element(*times, row, request.examples, *self._names(number))
                yield self._bar(svg.group(Point(0, 0), shape, "ready"), *times, request.examples)

    def _gpu(self) -> Iterator[Sprite]:
        row = self.layout.gpu
        waits = (self._wait(r.asked, r.delivered, row, "starved") for r in self.requests)
        yield _fixed("".join(waits), _WAITS)
        for start, end, _, number in self.timeline.sleeps:
            if start < self.layout.until:
                examples = self.timeline.requests[number - 1].examples if number else ()
                wordings = self._names(number) if number else ("sleep",)
                shape = self._element(start, end, row, examples, *wordings)
                yield self._bar(shape, start, end, examples)

    def _bar(self, shape: str, start: int, end: int, examples: tuple[Example, ...]) -> Sprite:
        """It is lit during the steps that it lasts."""
        sprite = _fixed(shape, _BARS)
        sprite.follows = tuple(dict.fromkeys(map(identity, examples[:64])))
        sprite.show(bisect_right(self.times, start), "now")
        sprite.show(min(bisect_left(self.times, end) + 1, len(self.times)), "")
        return sprite

    def _playhead(self) -> Iterator[Sprite]:
        at = self.layout
        line = Sprite(svg.line(Point(0, TOP - 5), Point(0, at.bottom), "playhead"), _PLAYHEAD)
        yield line
        for step, time in enumerate(self.times):
            x, words = round(self.x(time)), units.duration(time, self.text, at.until)
            line.show(step, "", Point(x, 0))
            centre = min(x, at.size.w - svg.text_width(words, "name") // 2 - 1)
            label = Sprite(svg.text(Point(centre, 9), words, "name time", "middle"), _PLAYHEAD)
            label.show(step, "")
            if step + 1 < len(self.times):
                label.show(step + 1, HIDDEN)
            yield label


def _fixed(shape: str, layer: int) -> Sprite:
    sprite = Sprite(shape, layer)
    sprite.show(0, "")
    return sprite
