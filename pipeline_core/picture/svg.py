"""SVG fragments and the geometry they need. Colours live in assets/stage.css."""

from html import escape
from typing import NamedTuple
from unicodedata import east_asian_width


class Point(NamedTuple):
    x: int
    y: int

    def plus(self, other: "Point") -> "Point":
        return Point(self.x + other.x, self.y + other.y)


class Size(NamedTuple):
    w: int
    h: int


ZERO = Point(0, 0)

# Font size, and a generous width of one Latin character as a share of it.
_FONTS = {
    "cell": (14, 0.56),
    "heading": (15, 0.56),
    "heading code": (15, 0.62),
    "caption": (13, 0.5),
    "caption code": (13, 0.62),
    "name": (14, 0.54),
    "name code": (14, 0.62),
}


def text_width(content: str, style: str) -> int:
    size, latin = _FONTS[style]
    return round(sum(size * (1 if east_asian_width(c) in "WF" else latin) for c in content))


def text(at: Point, content: str, style: str, anchor: str = "start") -> str:
    """`at.y` is the middle of the line."""
    if not content:
        return ""
    align = "" if anchor == "start" else f' text-anchor="{anchor}"'
    return f'<text class="{style}" x="{at.x}" y="{at.y + 5}"{align}>{escape(content)}</text>'


def rect(at: Point, size: Size, style: str, radius: int = 6) -> str:
    return (
        f'<rect class="{style}" x="{at.x}" y="{at.y}" '
        f'width="{size.w}" height="{size.h}" rx="{radius}"/>'
    )


def circle(centre: Point, radius: float, style: str) -> str:
    return f'<circle class="{style}" cx="{centre.x}" cy="{centre.y}" r="{radius}"/>'


def line(start: Point, end: Point, style: str) -> str:
    return f'<path class="{style}" d="M{start.x} {start.y}L{end.x} {end.y}"/>'


def arrow(start: Point, end: Point) -> str:
    """A wire to the right, or straight up."""
    if start.x == end.x:
        path, head = f"V{end.y + 5}", "l-4.5 8h9z"
    else:
        middle = (start.x + end.x) // 2
        path, head = f"C{middle} {start.y} {middle} {end.y} {end.x - 6} {end.y}", "l-8 -4.5v9z"
    return (
        f'<path class="wire" d="M{start.x} {start.y}{path}"/>'
        f'<path class="head" d="M{end.x} {end.y}{head}"/>'
    )


def group(at: Point, content: str, style: str = "") -> str:
    return f'<g class="{style}" transform="translate({at.x} {at.y})">{content}</g>'
