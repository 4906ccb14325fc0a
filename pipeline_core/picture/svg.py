"""SVG fragments and the geometry they need. Colours live in assets/stage.css."""

from collections.abc import Sequence
from functools import lru_cache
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

    @staticmethod
    def covering(sizes: Sequence["Size"]) -> "Size":
        """The smallest size that each of these fits in."""
        return Size(max(size.w for size in sizes), max(size.h for size in sizes))


ZERO = Point(0, 0)

# Font size, and a generous width of one Latin character as a share of it.
_FONTS = {
    "cell": (14, 0.56),
    "heading": (15, 0.56),
    "heading code": (15, 0.62),
    "caption": (13, 0.5),
    "spec": (13, 0.52),
    "caption code": (13, 0.62),
    "name": (14, 0.54),
    "name code": (14, 0.62),
}


@lru_cache(maxsize=4096)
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


def arrow(*points: Point) -> str:
    """An arrow that points straight up, or one that ends to the right with rounded corners."""
    *way, end = dict.fromkeys(points)
    path, head = f"M{way[0].x} {way[0].y}", "l-8 -4.5v9z"
    if len(way) == 1 and way[0].x == end.x:
        path, head, way = f"{path}V{end.y + 5}", "l-4.5 8h9z", []
    for a, b, c in zip(way, [*way[1:], end], [*way[2:], end, end], strict=False):
        is_corner = b != end and (a.x == b.x or (a.y == b.y and b.x == c.x))
        if is_corner:
            before, after = _towards(b, a), _towards(b, c)
            path += f"L{before.x} {before.y}Q{b.x} {b.y} {after.x} {after.y}"
        else:
            middle, stop = (a.x + b.x) // 2, b.x - 6 if b == end else b.x
            path += f"C{middle} {a.y} {middle} {b.y} {stop} {b.y}"
    return f'<path class="wire" d="{path}"/><path class="head" d="M{end.x} {end.y}{head}"/>'


def _towards(start: Point, goal: Point) -> Point:
    return start.plus(Point(*(max(-7, min(7, b - a)) for a, b in zip(start, goal, strict=True))))


def group(at: Point, content: str, style: str = "") -> str:
    return f'<g class="{style}" transform="translate({at.x} {at.y})">{content}</g>'
