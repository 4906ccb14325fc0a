import pytest

from pipeline_core.lessons.links import LESSONS, parse_link
from tests.support.links import PRESETS, extremes


def test_every_link_survives_being_written_and_read():
    links = PRESETS + [link for route in LESSONS for link in extremes(route, mixtures=20)]
    assert [parse_link(str(link)) for link in links] == links


@pytest.mark.parametrize(
    "address",
    [
        "batch?enqueue_many=true",
        "/batch?enqueue_many=True",
        "batch/?enqueue_many=1&lang=zh&step=4&embed=true",
        " http://localhost:8501/class/batch?enqueue_many=TRUE#top\n",
        "batch?enqueue_many=1&enqueue_many=true&batch_size=4",
    ],
)
def test_ways_of_writing_one_link(address):
    assert parse_link(address) == LESSONS["batch"].link(enqueue_many=True)


@pytest.mark.parametrize(
    ("address", "complaint"),
    [
        ("shuffle?n=999", "n must be a whole number from 1 to 64; got “999”"),
        ("shuffle?n=4.7", "n must be a whole number"),
        ("shuffle?n=", "n must be a whole number"),
        ("shuffle?seed=x", "or none"),
        ("shuffle?drop_remainder=maybe", "drop_remainder must be true or false"),
        ("shuffle?buffersize=4", "no setting “buffersize”"),
        ("shuffle?n=4&n=5", "n is given twice"),
        ("shuffle?schedule=abc", "schedule must be"),
        ("shuffle?lang=fr", "one of en, zh"),
        ("stage_order?a=batch,batch", "each once"),
        ("shufle", "is not a link to a lesson"),
    ],
)
def test_a_bad_link_names_the_parameter_and_what_it_accepts(address, complaint):
    with pytest.raises(ValueError, match=complaint):
        parse_link(address)
