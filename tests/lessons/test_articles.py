import pytest

from pipeline_core.lessons.articles import ERRATA, RESULTS
from pipeline_core.lessons.links import parse_link
from pipeline_core.lessons.presets import point
from pipeline_core.text import LANGUAGES, Text

LINKS = {name: result.link for name, result in RESULTS.items()}
LINKS |= {name: link for name, (_, link) in ERRATA.items()}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_link_of_the_examples_says_what_to_watch_for(lang):
    opening = {"en": "Watch", "zh": "注意看"}[lang]
    for link in LINKS.values():
        assert point(parse_link(str(link)), Text(lang)).startswith(opening)


def test_other_settings_have_no_point():
    assert point(LINKS["refill"].changed(buffer_size=3), Text("en")) is None


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("y1", "[ 1,  9, 17,  9]"),
        ("y2_three", "[5 6 7]"),
        ("picks_a_row", "[5 6 7]\n[8 1 2]\n"),
        ("shuffle_batch", "[ 1 16]"),
    ],
)
def test_the_numbers_that_a_point_names_are_printed(name, printed):
    assert printed in LINKS[name].run().stdout
