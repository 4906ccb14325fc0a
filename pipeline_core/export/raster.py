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
_ON_THE_WAY = (0.1, 0.35, 0.65, 0.9)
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
    """Frame by frame, since Pillow's own writer would hold them all in memory."""
    palette = _palette([_draw(stills.sheet(step), scale) for step in (0, last // 2, last)])
    parts: list[bytes] = []
    before = None
    for step, fraction, duration in _frames(stills, last):
        progress(step / (last + 1))
        frame = _draw(stills.sheet(step, fraction), scale)
        frame = frame.quantize(palette=palette, dither=Image.Dither.NONE)
        frame.putpalette((*(palette.getpalette() or ()), *[0] * 768)[:768])
        indices = Image.frombytes("L", frame.size, frame.tobytes())
        box = (0, 0, *frame.size)
        if before is None:
            parts += GifImagePlugin.getheader(frame, info={"loop": 0, "comment": address})[0]
        else:
            change = ImageChops.difference(indices, before)
            frame.paste(_CLEAR, mask=change.point(lambda value: 0 if value else 255))
            box = change.getbbox() or (0, 0, 1, 1)
        options = {"duration": duration, "transparency": _CLEAR, "disposal": 1}
        parts += GifImagePlugin.getdata(frame.crop(box), box[:2], **options)
        before = indices
    return b"".join(parts) + b";"


def _frames(stills: Stills, last: int) -> Iterator[tuple[int, float, int]]:
    for step in range(last + 1):
        if step and last <= _MOST_SMOOTH and stills.travels(step):
            yield from ((step, fraction, _MOVE_MS) for fraction in _ON_THE_WAY)
        yield step, 1, _END_MS if step == last else _REST_MS * (1 if step else 3)


def _palette(samples: list[Image.Image]) -> Image.Image:
    width, height = samples[0].size
    strip = Image.new("RGB", (width, height * len(samples)))
    for index, sample in enumerate(samples):
        strip.paste(sample, (0, index * height))
    return strip.quantize(_CLEAR, Image.Quantize.MEDIANCUT)
