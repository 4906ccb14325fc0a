"""Where the lanes and the times of a timeline are."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pipeline_core.picture import svg
from pipeline_core.picture.scene import Room
from pipeline_core.picture.svg import Size
from pipeline_core.picture.timeline import lanes
from pipeline_core.text import Text
from pipeline_core.trace.timeline import StageName, Timeline

_ROOMS: dict[Room, Size] = {
    "desk": Size(1030, 280),
    "editor": Size(760, 340),
    "projector": Size(930, 380),
    "phone": Size(400, 380),
}
TOP, AXIS = 24, 24  # For the playhead's time, and for the times of the axis.
GAP = 6
# These are the heights of lanes. The GPU's is always the highest.
_READY, _LOWEST, _HIGHEST, _HIGHEST_PROJECTED = 26, 5, 42, 64
_MOST_WORK, _MOST_REQUESTS = 2_500, 64  # A longer run shows its beginning.


class Row(NamedTuple):
    y: int
    h: int

    @property
    def middle(self) -> int:
        return self.y + self.h // 2


class Layout:
    def __init__(
        self, timeline: Timeline, titles: Mapping[StageName, str], text: Text, room: Room
    ) -> None:
        self.timeline, self.text, self.is_narrow = timeline, text, room == "phone"
        self.until = shown_until(timeline)
        self.stages = lanes.stages(timeline, self.until)
        self.titles = {stage.name: titles.get(stage.name, stage.name.op) for stage in self.stages}
        # A lone queue runner's lanes already say "thread".
        self.titles |= {name: "" for name, title in self.titles.items() if title == "threads"}
        width, height = _ROOMS[room]
        count = sum(len(stage.lanes) for stage in self.stages)
        highest = _HIGHEST_PROJECTED if room == "projector" else _HIGHEST
        free = height - TOP - AXIS - highest - _READY - GAP * (len(self.stages) + 3)
        pitch = min(highest, max(_LOWEST, free // max(1, count)))
        self.rows: dict[StageName, list[Row]] = {}
        y, between = TOP, 4 if pitch > 22 else 2 if pitch > 9 else 1
        for stage in self.stages:
            tops = range(y, y + pitch * len(stage.lanes), pitch)
            self.rows[stage.name] = [Row(top, pitch - between) for top in tops]
            y += max(pitch * len(stage.lanes), 16) + GAP
        self.ready = Row(y + GAP // 2, _READY)
        self.gpu = Row(self.ready.y + _READY + 2 * GAP, highest)
        self.bottom = self.gpu.y + highest + GAP
        self.size = Size(width, self.bottom + AXIS)
        self.left, self.right = max(self._title_widths()) + 12, width - 8

    @property
    def ready_title(self) -> str:
        batches = any(request.is_batch for request in self.timeline.requests)
        return self.text(
            f"timeline.{'ready' if self.is_narrow or not batches else 'ready_batches'}"
        )

    def thread_title(self, number: int) -> str:
        number -= self.timeline.has_workers
        is_titled = any(self.titles.values())
        return str(number) if self.is_narrow and is_titled else self.say("thread", number=number)

    def say(self, key: str, **facts: object) -> str:
        """An entry that speaks of threads has a twin for a DataLoader's workers."""
        twin = f"timeline.workers.{key}"
        has_twin = self.timeline.has_workers and twin in self.text
        return self.text(twin if has_twin else f"timeline.{key}", **facts)

    def _title_widths(self) -> Iterator[int]:
        yield svg.text_width(self.ready_title, "caption")
        for stage in self.stages:
            thread = svg.text_width(self.thread_title(len(stage.lanes)), "caption")
            yield svg.text_width(self.titles[stage.name], "name code") + 8 + thread

    def x(self, time: int) -> float:
        share = min(max(time, 0), self.until) / self.until
        return round(self.left + share * (self.right - self.left), 1)


def shown_until(timeline: Timeline) -> int:
    starts = sorted(work.start for work in timeline.work)[_MOST_WORK:]
    requests = [request.asked for request in timeline.requests[_MOST_REQUESTS:]]
    sleeps = [sleep.start for sleep in timeline.sleeps[4 * _MOST_REQUESTS :]]
    return max(1, min([timeline.end, *starts[:1], *requests[:1], *sleeps[:1]]))
