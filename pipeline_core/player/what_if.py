"""The comparison beside the stage: one row of real batches for each value of a setting."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from cachetools import LRUCache

from pipeline_core import training
from pipeline_core.lessons import comparisons, tour
from pipeline_core.lessons.lesson import Comparison, Link
from pipeline_core.lessons.settings import Order
from pipeline_core.lessons.view import View
from pipeline_core.picture.comparison import lines_of_batches
from pipeline_core.player import guide, speed, thread_times
from pipeline_core.player.markup import inline_svg
from pipeline_core.text import Text


class _Drawn(NamedTuple):
    html: str
    stdout: str
    racy: bool


# Most changes leave most rows as they were, and a class asks for the same ones.
_drawn: LRUCache[object, _Drawn] = LRUCache(8 * 2**20, lambda row: 200 + len(row.html))


def shown(view: View) -> dict[str, Any] | None:
    link, text = view.link, Text(view.lang)
    if not (offered := {each.setting: each for each in comparisons.applicable(link)}):
        return None
    part = guide.current_part(view)
    wanted = view.compare or (part.compare if part else "")
    comparison = offered.get(wanted) or next(iter(offered.values()))
    rows = _rows(link, comparison, text)
    alike = len(rows) > 1 and len({row["html"] for row in rows}) == 1
    raced = any(row["race"] for row in rows)
    hint = text(f"what_if.{'alike' if alike else 'races' if raced else 'click'}")
    if speed.is_speed(link):
        hint = text("speed.hint", count=link.values["epochs"])
    elif comparison.timed and not alike:
        hint = text("what_if.sooner", milliseconds=thread_times.MILLISECONDS)
    return {
        "settings": {name: _name(name, text) for name in offered},
        "setting": comparison.setting,
        "rows": rows,
        "hint": hint,
    }


def _name(setting: str, text: Text) -> str:
    return text(key) if (key := f"what_if.names.{setting}") in text else setting


def _rows(link: Link, comparison: Comparison, text: Text) -> list[dict[str, Any]]:
    def drawn(row: Link) -> _Drawn:
        row = link if row == link else row  # The link on screen has been run already.
        if row.uploads:  # Another visitor's link would look the same.
            return _draw(row, comparison.output, text)
        if (key := (str(row), comparison.output, text.lang)) not in _drawn:
            _drawn[key] = _draw(row, comparison.output, text)
        return _drawn[key]

    setting = next(each for each in link.lesson.settings if each.name == comparison.setting)
    rows = list(comparisons.rows(link, comparison, lambda each: drawn(each)[1:]))
    links = [row.link for row in rows]
    if speed.is_speed(link):
        pictures = [_line("", [bar]) for bar in speed.rows(links, text)]
    else:
        pictures = [drawn(each).html for each in links]
    if comparison.timed:
        timed = zip(pictures, thread_times.bars_of(links, text), strict=True)
        pictures = [f'<span class="timed"><span>{html}</span>{bar}</span>' for html, bar in timed]
    found = []
    for (value, race, row), html in zip(rows, pictures, strict=True):
        title = text(f"none.{setting.name}") if value is None else setting.show(value)
        if isinstance(setting, Order):
            title = " → ".join(text(f"option.{stage}") for stage in value) or text("none.order")
        found.append(
            {
                "value": setting.write(value),
                "title": title,
                "race": text("what_if.race", number=race) if race else "",
                "link": str(row),
                "current": row == link,
                "html": html,
            }
        )
    return found


def _draw(link: Link, output: str, text: Text) -> _Drawn:
    run = link.run()
    if tour.trains(link):
        shapes = [inline_svg(*shape) for shape in training.row(run.stdout, text)]
        return _Drawn(_line("", shapes), run.stdout, racy=False)
    lines = [
        _line(line.name, [*(inline_svg(*shape) for shape in line.shapes), "…" * line.shortened])
        for line in lines_of_batches(link.trace, text, output)
    ]
    if run.outcome != "ok" or not lines:
        ending = {"ok": text("what_if.nothing"), "hang": text("what_if.hang")}
        lines.append(_line("", [f"<em>{ending.get(run.outcome, run.outcome)}</em>"]))
    return _Drawn("".join(lines), run.stdout, "threads" in run.depends_on)


def _line(name: str, pieces: Iterable[str]) -> str:
    title = f"<code>{name}</code>" if name else ""
    return f'<span class="line">{title}<span>{"".join(pieces)}</span></span>'
