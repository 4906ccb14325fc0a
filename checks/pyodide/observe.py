"""What is compared. This file runs on both sides, so it imports nothing from `checks`."""

import re
import traceback

from pipeline_core import run
from pipeline_core.player.screen import answer


def program(source: str) -> str:
    found = run(source, record=True)
    assert found.trace is not None
    ending = found.outcome, found.line, found.message, found.quote, found.depends_on
    parts = found.stdout, ending, found.schedule, *found.trace.steps, found.trace.tokens
    shown = "\n".join(map(str, parts)).replace("Token(", "\nToken(")
    # A set's order depends on the size of a hash.
    return re.sub(
        r"(?<=frozenset\(\{)[^}]*", lambda m: str(sorted(m[0][1:-1].split("), ("))), shown
    )


def output(source: str) -> str:
    found = run(source)
    return f"{found.stdout}{found.outcome}"


def screen(address: str) -> str:
    return answer({"address": address, "room": "desk"}).replace(",", ",\n")


def observed(function: str, argument: str) -> str:
    try:
        return str(globals()[function](argument))
    except Exception:
        return traceback.format_exc()
