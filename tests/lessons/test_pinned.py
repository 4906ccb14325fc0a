"""Links that people have stored must go on showing what they showed.

A changed digest means that somebody's link now shows another run, or another frame at its step.
Add links here; change a line only to correct a wrong result.
"""

from hashlib import sha256
from pathlib import Path

import pytest

from pipeline_core.lessons.links import parse_link
from pipeline_core.picture.tokens import words
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.picture.wording import variant

PINNED = Path(__file__).with_name("pinned.txt").read_text(encoding="utf-8").splitlines()


def fingerprint(address):
    """Its schedule, its number of steps, and a digest of what each step does and prints."""
    result = parse_link(address).run()
    trace = result.trace

    def face(token):
        return trace.tokens[token].kind, trace.tokens[token].parts and words(trace.tokens[token])

    def where(holder):
        return trace.places[holder].kind if isinstance(holder, str) else holder and face(holder)

    def kind(index):
        """The digests tell a refill from the first filling, as the sentences do."""
        plain = trace.steps[index].kind
        return variant(TraceIndex(trace), index) if plain == "buffered" else plain

    steps = [
        (kind(i), step.line, step.printed, [(face(m.token), where(m.to)) for m in step.moves])
        for i, step in enumerate(trace.steps)
    ]
    digest = sha256(repr((steps, result.stdout, result.outcome)).encode()).hexdigest()[:12]
    return f"{result.schedule} {len(steps)} {digest}"


@pytest.mark.parametrize("line", PINNED, ids=lambda line: line[:60])
def test_a_stored_link_shows_what_it_showed(line):
    address, _, pinned = line.partition(" ")
    assert fingerprint(address) == pinned
