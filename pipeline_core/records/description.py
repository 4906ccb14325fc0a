"""An Inspection in words, for the page and the command line."""

from pipeline_core.records.inspection import Feature, Inspection
from pipeline_core.records.record_stream import MAX_RECORD
from pipeline_core.text import Text


def printable(name: str) -> str:
    """A name from a file, without control characters, which a terminal would obey."""
    return name if name.isprintable() and name else repr(name)


def _span(bounds: tuple[int, int] | None) -> str:
    return "–".join(f"{n:,}" for n in dict.fromkeys(bounds or (0,)))


def summary(found: Inspection, text: Text) -> list[str]:
    facts = [text("inspect.records", count=found.records)]
    if found.records:
        facts += [
            text(f"inspect.kind.{found.kind}"),
            text("inspect.sizes", sizes=_span(found.sizes)),
        ]
    lines = [" · ".join([*facts, found.compression or text("inspect.plain")])]
    if found.examined < found.records:
        lines.append(text("inspect.sampled", examined=found.examined, records=found.records))
    if found.features and found.opaque:
        lines.append(text("inspect.opaque", count=found.opaque))
    if any(len(feature.dtypes) > 1 for feature in found.features):
        lines.append(text("inspect.mixed"))
    return lines


def damage(found: Inspection, text: Text) -> str:
    if found.damage is None:
        return ""
    problem, record, offset = found.damage
    where = text(
        "damage.at_inflated" if found.compression else "damage.at", record=record, offset=offset
    )
    usable = text("damage.usable", count=found.records) if found.records else ""
    return where + text(f"damage.{problem}", most=MAX_RECORD // 2**20) + usable


def table(found: Inspection, text: Text) -> list[dict[str, str]]:
    def row(feature: Feature) -> dict[str, str]:
        length = _span(feature.lengths)
        cells = {
            "name": printable(feature.name),
            "dtype": " / ".join(feature.dtypes) or "–",
            "length": text("inspect.steps", steps=_span(feature.steps), length=length)
            if feature.sequence
            else length,
            "present": f"{feature.records:,} / {found.examined:,}",
            "preview": "  ".join(feature.preview.values()),
        }
        return {text(f"inspect.column.{key}"): cell for key, cell in cells.items()}

    return [row(feature) for feature in found.features]
