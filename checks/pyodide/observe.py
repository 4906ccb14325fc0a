"""What is compared. This file runs on both sides, so it imports nothing from `checks`."""

import json
import re
import traceback

from pipeline_core import panels, run
from pipeline_core.panels.job import Job, JobRequest, Visitor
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


def job(encoded: str) -> str:
    """Its request may have `files`, in hexadecimal, which the visitor has opened before."""
    request, visitor = json.loads(encoded), Visitor()
    files = [(name, bytes.fromhex(data)) for name, data in request.get("files", {}).items()]
    opening: JobRequest = {"name": "files", "address": "tfrecord"}
    jobs = Job(opening, visitor, _ignore, files), Job(request, visitor, _ignore)
    updates = [update for each in jobs for update in panels.updates(each)]
    assert not any("error" in update for update in updates), updates
    return json.dumps(updates, indent=0).replace("><", ">\n<")


def _ignore(label: str, share: float) -> None:
    pass


def observed(function: str, argument: str) -> str:
    """A crash is a result too, which begins with "Traceback"."""
    try:
        return str(globals()[function](argument))
    except Exception:
        return traceback.format_exc()
