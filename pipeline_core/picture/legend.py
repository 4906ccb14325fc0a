"""The legend: a few small samples of the signs that a run uses, with their meanings."""

from collections.abc import Iterator

from pipeline_core.picture import svg
from pipeline_core.picture.scene import Sign, Sprite
from pipeline_core.picture.svg import ZERO, Point, Size
from pipeline_core.picture.tokens import Drawings
from pipeline_core.text import Text

HEIGHT = 18
_BOX = Size(16, 16)
_MOST_SIGNS, _WIDTH, _BETWEEN = 5, 820, 24


def signs(drawings: Drawings, sprites: list[Sprite]) -> list[Sign]:
    """As many as fit in one line. Those that are hardest to guess come first."""
    found, width = list[Sign](), 0
    for sign in _candidates(drawings, sprites):
        width += sign.size.w + svg.text_width(sign.words, "caption") + _BETWEEN
        if width > _WIDTH or len(found) == _MOST_SIGNS:
            break
        found.append(sign)
    return found


def swatches(styles: list[str], words: str) -> Sign:
    """One small box in each style."""
    pitch = _BOX.w + 2
    boxes = [svg.rect(Point(1 + pitch * n, 1), _BOX, style, 4) for n, style in enumerate(styles)]
    return Sign("".join(boxes), Size(pitch * len(styles), HEIGHT), words)


def _candidates(drawings: Drawings, sprites: list[Sprite]) -> Iterator[Sign]:
    index, text, tokens = drawings.index, drawings.text, drawings.tokens
    examples = [number for number, token in enumerate(tokens) if token.kind == "example"]
    if not examples:
        return
    colours = sorted({index.colour_class(number) for number in examples} - {""})[:3]
    meaning = _colour_meaning(drawings) if len(colours) > 1 else "example"
    yield swatches([f"body {c}" for c in colours or [""]], text(f"legend.{meaning}"))

    style = f"body {''.join(colours[:1])}"
    body = svg.rect(Point(1, 1), _BOX, style, 4)
    styles = {keyframe.classes for sprite in sprites for keyframe in sprite.keyframes}
    classes, drawn = set(" ".join(styles).split()), "".join(sprite.svg for sprite in sprites)
    dots = "".join(svg.circle(Point(x, 12), 1.7, "epoch-dot") for x in (6, 12))
    small = svg.circle(Point(9, 9), 5.5, style)
    padding = svg.rect(Point(5, 4), Size(9, 10), "padding", 2)
    first = svg.rect(Point(2, 0), Size(7, HEIGHT), "first", 2)
    frame = svg.rect(Point(1, 1), _BOX, "batch", 4)
    inner = svg.rect(Point(5, 5), Size(8, 8), style, 2)
    ringed = svg.group(ZERO, svg.rect(Point(2, 2), Size(14, 14), style, 4), "leaked")
    for name, occurs, shape in (
        ("leaked", "leaked" in classes, ringed),
        ("twice", "twice" in classes, ringed),
        ("unloaded", "unloaded" in classes, svg.group(ZERO, body, "unloaded")),
        ("padding", 'class="padding"' in drawn, body + padding),
        ("first", 'class="first"' in drawn, body + first),
        ("passes", 'class="epoch-dot"' in drawn, body + dots),
        ("small", "dot" in classes, small),
        ("spent", "spent" in classes, svg.group(ZERO, body, "spent")),
        ("free", 'class="empty-slot"' in drawn, svg.rect(Point(1, 1), _BOX, "empty-slot", 4)),
        ("batch", _has_batches(drawings), svg.group(ZERO, frame, "done") + inner),
    ):
        if occurs:
            yield _sign(name, shape, text)


def _sign(name: str, shape: str, text: Text) -> Sign:
    return Sign(shape, Size(HEIGHT, HEIGHT), text(f"legend.{name}"))


def _has_batches(drawings: Drawings) -> bool:
    return any(token.kind == "batch" and not token.window for token in drawings.tokens)


def _colour_meaning(drawings: Drawings) -> str:
    index = drawings.index
    if not index.colours_by_source:
        return "by_position"
    return "by_input" if index.places("source", "constant") else "by_file"
