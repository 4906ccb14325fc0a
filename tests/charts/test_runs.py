import pytest

from pipeline_core.charts import runs
from pipeline_core.charts.templates import templates
from pipeline_core.lessons.links import parse_link
from tests.support.links import PRESETS, STAGED, extremes


def test_each_queue_has_a_chart_that_covers_every_step():
    link = parse_link("queue_runners")
    _, *queues = runs.activity(link, "en").charts
    assert len(queues) == 3
    for chart in queues:
        steps = [step for span in chart.rows for step in range(span["first"], span["last"] + 1)]
        assert steps == list(range(len(link.trace.steps)))


def test_every_chart_names_its_values_in_the_visitors_language():
    for spec in templates("zh").values():
        layers = spec.get("layer", [spec])
        titles = [tip["title"] for layer in layers for tip in layer["encoding"].get("tooltip", [])]
        assert titles
        assert not any(title.isascii() for title in titles if title != "buffer_size")


@pytest.mark.slow
@pytest.mark.parametrize("route", STAGED)
def test_charts_can_be_built_for_presets_and_failing_runs(route):
    links = extremes(route, mixtures=20)
    failing = {link.run().cause or link.run().outcome: link for link in links}
    for link in [*failing.values(), *[p for p in PRESETS if p.lesson.route == route]]:
        built = [*runs.positions(link, "zh").charts, *runs.activity(link, "en").charts]
        assert all(chart.rows and chart.template in templates("en") for chart in built)


@pytest.mark.parametrize(
    ("address", "ahead"),
    [
        ("shuffle", 3),
        ("shuffle?buffer_size=1", 0),
        ("shuffle?buffer_size=16", 0),
        ("stage_order", 0),
        ("batch?input=stream&shuffle=true", 0),
    ],
)
def test_the_amber_line_is_mentioned_where_it_is_drawn(address, ahead):
    found = runs.positions(parse_link(address), "en")
    assert ("amber" in found.note, found.charts[0].params["ahead"]) == (ahead > 0, ahead)


def test_a_chart_without_dots_speaks_of_none():
    found = runs.positions(parse_link("shuffle?n=3&drop_remainder=true"), "en")
    assert (found.charts, "nothing to draw" in found.note) == ([], True)
