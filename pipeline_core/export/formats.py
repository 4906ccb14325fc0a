"""The bytes of each kind of export, and writing them without ever leaving half a file."""

import errno
import io
import os
import tempfile
from dataclasses import replace
from pathlib import Path

from PIL import Image

from pipeline_core.export import (
    chart_figures,
    comparison_figure,
    figure,
    four_ways_sheet,
    html_pages,
    mixing_figures,
    raster,
    tables,
)
from pipeline_core.export.animation import gif
from pipeline_core.export.options import FOUR_WAYS, STAGES, STILLS, Options, figures_of
from pipeline_core.export.sheet import Sheet
from pipeline_core.export.stills import Stills
from pipeline_core.lessons.playground import shown_timeline
from pipeline_core.lessons.view import View
from pipeline_core.player.rendered_run import render
from pipeline_core.progress import Progress, silent
from pipeline_core.text import BadInput

_USUAL = Options()


def export(
    view: View, kind: str, scale: float = 1, progress: Progress = silent, options: Options = _USUAL
) -> bytes:
    """A picture shows the view's step, or else the last. A page opens there, or else at the
    start. An animation is of the whole run. Raises ValueError if that cannot be done."""
    offered = figures_of(view)
    if (name := options.figure or offered[0]) not in offered:
        raise BadInput("export.no_figure", {"name": name, "offered": ", ".join(offered)})
    if options.steps and (name not in STAGES or kind not in STILLS):
        raise BadInput("export.no_strip", {})
    if name in STAGES:
        return _stage(view, kind, scale, progress, options)
    view = replace(view, step=None)
    if view.link.lesson.route == "mixing":
        found = mixing_figures.figure(view, name, progress)
    elif name == "comparison":
        found = comparison_figure.figure(view)
    else:
        found = chart_figures.of_run(view, name, progress)
    if kind == "csv":
        return tables.as_csv(found.rows())
    return _still(figure.sheet(view, found, options), str(view), kind, scale)


def _stage(view: View, kind: str, scale: float, progress: Progress, options: Options) -> bytes:
    last = render(view.link, view.lang).last
    if (furthest := max(options.steps, default=view.step or 0)) > last:
        raise BadInput("problem.step", {"given": furthest, "last": last})
    if kind == "csv":
        timeline = shown_timeline(view.link)
        rows = tables.of_timeline(timeline) if timeline else tables.of_examples(view.link)
        return tables.as_csv(rows)
    if kind == "html":
        return html_pages.page(view, options.bare, options.caption).encode(errors="replace")
    stills, whole = Stills(view, options, animated=kind == "gif"), str(replace(view, step=None))
    if kind == "gif":
        return gif(stills, last, whole, scale, progress)
    if options.steps:
        return _still(stills.strip(options.steps), whole, kind, scale)
    step = last if view.step is None else view.step
    return _still(stills.sheet(step), str(replace(view, step=step)), kind, scale)


def export_four_ways(
    lang: str, kind: str, scale: float = 1, theme: str | None = None, options: Options = _USUAL
) -> bytes:
    if kind not in STILLS or options.steps or options.figure:
        raise ValueError(f"{FOUR_WAYS} is one still picture. Export it as .png or .svg.")
    sheet = four_ways_sheet.sheet(lang, theme, options)
    return _still(sheet, f"{FOUR_WAYS}?lang={lang}", kind, scale)


def _still(sheet: Sheet, address: str, kind: str, scale: float) -> bytes:
    """As a GIF or a page, it is the same picture."""
    if kind in ("svg", "html"):
        head = '<!doctype html>\n<meta charset="utf-8">\n<title>Batchscope</title>\n'
        return (head * (kind == "html") + sheet.svg(address, with_fonts=True, scale=scale)).encode()
    png = raster.png(sheet, address, scale)
    if kind == "png":
        return png
    Image.open(io.BytesIO(png)).save(converted := io.BytesIO(), "GIF", comment=address)
    return converted.getvalue()


def write(folder: Path, files: dict[str, bytes]) -> None:
    """All files are written aside first, and only then take their names."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=".batchscope-") as aside:
        for number, data in enumerate(files.values()):
            Path(aside, str(number)).write_bytes(data)
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if (folder / name).is_dir():
                raise IsADirectoryError(errno.EISDIR, f"{name} is a folder")
        for number, name in enumerate(files):
            os.replace(Path(aside, str(number)), folder / name)
