"""The comparison beside the stage, as data for the component."""

from collections.abc import Iterable
from typing import Any

from pipeline_core.lessons import comparisons
from pipeline_core.lessons.view import View
from pipeline_core.player import comparison_rows, speed, thread_times
from pipeline_core.player.comparison_rows import DrawnRow, name_of
from pipeline_core.player.markup import inline_svg
from pipeline_core.text import Text


def shown(view: View) -> dict[str, Any] | None:
    link, text = view.link, Text(view.lang)
    if not (comparison := comparison_rows.chosen(view)):
        return None
    rows = [
        {
            "value": row.value,
            "title": row.title,
            "race": text("what_if.race", number=row.race) if row.race else "",
            "link": str(row.link),
            "current": row.link == link,
            "html": _html(row, comparison.timed),
        }
        for row in comparison_rows.rows(link, comparison, text)
    ]
    alike = len(rows) > 1 and len({row["html"] for row in rows}) == 1
    raced = any(row["race"] for row in rows)
    hint = text(f"what_if.{'alike' if alike else 'races' if raced else 'click'}")
    if speed.is_speed(link):
        hint = text("speed.hint", count=link.values["epochs"])
    elif comparison.timed and not alike:
        hint = text("what_if.sooner", milliseconds=thread_times.MILLISECONDS)
    offered = [each.setting for each in comparisons.applicable(link)]
    return {
        "settings": {name: name_of(name, text) for name in offered},
        "setting": comparison.setting,
        "rows": rows,
        "hint": hint,
    }


def _html(row: DrawnRow, timed: bool) -> str:
    html = "".join(
        _line(line.name, [*(inline_svg(*shape) for shape in line.shapes), "…" * line.shortened])
        for line in row.lines
    )
    html += _line("", [f"<em>{row.ending}</em>"]) if row.ending else ""
    bar = inline_svg(*row.bar) if row.bar else ""
    return f'<span class="timed"><span>{html}</span>{bar}</span>' if timed else html


def _line(name: str, pieces: Iterable[str]) -> str:
    title = f"<code>{name}</code>" if name else ""
    return f'<span class="line">{title}<span>{"".join(pieces)}</span></span>'
