"""From a Timeline to a Scene."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from pipeline_core.picture import legend, printout
from pipeline_core.picture.scene import Printed, Room, Scene, Sign
from pipeline_core.picture.svg import Size
from pipeline_core.picture.timeline import narration, shapes
from pipeline_core.picture.timeline.colours import Colours, identity
from pipeline_core.picture.timeline.layout import Layout, Row
from pipeline_core.picture.timeline.sprites import Sprites
from pipeline_core.text import Text
from pipeline_core.trace.timeline import StageName, Timeline

_MOST_MARKED = 200  # Examples in the output.


def timeline_scene(
    timeline: Timeline, stdout: str, titles: Mapping[StageName, str], text: Text, room: Room
) -> Scene:
    """A stage that `titles` lacks goes by its op."""
    layout, colours = Layout(timeline, titles, text, room), Colours(timeline)
    times, narrator = narration.times(timeline, layout.until), narration.Narration(layout, colours)
    moments = [
        narrator.opening(),
        *(narrator.stretch(start, end) for start, end in pairwise(times)),
        narrator.ending(len(stdout)),
    ]
    sprites, printed = Sprites(layout, colours, times).all(), _printed(timeline, stdout, colours)
    drawn = "".join(sprite.svg for sprite in sprites)
    signs = list(_signs(colours, drawn, text))
    return Scene(layout.size, sprites, moments, list(printed), legend=signs)


def _printed(timeline: Timeline, stdout: str, colours: Colours) -> Iterator[Printed]:
    """Each element is looked for in what is printed before the next but one is delivered."""
    requests, position = timeline.requests, 0
    if sum(len(request.examples) for request in requests) > _MOST_MARKED:
        return
    limits = [*(request.delivered for request in requests[1:]), timeline.end]
    for request, limit in zip(requests, limits, strict=False):
        end = max((length for time, length in timeline.printed.items() if time <= limit), default=0)
        labels = [example.label for example in request.examples]
        spans = printout.located(labels, stdout, position, end)
        for span, example in zip(spans, request.examples, strict=False):
            yield Printed(*span, identity(example), colours.of(example))
            position = span[1]


def _signs(colours: Colours, drawn: str, text: Text) -> Iterator[Sign]:
    styles = [f"body {colour}" for colour in colours.in_use[:3] or [""]]
    yield legend.swatches(styles, text("legend.work"))
    for style in "starved", "idle":
        if f'class="{style} ' in drawn:
            shape = shapes.hatched(1, 25, Row(1, legend.HEIGHT - 2), style)
            yield Sign(shape, Size(26, legend.HEIGHT), text(f"legend.{style}"))
    if 'class="epoch-line"' in drawn:
        shape = f'<path class="epoch-line" d="M4 0V{legend.HEIGHT}"/>'
        yield Sign(shape, Size(8, legend.HEIGHT), text("legend.epoch"))
