"""A View as the data that the browser's player loads."""

from functools import lru_cache
from html import escape
from typing import Any

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from pipeline_core.export.showing import compared, showing
from pipeline_core.lessons.view import View
from pipeline_core.paths import asset
from pipeline_core.picture.layout import WIDTH
from pipeline_core.picture.scene import Printed
from pipeline_core.text import catalogue


def player_script() -> str:
    return "\n".join(asset(f"{name}.js") for name in ("stage", "tools", "player"))


def player_styles() -> str:
    return asset("stage.css") + asset("player.css")


def payload(view: View) -> dict[str, Any]:
    link, lang = view.link, view.lang
    shown, comparison = showing(link, lang), compared(view, WIDTH)
    run, scene = shown.run, shown.scene
    places = run.trace.places.values() if run.trace else ()
    return {
        "link": str(link),
        "address": str(view),
        "lang": lang,
        "tag": catalogue(lang)["language_tag"],
        "step": view.step,
        "preset": shown.preset,
        "size": scene.size,
        "share": scene.share,
        "sprites": [[s.svg, s.keys, s.follows, s.label] for s in scene.sprites],
        "moments": [moment._asdict() for moment in scene.moments],
        "code": _coloured(link.program),
        "output": _output(run.stdout, scene.printed, sorted({m.printed for m in scene.moments})),
        "racy": run.racy,
        "threads": any(place.kind == "thread" for place in places),
        "shuffles": any(p.kind == "buffer" or "min_after_dequeue" in p.facts for p in places),
        "error": shown.error and shown.error._asdict(),
        "comparison": comparison and comparison._asdict(),
        "words": _words(lang) | {"verdict": shown.verdict},
    }


@lru_cache
def _words(lang: str) -> dict[str, str]:
    entries = catalogue(lang).items()
    return {key.removeprefix("player."): said for key, said in entries if key.startswith("player.")}


@lru_cache(maxsize=16)
def _coloured(program: str) -> list[str]:
    # Blank lines at the top count, or the wrong line would light up.
    return highlight(program, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)).split("\n")[
        :-1
    ]


def _output(stdout: str, printed: list[Printed], ends: list[int]) -> list[tuple[int, str]]:
    """The output as HTML, in pieces: each with the printed length at which it appears."""
    pieces, position, spans = [], 0, list(reversed(printed))
    for end in ends:
        html = ""
        while spans and spans[-1].start < end:
            span = spans.pop()
            html += escape(stdout[position : span.start])
            html += f'<mark class="{span.look}" data-follows="{span.follows}">'
            html += f"{escape(stdout[span.start : span.end])}</mark>"
            position = span.end
        pieces.append((end, html + escape(stdout[position:end])))
        position = end
    return pieces
