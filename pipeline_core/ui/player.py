"""Sends a Scene to the player, which runs in the browser and never calls back."""

from functools import lru_cache
from html import escape
from typing import Any

import streamlit as st
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from pipeline_core.lessons.lesson import Link
from pipeline_core.lessons.presets import point
from pipeline_core.paths import ASSETS
from pipeline_core.picture.director import direct
from pipeline_core.picture.scene import Phrase, Printed
from pipeline_core.program.run import Run
from pipeline_core.text import Text, catalogue


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


_HTML, _CSS, _JS = (
    asset("player.html"),
    asset("stage.css") + asset("player.css"),
    asset("player.js"),
)


def show(link: Link, text: Text, step: int = 0, demo: bool = False) -> None:
    """A demo plays by itself, and leaves the URL alone."""
    # Components belong to the running server, so this registers once or changes nothing.
    player = st.components.v2.component("player", html=_HTML, css=_CSS, js=_JS)
    data = payload(link, text.lang) | {"step": step, "demo": demo}
    player(key=f"player_{'demo' if demo else link.lesson.route}", data=data)


@lru_cache(maxsize=64)
def payload(link: Link, lang: str) -> dict[str, Any]:
    run, text = link.run(), Text(lang)
    assert run.trace is not None
    scene = direct(run.trace, run.stdout, text)
    moments = [moment._asdict() for moment in scene.moments]
    if opening := point(link, text):
        moments[0]["phrases"] = [Phrase(opening)]
    verdict = " · ".join(text(f"depends.{reason}") for reason in run.depends_on)
    return {
        "link": str(link),
        "lang": lang,
        "preset": opening is not None,
        "size": scene.size,
        "share": scene.share,
        "sprites": [[s.svg, s.keys, s.follows, s.label] for s in scene.sprites],
        "moments": moments,
        "code": _coloured(link.program),
        "output": _output(run.stdout, scene.printed, sorted({m.printed for m in scene.moments})),
        "racy": run.racy,
        "error": _error(run, text),
        "words": {
            key.removeprefix("player."): words
            for key, words in catalogue(lang).items()
            if key.startswith("player.")
        }
        | {"verdict": verdict or text("depends.nothing")},
    }


@lru_cache(maxsize=64)
def _coloured(program: str) -> list[str]:
    return highlight(program, PythonLexer(), HtmlFormatter(nowrap=True)).splitlines()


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


def _error(run: Run, text: Text) -> dict[str, str] | None:
    if run.outcome == "ok":
        return None
    if run.outcome == "hang":
        assert run.trace is not None
        return {
            "title": text("outcome.hang", line=run.line),
            "cause": text(f"cause.{run.trace.steps[-1].kind}"),
        }
    return {
        "title": text("outcome.error", error=run.outcome, line=run.line, message=run.message),
        "cause": text(f"cause.{run.cause}") if run.cause else "",
    }
