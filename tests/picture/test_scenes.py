import pytest

from pipeline_core.lessons.links import parse_link
from pipeline_core.picture.scene_builder import build_scene
from pipeline_core.picture.summary import deliveries
from pipeline_core.picture.tokens import words
from pipeline_core.picture.trace_index import TraceIndex, snapshots
from pipeline_core.simulation import run
from pipeline_core.text import LANGUAGES, Text
from tests.support.links import PRESETS, STAGED, extremes


@pytest.mark.slow
@pytest.mark.parametrize("route", STAGED)
def test_any_mixture_of_controls_gives_a_narrated_scene_or_an_error_with_its_cause(route):
    for index, link in enumerate(extremes(route, mixtures=60)):
        result, text = link.run(), Text(LANGUAGES[index % 2])
        assert result.outcome in ("ok", "hang") or f"cause.{result.cause}" in text, link
        scene = build_scene(result.trace, result.stdout, text)
        assert all(moment.phrases for moment in scene.moments), link
        assert scene.moments[-1].printed == len(result.stdout), link


@pytest.mark.parametrize("link", PRESETS, ids=str)
def test_recording_changes_nothing_and_the_picture_respects_capacity(link):
    plain, recorded = run(link.program, **link.chance), link.run()
    assert (plain.stdout, plain.schedule) == (recorded.stdout, recorded.schedule)
    limited = {n: p.capacity for n, p in recorded.trace.places.items() if p.capacity is not None}
    for snapshot in snapshots(recorded.trace):
        assert all(len(snapshot.members(name)) <= limit for name, limit in limited.items())


def test_the_diagram_delivers_what_the_program_prints():
    result = parse_link("shuffle").run()
    scene = build_scene(result.trace, result.stdout, Text("en"))
    printed = [result.stdout[span.start : span.end] for span in scene.printed]
    delivered = [result.trace.tokens[row.token] for row in deliveries(TraceIndex(result.trace))]
    assert printed == [*map(words, delivered)]
    assert printed[:4] == ["2", "5", "3", "4"]


def test_the_other_tokens_keep_their_slots_in_a_shuffle_buffer():
    trace = parse_link("shuffle").run().trace
    [buffer], slots = TraceIndex(trace).places("buffer"), {}
    for snapshot in snapshots(trace):
        for slot, token in enumerate(snapshot.slots[buffer]):
            assert token is None or slots.setdefault(token, slot) == slot
    assert len(slots) == 16
