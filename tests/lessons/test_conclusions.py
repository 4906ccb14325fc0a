"""A run's last sentence must be true of what the program printed, whatever the settings."""

from functools import cache
from types import SimpleNamespace

import pytest

from pipeline_core.lessons import playground, tfrecord
from pipeline_core.lessons.conclusions import MOST_CHARACTERS, claims, conclusion
from pipeline_core.lessons.links import parse_link
from pipeline_core.player.rendered_run import render
from pipeline_core.text import Text, catalogue
from tests.support.conclusions import CHECKS
from tests.support.conclusions.printed import Printed
from tests.support.links import PRESETS, STAGED, extremes
from tests.support.records import example, file, uploads
from tests.support.settings import small_links

EN, ZH = Text("en"), Text("zh")
RECORDS = file([example(id=[number]) for number in range(1, 5)])

SIMPLEST = [
    "shuffle?n=6&buffer_size=none&batch_size=none",
    "shuffle?n=6&buffer_size=none&batch_size=none&epochs=2",
    "batch?input=stream",
    *(f"batch_join?input=files&inputs={count}&capacity=4&schedule_seed=66" for count in (1, 2, 3)),
]
# These reach conclusions that a small random sample may miss.
RARE = [
    "shuffle?n=2&epochs=3",
    "stage_order?a=shuffle,split&b=repeat,split&n=6",
    "stage_order?a=shuffle,split&b=split&n=3&take=1&seed=1",
    "stage_order?a=split&take=0",
    "batch?input=ragged&enqueue_many=true&n=3",
    "batch?input=stream&n=2&batch_size=2&num_threads=2&schedule_seed=1",
    "batch_join?inputs=2&batch_size=2&schedule_seed=11",
    "tfrecord?num_epochs=1&fetches=6",
    "dataloader?num_workers=0",
    "dataloader?in_order=false",
    "sharding?api=dataloader&gpus=3&drop_last=true",
    "dataloader?api=data&buffer_size=12",
    "dataloader?api=threads&num_threads=1",
    "dataloader?api=threads&n=6&scheduler=uniform&schedule_seed=1",
    "dataloader?dataset=counter&num_workers=0",
    "dataloader?dataset=counter&epochs=2&persistent_workers=true",
    "dataloader?dataset=divided",
    "dataloader?n=2&drop_last=true",
    "dataloader?n=4&drop_last=true",
    *(f"sharding?shuffle_first=true&seed=none&n=3&schedule_seed={seed}" for seed in range(4)),
]
OWN_FILES = [
    tfrecord.LESSON.link(uploads=uploads({"whole": RECORDS}), fetches=6),
    tfrecord.LESSON.link(uploads=uploads({"cut short": RECORDS[:-3]}), fetches=6),
]


@cache
def swept(route):
    chosen = [*PRESETS, *map(parse_link, SIMPLEST + RARE), *OWN_FILES]
    own = [link for link in chosen if link.lesson.route == route]
    return [*own, *extremes(route, mixtures=10), *small_links(route, 30)]


@pytest.mark.parametrize("route", STAGED)
def test_every_claim_is_true_of_the_printed_output(route):
    for link in swept(route):
        for claim in claims(link):
            holds = CHECKS[claim.key](Printed(link), SimpleNamespace(**claim.facts))
            assert holds, f"{link}: {claim.key} {claim.facts}"


@pytest.mark.parametrize("route", STAGED)
def test_every_run_ends_on_a_conclusion_that_fits_two_lines(route):
    for link in swept(route):
        assert 0 < len(conclusion(link, EN)) <= MOST_CHARACTERS, link
        # A Chinese character is about twice as wide as a Latin one.
        assert sum(1 if c.isascii() else 2 for c in conclusion(link, ZH)) <= MOST_CHARACTERS, link


def test_every_conclusion_has_a_check_and_a_run_that_reaches_it():
    entries = [key for key in catalogue("en") if key.startswith("conclusion.")]
    written = {key.removeprefix("conclusion.").removesuffix("_one") for key in entries}
    reached = {claim.key for route in STAGED for link in swept(route) for claim in claims(link)}
    assert {key for key in written if not key.startswith("list.")} == set(CHECKS) == reached


@pytest.mark.parametrize(
    ("link", "said"),
    [
        (
            "stage_order?a=shuffle,split&b=split,shuffle&n=6&buffer_size=6",
            "In pipeline a, example 2 is in both sets, so validation tests the model on something"
            " that it has seen. In pipeline b, the training and validation sets share no example.",
        ),
        (
            "batch_join",
            "Threads 1, 3, 5 and 3 reached the queue first, in that order. The first array,"
            " [1, 9, 17, 9], takes the first number from each row in the first batch.",
        ),
        (
            "shuffle?buffer_size=none&batch_size=none",
            "Nothing shuffles the data, so the examples kept their order: 1, 2, 3, 4, 5, 6, …, 16.",
        ),
        (
            "shuffle?n=15&buffer_size=none&batch_size=16&drop_remainder=true",
            "Examples 1, 2, 3, 4, 5, 6 and 9 more could not fill a batch of 16, so"
            " drop_remainder=True threw them away. That was all the data, so the program got no"
            " batch at all.",
        ),
    ],
)
def test_the_last_step_says_the_conclusion(link, said):
    link = parse_link(link)
    moments = render(link, "en").scene.moments
    assert [phrase.text for phrase in moments[-1].phrases] == [said]
    assert len(moments) == len(link.trace.steps)


def test_a_pasted_program_has_no_conclusion():
    pasted = playground.LESSON.link(code=parse_link("shuffle").program)
    assert pasted.run().outcome == "ok"
    assert conclusion(pasted, EN) is None
