"""Rebuilds assets/fonts from Streamlit's fonts and Debian's fonts-noto-cjk."""

from pathlib import Path

import streamlit
from fontTools import subset
from fontTools.ttLib import TTFont
from fontTools.varLib.instancer import instantiateVariableFont

from pipeline_core.export.fonts import FACES, HAN, MONO, SANS, Face
from pipeline_core.text import catalogue

_MEDIA = Path(streamlit.__file__).parent / "static/static/media"
_NOTO = Path("/usr/share/fonts/opentype/noto")
_VARIABLE = {SANS: "SourceSansVF-Upright*", MONO: "SourceCodeVF-Upright*"}
_SIMPLIFIED = 2  # Its place in Noto's collection.
_LATIN = "".join(map(chr, [*range(0x20, 0x500), *range(0x2000, 0x2800)]))
# GB 2312's punctuation and its 3,755 common characters, for the names in users' programs.
_COMMON = bytes(
    byte
    for row in (0xA1, 0xA3, *range(0xB0, 0xD8))
    for cell in range(0xA1, 0xFF)
    for byte in (row, cell)
).decode("gb2312", errors="ignore")


def build(face: Face) -> None:
    if face.family == HAN:
        font = TTFont(_NOTO / f"NotoSansCJK-{face.style}.ttc", fontNumber=_SIMPLIFIED)
        ours = "".join(catalogue("zh").values())
        text = "".join(c for c in ours + ("" if face.bold else _COMMON) if not c.isascii())
    else:
        variable = TTFont(next(_MEDIA.glob(_VARIABLE[face.family])))
        font, text = instantiateVariableFont(variable, {"wght": face.weight}), _LATIN
    # Without kerning, a text is as wide as the sum of its characters.
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, name_IDs=[0, 13]))
    cutter.populate(text=text)
    cutter.subset(font)
    # The licence reserves the original names for unmodified fonts.
    names = {1: face.family, 2: face.style, 4: face.path.stem, 6: face.path.stem}
    for number, name in names.items():
        font["name"].setName(name, number, 3, 1, 0x409)
    font.flavor, font.recalcTimestamp = None, False
    font.save(face.path)


if __name__ == "__main__":
    for each in FACES:
        build(each)
