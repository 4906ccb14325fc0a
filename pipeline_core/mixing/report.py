"""What the page and the picture both say about mixing: the score, the advice and the legend."""

from itertools import groupby

from pipeline_core.mixing.score import GROUPS, Overview, Scenario, Sweep
from pipeline_core.text import Text

_LARGE_BUFFER = 10**9  # Bytes. Past this, the advice is to store the data in a random order.
# The colours are one ramp, Viridis, because neighbouring classes are stored side by side.
_RAMP = "#440154 #482878 #3e4989 #31688e #26828e #1f9e89 #35b779 #6ece58 #b5de2b #fde725"


def memory(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB", "TB"):
        if size < 999.5 or unit == "TB":
            break
        size /= 1000
    return (f"{size:.3g}" if size < 999.5 else f"{size:,.0f}") + f"\N{NO-BREAK SPACE}{unit}"


def legend(scenario: Scenario) -> list[tuple[str, str]]:
    """The name and the colour of each group of classes."""
    classes, ramp = scenario.data.classes, _RAMP.split()
    count, entries = min(GROUPS, classes), []
    for group, members in groupby(range(classes), lambda number: number * count // classes):
        first, *rest = (scenario.class_names[number] for number in members)
        colour = ramp[group * (len(ramp) - 1) // max(1, count - 1)]
        entries.append(("–".join([first, *rest[-1:]]), colour))
    return entries


def verdict(scenario: Scenario, found: Overview, text: Text) -> str:
    held = scenario.bytes_held(scenario.pipeline.buffer_size)
    first = ", ".join(map(str, found.first[:6]))
    return text("mixing.score", score=found.score, memory=memory(held), first=first)


def warning(scenario: Scenario, text: Text) -> str:
    """Why the score means nothing, if that is so."""
    data = scenario.data
    if data.classes > 1 and not data.nearly_unique:
        return ""
    key = "mixing.one_class" if data.classes == 1 else "mixing.nearly_unique"
    return text(key, classes=data.classes, n=data.n) + text("mixing.other_label") * bool(data.own)


def advice(scenario: Scenario, found: Sweep, target: float, text: Text) -> str:
    """Markdown, with nothing in it that a visitor wrote."""
    own, each = scenario.pipeline, scenario.bytes_per_example
    if found.noisy:
        n = scenario.data.n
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
    elif smallest * each > _LARGE_BUFFER:
        lines.append(text("mixing.advice.rewrite"))
    return "\n".join(lines)
