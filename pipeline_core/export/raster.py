"""A sheet as pixels, drawn without a browser."""

import io

import resvg_py
from PIL import Image, PngImagePlugin

from pipeline_core.export import fonts
from pipeline_core.export.sheet import Sheet
from pipeline_core.picture import svg
from pipeline_core.picture.svg import Point, Size
from pipeline_core.text import BadInput

MAX_PIXELS = 40_000_000
_OVERHANG = 20  # Outlines and labels may reach a little past a figure's size.


def draw(sheet: Sheet, scale: float) -> Image.Image:
    if sheet.size.w * sheet.size.h * scale**2 > MAX_PIXELS:
        raise BadInput("export.many_pixels", {"most": MAX_PIXELS})
    files = [str(face.path) for face in fonts.FACES]
    data = resvg_py.svg_to_bytes(sheet.svg(), zoom=scale, skip_system_fonts=True, font_files=files)
    return Image.open(io.BytesIO(data)).convert("RGBA" if sheet.bare else "RGB")


def png(sheet: Sheet, address: str, scale: float) -> bytes:
    metadata = PngImagePlugin.PngInfo()
    metadata.add_text("Source", address)
    draw(sheet, scale).save(data := io.BytesIO(), "PNG", pnginfo=metadata, dpi=(96 * scale,) * 2)
    return data.getvalue()


def painted_area(shapes: str, size: Size) -> tuple[Point, Size]:
    """The corner and the size of the smallest box around all that the shapes paint."""
    sheet = Sheet(size.w + 2 * _OVERHANG, bare=True)
    sheet.shapes.append(svg.group(Point(_OVERHANG, _OVERHANG), shapes))
    sheet.y = size.h + 2 * _OVERHANG
    if not (box := draw(sheet, 1).getbbox()):
        raise BadInput("export.empty", {})
    left, top, right, bottom = box
    return Point(left - _OVERHANG, top - _OVERHANG), Size(right - left, bottom - top)
