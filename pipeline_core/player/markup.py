"""HTML for the pages, from the catalogue's Markdown, the stage's shapes and plain text."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape

from markdown_it import MarkdownIt

from pipeline_core.picture.svg import Size

_TEXT_SIZE = 14  # Of the text on the stage, in its own units.
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")


class Html(str):
    """Markup, which `tag` leaves as it is. MarkupSafe would do, but has no wheel for Pyodide."""


Content = str | Iterable["Content"] | None


def joined(*contents: Content) -> Html:
    """All text that is not Html is escaped."""

    def markup(content: Content) -> str:
        if isinstance(content, str):
            return content if isinstance(content, Html) else escape(content)
        return joined(*content or ())

    return Html("".join(map(markup, contents)))


def tag(selector: str, /, *contents: Content, **attributes: object) -> Html:
    """`tag("p.note", words, data_link=…)`. An attribute that is None or False is left out."""
    name, *classes = selector.split(".")
    written = "".join(
        f' {key.replace("_", "-")}="{"" if value is True else escape(str(value))}"'
        for key, value in ({"class": " ".join(classes) or None} | attributes).items()
        if value is not None and value is not False
    )
    closing = "" if name in ("input", "img") else f"{joined(*contents)}</{name}>"
    return Html(f"<{name}{written}>{closing}")


@lru_cache(maxsize=1024)
def paragraphs(source: str) -> Html:
    return Html(_markdown.render(source))


@lru_cache(maxsize=1024)
def phrase(source: str) -> Html:
    return Html(_markdown.renderInline(source))


def plain(source: str) -> str:
    """The words of a phrase, without its Markdown."""
    return "".join(part.content for part in _markdown.parseInline(source)[0].children or ())


def inline_svg(shapes: str, size: Size) -> Html:
    """Its text is as large as the text around it. The margin is for the outlines."""
    width, height = size.w + 2, size.h + 2
    return Html(
        f'<svg class="stage" viewBox="-1 -1 {width} {height}" '
        f'style="width:{width / _TEXT_SIZE:.2f}em">{shapes}</svg>'
    )
