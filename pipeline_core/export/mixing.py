"""What /mixing says, and its first three charts as a picture."""

from collections.abc import Iterator
from itertools import groupby

from pipeline_core.export.sheet import Sheet, wrap
from pipeline_core.lessons.mixing import Subject, described
from pipeline_core.lessons.view import View
from pipeline_core.mixing.score import GRID, GROUPS, Mix, Overview, Sweep, overview
from pipeline_core.picture import svg
from pipeline_core.picture.scene import Phrase
from pipeline_core.picture.svg import Point, Size
from pipeline_core.text import Text

_MUCH = 10**9  # Bytes.
_SIDE, _GAP = 300, 30
# Viridis: one ramp, because neighbouring classes are stored side by side.
_RAMP = "#440154 #482878 #3e4989 #31688e #26828e #1f9e89 #35b779 #6ece58 #b5de2b #fde725"


def memory(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB", "TB"):
        if size < 999.5 or unit == "TB":
            break
        size /= 1000
    return (f"{size:.3g}" if size < 999.5 else f"{size:,.0f}") + f"\N{NO-BREAK SPACE}{unit}"


def legend(subject: Subject) -> list[tuple[str, str]]:
    """The name and the colour of each group of classes."""
    classes, ramp = subject.data.classes, _RAMP.split()
    count, entries = min(GROUPS, classes), []
    for group, members in groupby(range(classes), lambda number: number * count // classes):
        first, *rest = (subject.class_names[number] for number in members)
        colour = ramp[group * (len(ramp) - 1) // max(1, count - 1)]
        entries.append(("–".join([first, *rest[-1:]]), colour))
    return entries


def verdict(subject: Subject, found: Overview, text: Text, separator: str = " ") -> str:
    held = min(subject.pipeline.buffer_size, subject.data.n) * subject.bytes_per_example
    first = separator.join(map(str, found.first[:6]))
    return text("mixing.score", score=found.score, memory=memory(held), first=first)


def warning(subject: Subject, text: Text) -> str:
    """Why the score means nothing, if that is so."""
    data = subject.data
    if data.classes > 1 and not data.nearly_unique:
        return ""
    key = "mixing.one_class" if data.classes == 1 else "mixing.nearly_unique"
    return text(key, classes=data.classes, n=data.n) + text("mixing.other_label") * bool(data.own)


def advice(subject: Subject, found: Sweep, target: float, text: Text) -> str:
    """Markdown, with nothing in it that a visitor wrote."""
    own, each = subject.pipeline, subject.bytes_per_example
    if found.noisy:
        n = subject.data.n
        return text("mixing.advice.noisy", target=target, size=n, memory=memory(n * each))
    lines = [text("mixing.advice.lead", target=target, batch_size=own.batch_size, seed=own.seed)]
    for pipeline, _, size in found.curves:
        key = "shuffled" if pipeline.shuffle_shards else "in_order"
        key = key if pipeline.shard_sizes == own.shard_sizes else "resharded"
        facts = {"count": len(pipeline.shard_sizes), "cycle": pipeline.cycle_length, "size": size}
        lines.append(text(f"mixing.advice.{key}", memory=memory(size * each), **facts))
    smallest = min(curve.enough for curve in found.curves)
    if smallest < own.batch_size:
        lines.append(text("mixing.advice.classes_only"))
    elif smallest * each > _MUCH:
        lines.append(text("mixing.advice.rewrite"))
    return "\n".join(lines)


def sheet(view: View) -> Sheet:
    """Raises ValueError if the settings contradict each other."""
    text, page = Text(view.lang), Sheet(3 * _SIDE + 2 * _GAP)
    try:
        subject = described(view.link.values)
    except ValueError as problem:
        raise ValueError(text(str(problem))) from None
    found, groups = overview(subject.data, subject.pipeline), legend(subject)
    page.say(text("mixing.title"), "title")
    page.say(verdict(subject, found, text, ", ").replace("**", "").replace("`", ""), "sentence")
    if doubt := warning(subject, text):
        page.lines(wrap([Phrase(doubt)], "sentence", page.room - _GAP), "sentence", band="alarm")
    page.say(text("mixing.definition"), "caption")
    charts = [("order_title", "order", _positions(found, min(GRID, subject.data.n)))]
    charts += [
        (f"mix.{name}", "mix", _classes(found.mixes["spread", name], groups))
        for name in ("this", "perfect")
    ]
    shapes = ""
    for index, (title, axes, marks) in enumerate(charts):
        chart = svg.text(Point(0, -16), text(f"mixing.{title}"), "name") + "".join(marks)
        chart += svg.rect(Point(0, 0), Size(_SIDE, _SIDE), "wire", 0)
        chart += svg.text(Point(0, _SIDE + 14), text(f"mixing.axes.{axes}"), "caption")
        shapes += svg.group(Point(index * (_SIDE + _GAP), 40), chart)
    for index, (name, colour) in enumerate(groups):
        at = Point(_SIDE + _GAP + index % 5 * 126, _SIDE + 78 + index // 5 * 20)
        shapes += f'<rect x="{at.x}" y="{at.y - 6}" width="12" height="12" fill="{colour}"/>'
        shapes += svg.text(at.plus(Point(17, 0)), name, "caption")
    page.figure(shapes, Size(page.room, _SIDE + 120))
    page.say("  ".join(f"{k}={value}" for k, value in view.link.settings.items()), "caption code")
    page.say("Batchscope · /mixing", "caption")
    return page


def _mark(x: float, y: float, width: float, height: float, paint: str) -> str:
    """Measured in shares of the chart's side, from its lower left corner."""
    box = {"x": x, "y": 1 - y - height, "width": width, "height": height}
    sides = " ".join(f'{name}="{share * _SIDE:.2f}"' for name, share in box.items())
    return f'<rect {sides} {paint} shape-rendering="crispEdges"/>'


def _positions(found: Overview, bands: int) -> Iterator[str]:
    most = max(count for _, _, count in found.cells)
    for output, stored, count in found.cells:
        paint = f'fill="#3b7ddd" opacity="{(count / most) ** 0.5:.2f}"'
        yield _mark(output / bands, stored / bands, 1 / bands, 1 / bands, paint)


def _classes(mixes: list[Mix], groups: list[tuple[str, str]]) -> Iterator[str]:
    width = 1 / len({mix.batch for mix in mixes})
    for column, (_, parts) in enumerate(groupby(mixes, lambda mix: mix.batch)):
        y = 0.0
        for mix in parts:
            yield _mark(column * width, y, width, mix.share, f'fill="{groups[mix.group][1]}"')
            y += mix.share
