"""HTML for the component, from the catalogue's Markdown and the stage's shapes."""

from functools import lru_cache

from markdown_it import MarkdownIt

from pipeline_core.picture.svg import Size

_TEXT_SIZE = 14  # Of the text on the stage, in its own units.
_markdown = MarkdownIt("commonmark", {"html": False})


@lru_cache(maxsize=1024)
def paragraphs(source: str) -> str:
    return str(_markdown.render(source))


@lru_cache(maxsize=1024)
def phrase(source: str) -> str:
    return str(_markdown.renderInline(source))


def inline_svg(shapes: str, size: Size) -> str:
    """Its text is as large as the text around it. The margin is for the outlines."""
    width, height = size.w + 2, size.h + 2
    return (
        f'<svg class="stage" viewBox="-1 -1 {width} {height}" '
        f'style="width:{width / _TEXT_SIZE:.2f}em">{shapes}</svg>'
    )
