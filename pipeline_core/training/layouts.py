"""Where the parts of the training's Scene are, in each room."""

from typing import NamedTuple

from pipeline_core.picture.scene import Room
from pipeline_core.picture.svg import Point, Size


class Layout(NamedTuple):
    """A part's point is its top left corner, and its heading stands above that."""

    size: Size
    width: int  # Of the stored examples, the arrivals and the batch.
    stored: Point
    arrivals: Point
    patch_height: int  # Of one example among the arrivals.
    batch: Point
    feed: tuple[Point, Point]  # The arrow from the batch to the model.
    plot: Point
    side: int  # Of the plot.
    accuracy: Point
    curve: Point
    curve_size: Size


LAYOUTS: dict[Room, Layout] = {
    "desk": Layout(
        size=Size(1030, 300),
        width=400,
        stored=Point(8, 26),
        arrivals=Point(8, 136),
        patch_height=8,
        batch=Point(8, 242),
        feed=(Point(414, 269), Point(464, 269)),
        plot=Point(468, 26),
        side=270,
        accuracy=Point(790, 26),
        curve=Point(830, 116),
        curve_size=Size(186, 156),
    ),
    "projector": Layout(
        size=Size(930, 380),
        width=350,
        stored=Point(6, 28),
        arrivals=Point(6, 160),
        patch_height=13,
        batch=Point(6, 320),
        feed=(Point(362, 347), Point(394, 347)),
        plot=Point(398, 28),
        side=346,
        accuracy=Point(768, 28),
        curve=Point(808, 128),
        curve_size=Size(110, 222),
    ),
    "phone": Layout(
        size=Size(400, 560),
        width=390,
        stored=Point(5, 24),
        arrivals=Point(5, 128),
        patch_height=6,
        batch=Point(5, 208),
        feed=(Point(234, 266), Point(234, 304)),
        plot=Point(5, 308),
        side=248,
        accuracy=Point(266, 308),
        curve=Point(306, 400),
        curve_size=Size(84, 132),
    ),
}
