"""A whole run as a GIF."""

from collections.abc import Iterator

from PIL import GifImagePlugin, Image, ImageChops

from pipeline_core.export import raster
from pipeline_core.export.stills import Stills
from pipeline_core.progress import Progress

_REST_MS, _MOVE_MS, _END_MS = 1100, 70, 5000
_ON_THE_WAY = (0.1, 0.35, 0.65, 0.9)  # How far tokens have moved in the frames between two steps.
_MOST_SMOOTH = 80  # A run of more steps jumps from each to the next.
_CLEAR = 255  # The palette entry for "as in the frame before".


def gif(stills: Stills, last: int, address: str, scale: float, progress: Progress) -> bytes:
    """It encodes each frame at once, since Pillow's own writer would hold them all in memory."""
    parts: list[bytes] = []
    before = None
    for step, fraction, duration in _frames(stills, last):
        progress(step / (last + 1))
        frame = raster.draw(stills.sheet(step, fraction), scale)
        if before is None:
            canvas, about = Image.new("P", frame.size), {"loop": 0, "comment": address}
            parts += GifImagePlugin.getheader(canvas, info=about)[0]
        patch, corner = _change(before, frame)
        parts += GifImagePlugin.getdata(
            patch,
            corner,
            duration=duration,
            transparency=_CLEAR,
            disposal=1,
            include_color_table=True,
        )
        before = frame
    return b"".join(parts) + b";"


def _change(before: Image.Image | None, frame: Image.Image) -> tuple[Image.Image, tuple[int, int]]:
    """The part of the frame that is new, in a palette of its own."""
    same = Image.new("1", frame.size)
    if before is not None:
        red, green, blue = ImageChops.difference(frame, before).split()
        most = ImageChops.lighter(red, ImageChops.lighter(green, blue))
        same = most.point(lambda value: not value, "1")
    box = ImageChops.logical_xor(same, Image.new("1", frame.size, 1)).getbbox() or (0, 0, 1, 1)
    patch = frame.crop(box).quantize(_CLEAR)
    patch.putpalette([*(patch.getpalette() or ()), *[0] * 768][:768])
    patch.paste(_CLEAR, mask=same.crop(box))
    return patch, box[:2]


def _frames(stills: Stills, last: int) -> Iterator[tuple[int, float, int]]:
    for step in range(last + 1):
        if step and last <= _MOST_SMOOTH and stills.has_motion(step):
            yield from ((step, fraction, _MOVE_MS) for fraction in _ON_THE_WAY)
        yield step, 1, _END_MS if step == last else _REST_MS * (1 if step else 3)
