"""The player as the output of a cell in Jupyter."""

import os
import re
import shlex
from base64 import b64encode
from pathlib import Path
from urllib.parse import urlencode

from pipeline_core.export import formats, html_pages
from pipeline_core.lessons import playground
from pipeline_core.lessons.links import lesson_of, parse_view, query_of, route_of
from pipeline_core.lessons.view import View
from pipeline_core.player.markup import tag
from pipeline_core.text import BadInput, Text

_LINK = re.compile(r"[\w:/.%#~-]+(\?.*)?")
_FRAME_STYLE = "display: block; width: 100%; height: 640px; border: 0"


def show(source: str | os.PathLike[str], **parameters: object) -> None:
    """Display the player for a program, its file, or a link. `parameters` are those of a link,
    such as `lang="zh"` or `step=3`. Raises ValueError naming whatever is wrong."""
    from IPython.display import display

    view = _view_of(source, parameters)
    shown = {"text/html": _html(view), "text/plain": view.link.caption}
    display(shown, raw=True)  # type: ignore[no-untyped-call]


def show_cell(line: str, cell: str) -> None:
    show(cell, **dict(word.partition("=")[::2] for word in shlex.split(line)))


def _view_of(source: str | os.PathLike[str], parameters: dict[str, object]) -> View:
    if not isinstance(source, str) or re.fullmatch(r"[^\n#(?]*\.(py|ipynb)", source):
        try:
            source = Path(source).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise BadInput("problem.not_utf8", {"name": source}) from None
    if _LINK.fullmatch(source.strip()) and ("?" in source or lesson_of(source)):
        address = source
    else:
        address = str(playground.with_program(playground.LESSON.link(), source))
    kept = [(name, value) for name, value in query_of(address) if name not in parameters]
    view = parse_view(f"{route_of(address)}?{urlencode([*kept, *parameters.items()])}")
    if view.link.values.get("upload"):
        raise ValueError("This link was made with uploaded files, which a link does not carry.")
    return view


def _html(view: View) -> str:
    """A frame keeps each player apart from the notebook and from the others.

    Jupyter removes the frame from a notebook that it does not trust, and GitHub does so from all.
    The picture is for them, and the frame's script hides it.
    """
    title = Text(view.lang)("player.name")
    png = b64encode(formats.export(view, "png")).decode()
    picture = tag("img", src=f"data:image/png;base64,{png}", alt=view.link.caption)
    if view.link.lesson.route == "mixing":  # It has no steps to play.
        return picture
    page = html_pages.page(view, bare=True)
    frame = tag("iframe", srcdoc=page, title=title, style=_FRAME_STYLE, allowfullscreen=True)
    return tag("div", picture, frame)
