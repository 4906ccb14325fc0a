"""A View as the data that the browser's player loads."""

from dataclasses import asdict
from functools import lru_cache
from html import escape
from typing import Any

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from pipeline_core.diagnosis import notes as diagnosis
from pipeline_core.lessons import playground, samples
from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.view import View
from pipeline_core.paths import asset
from pipeline_core.picture.scene import Printed, Scene
from pipeline_core.player.rendered_run import compared, render
from pipeline_core.player.scripts import bundle
from pipeline_core.result import Run
from pipeline_core.search.steering import steerable
from pipeline_core.text import Text, catalogue


def player_script() -> str:
    return bundle("mount_player.js")


def player_styles() -> str:
    return asset("stage.css") + asset("player.css")


def payload(view: View, narrow: bool = False) -> dict[str, Any]:
    """With `narrow`, it holds a second stage for a phone."""
    link, lang = view.link, view.lang
    shown, comparison = render(link, lang, manual=view.manual), compared(view, 1280)
    run, scene = shown.run, shown.scene
    places = link.trace.places.values()
    phone = render(link, lang, manual=view.manual, room="phone") if narrow else None
    words = _words(lang) | {"verdict": shown.verdict}
    if link.pasted:  # The note says that the program runs unchanged in TensorFlow.
        words["program_note"] = ""
    return {
        "link": str(link),
        "address": str(view),
        "lang": lang,
        "tag": catalogue(lang)["language_tag"],
        "step": view.step,
        "preset": shown.preset,
        # Someone who runs their own code wants its result first.
        "opening": shown.last if link.pasted else 0,
        "stage": _stage(scene),
        "narrow": phone and _stage(phone.scene),
        "moments": [moment._asdict() for moment in scene.moments],
        "code": _code(link),
        "output": _output(run.stdout, scene.printed, sorted({m.printed for m in scene.moments})),
        "racy": run.racy and run.finished,
        "badge": "" if run.racy or not run.finished else Text(lang)("badge.one_of", count=1),
        "steerable": steerable(run),
        "manual": view.manual,
        "edit": None if link.pasted else str(View(playground.link_to_edit(link), lang)),
        "threads": any(place.kind == "thread" for place in places),
        "shuffles": any(p.kind == "buffer" or p.min_after_dequeue is not None for p in places),
        "raised": diagnosis.raised(run),
        "error": shown.error and shown.error._asdict(),
        "hang": shown.hang and shown.hang._asdict(),
        "comparison": comparison and comparison._asdict(),
        "words": words,
    } | (_own_code(run, Text(lang)) if link.pasted else {})


def _stage(scene: Scene) -> dict[str, Any]:
    return {
        "size": scene.size,
        "share": 1,
        "sprites": [[s.svg, s.keyframes, s.follows, s.label] for s in scene.sprites],
        "menus": {step: asdict(menu) for step, menu in scene.menus.items()},
    }


def _own_code(run: Run, text: Text) -> dict[str, Any]:
    return {
        "line": run.line,
        "notes": list(diagnosis.notes(run, text)),
        "stand_ins": [asdict(stand_in) for stand_in in run.stand_ins],
        "used_files": run.used_files,
        "missing_files": run.missing_files,
        "mixed_up": samples.MIXED_UP in run.stdout,
    }


@lru_cache
def _words(lang: str) -> dict[str, str]:
    entries = catalogue(lang).items()
    return {key.removeprefix("player."): said for key, said in entries if key.startswith("player.")}


def _code(link: Link) -> list[str]:
    """The program as lines of HTML."""
    if link.untrusted:
        return _coloured(link.program)
    # A lesson's program has no string that spans lines, and a control changes few of them.
    return [_coloured_cached(f"{line}\n")[0] for line in link.program.splitlines()]


def _coloured(program: str) -> list[str]:
    # Blank lines at the top count, or the wrong line would light up.
    html = highlight(program, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return html.split("\n")[:-1]


_coloured_cached = lru_cache(maxsize=2048)(_coloured)


def _output(stdout: str, printed: list[Printed], ends: list[int]) -> list[tuple[int, str]]:
    """The output as HTML, in pieces: each with the printed length at which it appears."""
    pieces, position, spans = [], 0, list(reversed(printed))
    for end in ends:
        html = ""
        while spans and spans[-1].start < end:
            span = spans.pop()
            html += escape(stdout[position : span.start])
            html += f'<mark class="{span.classes}" data-follows="{span.follows}">'
            html += f"{escape(stdout[span.start : span.end])}</mark>"
            position = span.end
        pieces.append((end, html + escape(stdout[position:end])))
        position = end
    return pieces
