"""A sentence for each stretch of a timeline, in which nothing begins or ends."""

import re
from collections.abc import Sequence

from pipeline_core.picture.scene import Moment, Phrase
from pipeline_core.picture.timeline import units
from pipeline_core.picture.timeline.colours import Colours
from pipeline_core.picture.timeline.layout import Layout
from pipeline_core.trace.timeline import Example, Request, Timeline, Work

_MOST_STRETCHES = 120  # With more, a step lasts as long as the GPU does one thing.
_MOST_NAMED = 4
_BLANK = re.compile(r"(<\w+>)")  # It holds the place where a sentence names examples.


def times(timeline: Timeline, until: int) -> list[int]:
    """Where the steps begin and end."""
    coarse = {0, until, *(time for sleep in timeline.sleeps for time in sleep[:2])}
    coarse |= {time for r in timeline.requests for time in (r.asked, r.delivered)}
    fine = coarse | {time for work in timeline.work for time in (work.start, work.end)}
    fine, coarse = ({time for time in each if time <= until} for each in (fine, coarse))
    return sorted(fine if len(fine) <= _MOST_STRETCHES else coarse)


class Narration:
    def __init__(self, layout: Layout, colours: Colours) -> None:
        self.layout, self.colours = layout, colours
        self.timeline, self.text = layout.timeline, layout.text
        self.work = [work for stage in layout.stages for lane in stage.lanes for work in lane]

    def opening(self) -> Moment:
        return Moment([Phrase(self.layout.say("start"))], 0, 0, mark=False, alarm=False)

    def stretch(self, start: int, end: int) -> Moment:
        timeline = self.timeline
        running = [work for work in self.work if work.start < end and work.end > start]
        sleep = next((s for s in timeline.sleeps if s.start <= start < s.end), None)
        numbered = enumerate(timeline.requests, 1)
        awaited = next(((n, r) for n, r in numbered if r.asked <= start < r.delivered), None)
        if sleep and sleep.requests:
            phrases, line = self._training(sleep.requests, running, start), sleep.line
        elif sleep:
            phrases, line = self._say("sleeps" + "_beside" * bool(running), running), sleep.line
        elif awaited:
            phrases = self._waiting(*awaited, running, start)
            line = running[-1].stage.line if running else awaited[1].line
        else:
            phrases, line = self._say("undelivered" + "_beside" * bool(running), running), 0
        printed = max((n for time, n in timeline.printed.items() if time <= start), default=0)
        is_step = bool(sleep and sleep.requests and sleep.start == start)
        return Moment(phrases, line, printed, mark=is_step, alarm=False)

    def ending(self, printed: int) -> Moment:
        timeline, text = self.timeline, self.text
        times = {"total": timeline.end, "training": timeline.training, "waiting": timeline.waiting}
        facts = {name: units.duration(time, text) for name, time in times.items()}
        busy = units.percent(timeline.training, timeline.end)
        said = [
            text(
                "timeline.end" if timeline.training else "timeline.end_untrained",
                busy=busy,
                **facts,
            )
        ]
        if self.layout.until < timeline.end:
            said.append(text("timeline.cut", shown=units.duration(self.layout.until, text)))
        said += [text(f"timeline.estimate.{reason}") for reason in sorted(timeline.estimates)]
        return Moment([Phrase(text("step.space").join(said))], 0, printed, mark=True, alarm=False)

    def _training(self, number: int, running: list[Work], now: int) -> list[Phrase]:
        ready = sum(r.ready <= now < r.delivered for r in self.timeline.requests)
        if running:
            key = "trains_beside"
        elif not any(work.start > now for work in self.timeline.work):
            key = "trains_last"
        else:
            key = "trains_ready" if ready else "trains_alone"
        return self._say(key, running, element=self._element(number), count=ready)

    def _waiting(
        self, number: int, request: Request, running: list[Work], now: int
    ) -> list[Phrase]:
        element = self._element(number)
        if not running:
            return self._say("waits_alone", running, element=element)
        later = {e for other in self.timeline.requests[number:] for e in other.examples}
        since = max((r.asked for r in self.timeline.requests[:number] if r.is_first), default=0)
        done = [
            work
            for work in self.work
            if since <= work.start and work.end <= now and work.stage == running[-1].stage
            if not self._is_delivered(work, since, number)
        ]
        needed = [work for work in running if set(work.examples) & set(request.examples)]
        overtaking = [
            work
            for work in done
            if needed and work.start > needed[0].start and set(work.examples) & later
        ]
        if overtaking:
            return self._say("waits_behind", needed[:1], overtaking, element=element)
        if len(done) >= len(request.examples) > 1:
            return self._say("waits_held", running, element=element, count=len(done))
        return self._say("waits_beside", running, element=element)

    def _is_delivered(self, work: Work, since: int, number: int) -> bool:
        earlier = (r for r in self.timeline.requests[: number - 1] if r.asked >= since)
        return not work.examples or any(work.examples[0] in r.examples for r in earlier)

    def _element(self, number: int) -> str:
        is_batch = self.timeline.requests[number - 1].is_batch
        return self.text("timeline.batch" if is_batch else "timeline.element", number=number)

    def _say(
        self, key: str, running: Sequence[Work], done: Sequence[Work] = (), **facts: object
    ) -> list[Phrase]:
        lists = {"<running>": running, "<done>": done}
        said = self.layout.say(key, running="<running>", done="<done>", **facts)
        return [
            phrase
            for piece in _BLANK.split(said)
            for phrase in (self._listed(lists[piece]) if piece in lists else [Phrase(piece)])
        ]

    def _listed(self, work: Sequence[Work]) -> list[Phrase]:
        text = self.text
        examples = sorted({e for each in work for e in each.examples}, key=lambda e: e[1:])
        if not 0 < len(examples) <= _MOST_NAMED:
            key = "timeline.examples" if examples else "timeline.elements"
            return [Phrase(text(key, count=len(examples or work)))]
        joints = [*[text("timeline.comma")] * (len(examples) - 2), text("timeline.and")]
        phrases = [self._token(examples[0])]
        for joint, example in zip(joints, examples[1:], strict=False):
            phrases += [Phrase(joint), self._token(example)]
        return phrases

    def _token(self, example: Example) -> Phrase:
        return Phrase(example.label, f"token {self.colours.of(example)}")
