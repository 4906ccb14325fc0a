"""A picture under construction: blocks of text and shapes, one below the other."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from html import escape, unescape

from pipeline_core.export import fonts
from pipeline_core.paths import asset
from pipeline_core.picture import svg
from pipeline_core.picture.scene import Phrase, Sign
from pipeline_core.picture.svg import Point, Size

_MARGIN = 18
NARROWEST = 760  # Of a picture with a title and sentences.
# Font size, line height and family of each style in export.css.
_STYLES = {
    "title": (20, 28, fonts.SANS),
    "label": (17, 25, fonts.SANS),
    "sentence": (17, 25, fonts.SANS),
    "caption": (14, 20, fonts.SANS),
    "caption code": (14, 20, fonts.MONO),
    "code": (14, 20, fonts.MONO),
}
_CHIP = 6  # Padding of a token that is named in a text.
_HAN = "\u2e80-\ud7af\uff00-\uffef"
# Lines break at spaces and between Chinese characters, but not before closing punctuation.
_PIECE = re.compile(f"\\s+|(?:[{_HAN}]|[^\\s{_HAN}]{{1,40}})[，。；：、）？！]*")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def wrap(phrases: Iterable[Phrase], style: str, room: int) -> list[list[Phrase]]:
    lines: list[list[Phrase]] = [[]]
    x = 0.0
    for text, classes in phrases:
        for piece in [text] if classes else _PIECE.findall(text):
            width = _width(Phrase(piece, classes), style)
            if x and x + width > room:
                lines.append([])
                x = 0
                if piece.isspace():
                    continue
            if lines[-1] and not classes and not lines[-1][-1].classes:
                piece = lines[-1].pop().text + piece
            lines[-1].append(Phrase(piece, classes))
            x += width
    return lines


def _width(phrase: Phrase, style: str) -> float:
    size, _, family = _STYLES[style]
    return fonts.width(phrase.text, size, family) + 2 * _CHIP * ("token" in phrase.classes)


class Sheet:
    def __init__(self, room: int, theme: str | None = None, bare: bool = False) -> None:
        """A `bare` sheet has no margins, and a transparent ground."""
        self.room = room  # The width between the margins.
        self.theme, self.bare = theme, bare
        self.y = self.margin = 0 if bare else _MARGIN
        self.shapes: list[str] = []

    @property
    def size(self) -> Size:
        return Size(self.room + 2 * self.margin, self.y + self.margin)

    def figure(self, shapes: str, size: Size) -> None:
        self.shapes.append(
            svg.group(Point(self.margin + (self.room - size.w) // 2, self.y), shapes)
        )
        self.y += size.h

    def legend(self, signs: Sequence[Sign]) -> None:
        x, (size, pitch, family) = self.margin, _STYLES["caption"]
        for sign in signs:
            width = sign.size.w + _CHIP + round(fonts.width(sign.words, size, family))
            if x + width > self.margin + self.room:
                x, self.y = self.margin, self.y + pitch + 2
            words = Point(x + sign.size.w + _CHIP, self.y + sign.size.h // 2)
            self.shapes += [
                svg.group(Point(x, self.y), sign.svg),
                svg.text(words, sign.words, "caption"),
            ]
            x += width + _MARGIN
        self.y += pitch * bool(signs)

    def paragraph(self, text: str, style: str) -> None:
        for line in text.splitlines() or [""]:
            self.lines(wrap([Phrase(line)], style, self.room), style)

    def footer(self, settings: str, source: str) -> None:
        self.y += 10
        self.paragraph(settings, "caption code")
        self.paragraph(f"Batchscope · {source}", "caption")
        self.y -= 6

    def lines(self, lines: list[list[Phrase]], style: str, least: int = 0, band: str = "") -> None:
        """`least` reserves lines, so that frames keep one size. `band` styles the background."""
        pitch, pad = _STYLES[style][1], 8 if band else 0
        height = pitch * max(least, len(lines)) + 2 * pad
        if band:
            self.shapes.append(
                svg.rect(Point(self.margin, self.y), Size(self.room, height), band, 8)
            )
        for index, line in enumerate(lines):
            y = self.y + pad + pitch * index + pitch // 2
            self.shapes += _line(line, style, Point(self.margin + pad * 3 // 2, y))
        self.y += height

    def svg(self, address: str = "", with_fonts: bool = False, scale: float = 1) -> str:
        (width, height), body = self.size, _NOT_XML.sub("\ufffd", "".join(self.shapes))
        # resvg would fall back on the first font that has a character, whatever its weight.
        body = re.sub(f"[{_HAN}]+(?![^<>]*>)", r'<tspan class="han">\g<0></tspan>', body)
        glyphs = fonts.embedded(unescape(re.sub("<[^>]*>", "", body))) if with_fonts else ""
        styles = _styles(self.theme == "dark")
        ground = "" if self.bare else f'<rect class="paper" width="{width}" height="{height}"/>'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="stage" width="{width * scale:g}" '
            f'height="{height * scale:g}" viewBox="0 0 {width} {height}" xml:space="preserve">\n'
            f"<metadata>{escape(address)}</metadata>\n<style>{glyphs}\n{styles}</style>\n"
            f"{ground}{body}\n</svg>\n"
        )


def _line(line: list[Phrase], style: str, start: Point) -> Iterator[str]:
    x = float(start.x)
    for phrase in line:
        width, at = _width(phrase, style), Point(round(x), start.y)
        if "token" in phrase.classes:
            yield svg.rect(
                at.plus(Point(0, -12)), Size(round(width), 23), f"body {phrase.classes}", 5
            )
            at = at.plus(Point(_CHIP, 0))
        elif phrase.classes:
            yield svg.rect(at.plus(Point(0, -9)), Size(round(width), 18), phrase.classes, 3)
        # An example's colour is pale in both themes.
        on_example = {"token", "mark"} & {*phrase.classes.split()}
        yield svg.text(at, phrase.text, f"{style} cell" if on_example else style)
        x += width


@cache
def _styles(dark: bool) -> str:
    """The stage's own styles in one theme, without the variables that resvg ignores."""
    css = "".join(asset(f"{name}.css") for name in ("stage", "timeline", "training", "export"))
    css = re.sub(r"/\*.*?\*/", "", css, flags=re.S)
    css = re.sub(r"light-dark\((#\w+), (#\w+)\)", r"\2" if dark else r"\1", css)
    values = dict(re.findall(r"--([\w-]+): ([^;]+);", css))
    values |= {"sans": fonts.SANS_STACK, "mono": fonts.MONO_STACK, "han": f"'{fonts.HAN}'"}
    css = "".join(re.findall(r"^\.stage [^{]*\{[^}]*\}\n", css, flags=re.M))
    css = re.sub(r"var\(--origin, (#\w+|var\(--\w+\))\)", r"\1", css)
    css += "".join(
        f".stage rect.{name}, .stage circle.{name}, .stage .slivers.{name} {{ fill: {value}; }}\n"
        f".stage .unloaded rect.{name} {{ fill: var(--paper); stroke: {value}; }}\n"
        for name, value in values.items()
        if re.fullmatch(r"c\d", name)
    )
    return re.sub(r"var\(--([\w-]+)\)", lambda found: values[found[1]], css)
