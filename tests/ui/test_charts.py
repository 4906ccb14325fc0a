import pytest

from pipeline_core.lessons.links import parse_link
from pipeline_core.ui import charts


def rows(spec):
    return spec["datasets"][spec["data"]["name"]]


def test_each_queue_has_a_chart_that_covers_every_step():
    link = parse_link("queue_runners")
    _, *queues = charts.activity(link, "en").specs
    assert len(queues) == 3
    for spans in map(rows, queues):
        steps = [step for span in spans for step in range(span["first"], span["end"])]
        assert steps == list(range(len(link.trace.steps)))


@pytest.mark.parametrize("build", [charts.positions, charts.activity])
def test_no_mark_shows_a_raw_field(build):
    for spec in build(parse_link("tfrecord?shuffle=true"), "zh").specs:
        assert spec["config"]["mark"]["tooltip"] is None
        tips = [
            tip
            for layer in spec.get("layer", [spec])
            for tip in layer["encoding"].get("tooltip", [])
        ]
        assert tips
        assert not any(tip["title"].isascii() for tip in tips)
