"""The Scene of a training: the examples arrive in batches, and the model's regions follow."""

from itertools import accumulate

from pipeline_core.picture.legend import swatches
from pipeline_core.picture.scene import Anchor, Moment, Printed, Room, Scene, Sign
from pipeline_core.picture.svg import Size
from pipeline_core.text import Text
from pipeline_core.trace.places import Place
from pipeline_core.training import sprites
from pipeline_core.training.batches import (
    BATCHES,
    CLASSES,
    NUMBER,
    PRINT_LINE,
    SOURCE_LINE,
    read_batches,
)
from pipeline_core.training.layouts import LAYOUTS
from pipeline_core.training.model import train
from pipeline_core.training.narration import sentence


def scene(stdout: str, text: Text, room: Room) -> Scene:
    """Step 0 is the untrained model, and each later step is one of the printed batches."""
    training, layout = train(read_batches(stdout)), LAYOUTS[room]
    accuracies = [training.accuracy(step) for step in range(BATCHES + 1)]
    parts = [
        *sprites.stored(layout, text),
        *sprites.arrivals(training, layout, text),
        *sprites.batch(training, layout, text),
        *sprites.plot(training, layout, text),
        *sprites.accuracy(accuracies, layout, text),
    ]
    lengths = accumulate(map(len, stdout.splitlines(keepends=True)), initial=0)
    moments = [
        Moment(
            sentence(training, accuracies, step, text),
            PRINT_LINE if step else SOURCE_LINE,
            length,
            mark=step > 0,
            alarm=False,
        )
        for step, length in enumerate(lengths)
    ]
    printed = [
        Printed(*number.span(), number[0], f"c{label}")
        for number, label in zip(NUMBER.finditer(stdout), training.labels.flat, strict=True)
    ]
    parts.sort(key=lambda sprite: sprite.layer)
    shuffle = Size(layout.width, layout.arrivals.y - layout.stored.y)
    anchors = [Anchor(0, Place("buffer", "shuffle"), layout.stored, shuffle)]
    return Scene(layout.size, parts, moments, printed, anchors=anchors, legend=_legend(text))


def _legend(text: Text) -> list[Sign]:
    classes = [f"c{label}" for label in range(len(CLASSES))]
    return [
        swatches([f"body {name}" for name in classes], text("legend.by_class")),
        swatches([f"region sample {name}" for name in classes], text("legend.region")),
        swatches(["current-batch"], text("legend.current")),
    ]
