"""The fonts that ship with the project, so that a picture is the same on every machine."""

import base64
import io
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fontTools.ttLib import TTFont

from pipeline_core.paths import ASSETS

SANS, MONO, HAN = "Batchscope Sans", "Batchscope Mono", "Batchscope Han"
SANS_STACK, MONO_STACK = f"'{SANS}', '{HAN}', sans-serif", f"'{MONO}', '{HAN}', monospace"


class Face(NamedTuple):
    family: str
    bold: bool

    @property
    def style(self) -> str:
        return "Bold" if self.bold else "Regular"

    @property
    def weight(self) -> int:
        return 700 if self.bold else 400

    @property
    def path(self) -> Path:
        suffix = "otf" if self.family == HAN else "ttf"
        return ASSETS / "fonts" / f"{self.family.replace(' ', '')}-{self.style}.{suffix}"


FACES = [Face(family, bold) for family in (SANS, MONO, HAN) for bold in (False, True)]


@cache
def advances(face: Face) -> dict[str, float]:
    """The width of each character that the face has, in ems."""
    with TTFont(face.path, lazy=True) as font:
        em, widths = font["head"].unitsPerEm, font["hmtx"]
        return {chr(code): widths[glyph][0] / em for code, glyph in font.getBestCmap().items()}


def width(text: str, size: int, family: str = SANS) -> float:
    known = advances(Face(family, False))
    return size * sum(known.get(character, 1) for character in text)


def embedded(text: str) -> str:
    """CSS that carries just the glyphs of `text`."""
    from fontTools import subset  # Slow to import, and a PNG has no need of it.

    rules = []
    for face in FACES:
        wanted = set(text) & set(advances(face))
        if face.family == HAN:
            wanted -= set(advances(Face(SANS, False)))
        if wanted:
            with TTFont(face.path, recalcTimestamp=False) as font:
                cutter = subset.Subsetter(subset.Options(layout_features=[]))
                cutter.populate(text="".join(wanted))
                cutter.subset(font)
                font.flavor = "woff"
                font.save(data := io.BytesIO())
            rules.append(
                f"@font-face{{font-family:'{face.family}';font-weight:{face.weight};"
                f"src:url(data:font/woff;base64,{base64.b64encode(data.getvalue()).decode()})}}"
            )
    return "\n".join(rules)
