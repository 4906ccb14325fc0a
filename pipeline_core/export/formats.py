"""The bytes of each kind of export, and writing them without ever leaving half a file."""

import io
import os
import tempfile
from dataclasses import replace
from pathlib import Path

from pipeline_core.export import four_ways_sheet
from pipeline_core.export.sheet import Sheet
from pipeline_core.export.stills import Stills
from pipeline_core.lessons.view import View
from pipeline_core.player.rendered_run import render
from pipeline_core.progress import Progress, silent
from pipeline_core.text import Text

STILLS = {"png": "image/png", "svg": "image/svg+xml"}
FORMATS = STILLS | {"gif": "image/gif", "html": "text/html"}


def export(view: View, kind: str, scale: float = 1, progress: Progress = silent) -> bytes:
    """A picture shows the view's step, or else the last. A page opens there, or else at the
    start. An animation is of the whole run. Raises ValueError if that cannot be done."""
    if view.link.lesson.route == "mixing":
        return _mixing(replace(view, step=None), kind, scale)
    last = render(view.link, view.lang).last
    if view.step is not None and view.step > last:
        raise ValueError(Text(view.lang)("problem.step", given=view.step, last=last))
    if kind == "html":
        from pipeline_core.export import html_pages

        return html_pages.page(view).encode(errors="replace")
    if kind == "gif":
        from pipeline_core.export import raster

        address = str(replace(view, step=None))
        return raster.gif(Stills(view, animated=True), last, address, scale, progress)
    step = last if view.step is None else view.step
    return _still(Stills(view).sheet(step), str(replace(view, step=step)), kind, scale)


def export_four_ways(lang: str, kind: str, scale: float = 1) -> bytes:
    if kind not in STILLS:
        raise ValueError(f"{four_ways_sheet.ROUTE} is a still picture. Export it as .png or .svg.")
    return _still(four_ways_sheet.sheet(lang), f"{four_ways_sheet.ROUTE}?lang={lang}", kind, scale)


def _mixing(view: View, kind: str, scale: float) -> bytes:
    """The page has no steps, so every format holds the same still picture."""
    from PIL import Image

    from pipeline_core.export import mixing_sheet

    picture = "svg" if kind in ("svg", "html") else "png"
    still = _still(mixing_sheet.sheet(view), str(view), picture, scale)
    if kind == "html":
        return b'<!doctype html>\n<meta charset="utf-8">\n<title>Batchscope</title>\n' + still
    if kind == "gif":
        Image.open(io.BytesIO(still)).save(gif := io.BytesIO(), "GIF", comment=str(view))
        return gif.getvalue()
    return still


def _still(sheet: Sheet, address: str, kind: str, scale: float) -> bytes:
    if kind == "svg":
        return sheet.svg(address, with_fonts=True, scale=scale).encode()
    from pipeline_core.export import raster

    return raster.png(sheet, address, scale)


def write(folder: Path, files: dict[str, bytes]) -> None:
    """All files are written aside first, and only then take their names."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=".batchscope-") as aside:
        for number, data in enumerate(files.values()):
            Path(aside, str(number)).write_bytes(data)
        for number, name in enumerate(files):
            (folder / name).parent.mkdir(exist_ok=True)
            os.replace(Path(aside, str(number)), folder / name)
