"""PNG and GIF, drawn without a browser."""

import io
from collections.abc import Iterator

import resvg_py
from PIL import GifImagePlugin, Image, ImageChops, PngImagePlugin

from pipeline_core.export import fonts
from pipeline_core.export.sheet import Sheet
from pipeline_core.export.stills import Stills
from pipeline_core.progress import Progress

MAX_PIXELS = 40_000_000
_REST_MS, _MOVE_MS, _END_MS = 1100, 70, 5000
_ON_THE_WAY = (0.1, 0.35, 0.65, 0.9)  # How far tokens have moved in the frames between two steps.
_MOST_SMOOTH = 80  # A run of more steps jumps from each to the next.
_CLEAR = 255  # The palette entry for "as in the frame before".


def _draw(sheet: Sheet, scale: float) -> Image.Image:
    if sheet.size.w * sheet.size.h * scale**2 > MAX_PIXELS:
        raise ValueError(f"A picture has at most {MAX_PIXELS:,} pixels. Choose a smaller scale.")
    files = [str(face.path) for face in fonts.FACES]
    data = resvg_py.svg_to_bytes(sheet.svg(), zoom=scale, skip_system_fonts=True, font_files=files)
    return Image.open(io.BytesIO(data)).convert("RGB")


def png(sheet: Sheet, address: str, scale: float) -> bytes:
    metadata = PngImagePlugin.PngInfo()
    metadata.add_text("Source", address)
    _draw(sheet, scale).save(data := io.BytesIO(), "PNG", pnginfo=metadata, dpi=(96 * scale,) * 2)
    return data.getvalue()


def gif(stills: Stills, last: int, address: str, scale: float, progress: Progress) -> bytes:
    """It encodes each frame at once, since Pillow's own writer would hold them all in memory."""
    parts: list[bytes] = []
    before = None
    for step, fraction, duration in _frames(stills, last):
        progress(step / (last + 1))
        frame = _draw(stills.sheet(step, fraction), scale)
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
