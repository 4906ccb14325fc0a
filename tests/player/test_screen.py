"""The data that the component gets."""

import json
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from pipeline_core.lessons.articles import ERRATA, RESULTS
from pipeline_core.lessons.links import LESSONS, parse_link
from pipeline_core.player.screen import answer
from tests.support.links import STAGED, extremes
from tests.support.settings import printed_names, small_links


def screen(address, **request):
    return json.loads(answer({"address": str(address), "room": "desk", **request}))


def first_values(row):
    """The first value of each example that a row draws."""
    examples = ElementTree.fromstring(f"<row>{row['html']}</row>").iter("g")
    cells = [example.find("text[@class='cell']") for example in examples]
    return [cell.text for cell in cells if cell is not None]


def test_a_bad_value_is_named_and_the_rest_of_the_link_is_kept():
    data = screen("shuffle?n=999&buffer_size=2&colour=**red**")
    message = " ".join(data["problems"])
    assert "n must be a whole number from 1 to 64" in message
    assert "colour" in message
    assert data["link"] == "shuffle?buffer_size=2"


@pytest.mark.parametrize("route", LESSONS)
def test_the_controls_show_whatever_a_link_holds(route):
    for link in extremes(route, mixtures=4)[-10:]:
        data = screen(link)
        values = {each["name"]: each["value"] for each in data["settings"]["controls"]}
        written = "&".join(f"{name}={value}" for name, value in values.items())
        assert data["link"] == str(link)
        assert parse_link(f"{route}?{written}").program == link.program


@pytest.mark.parametrize("route", STAGED)
def test_two_to_four_settings_sit_on_parts_that_the_stage_has(route):
    data = screen(route)
    parts = {(a["lane"], name) for a in data["stages"]["desk"]["anchors"] for name in a["names"]}
    assert 2 <= len(data["settings"]["main"]) <= 4
    assert {(each["lane"], each["on"]) for each in data["settings"]["main"]} <= parts


def test_the_rows_show_the_batches_of_real_runs():
    rows = {row["value"]: first_values(row)[:4] for row in screen("shuffle")["what_if"]["rows"]}
    assert (rows["1"], rows["4"]) == (["1", "2", "3", "4"], ["2", "5", "3", "4"])


@pytest.mark.slow
@pytest.mark.parametrize("route", LESSONS)
def test_the_run_on_screen_is_the_marked_row_and_the_others_change_one_setting(route):
    for link in small_links(route, 8):
        for setting in (screen(link)["what_if"] or {}).get("settings", ()):
            address = f"{link}{'&' if link.query else '?'}compare={setting}"
            rows = screen(address)["what_if"]["rows"]
            assert [row["link"] for row in rows if row["current"]] == [str(link)]
            assert len({(row["title"], row["race"]) for row in rows}) == len(rows)
            for other in (parse_link(row["link"]) for row in rows):
                changed = {name for name in link.values if other.values[name] != link.values[name]}
                assert changed <= {setting, *link.chance}


@pytest.mark.parametrize("route", ["batch", "batch_join", "shuffle", "queue_runners"])
def test_a_row_is_what_its_program_prints(route):
    for link in small_links(route, 4):
        for row in (screen(link)["what_if"] or {}).get("rows", ()):
            drawn, printed = first_values(row), printed_names(parse_link(row["link"]))
            assert drawn == printed[: len(drawn) if "…" in row["html"] else None], row["link"]


@pytest.mark.parametrize(
    "address", ["batch?input=stream&compare=num_threads", "batch_join?compare=enqueue_many"]
)
def test_races_get_rows_of_their_own_where_they_differ(address):
    rows = screen(address)["what_if"]["rows"]
    raced = [row for row in rows if row["race"]]
    assert len({(row["value"], row["html"]) for row in raced}) == len(raced) > 1


def test_watching_a_row_moves_no_row():
    rows = screen("batch_join")["what_if"]["rows"]
    [other] = [row for row in rows if row["value"] == "2" and row["race"] == "race 2"]
    again = screen(other["link"])["what_if"]["rows"]
    assert [row["current"] for row in again] == [row is other for row in rows]


def test_a_link_with_settings_opens_no_part_and_keeps_its_settings():
    data = screen("shuffle?n=5")
    assert (data["guide"]["number"], data["link"]) == (None, "shuffle?n=5")
    data = screen("shuffle?n=5&part=2")
    assert (data["guide"]["staged"], data["link"]) == (False, "shuffle?n=5")


def test_a_link_from_the_articles_opens_with_what_to_watch_for():
    for link in [each.link for each in RESULTS.values()] + [link for _, link in ERRATA.values()]:
        [(words, _)] = screen(link)["moments"][0]["phrases"]
        assert "Watch" in words, link


def test_a_prediction_is_not_asked_about_another_stage():
    assert not screen("shuffle?part=3")["guide"]["staged"]


@pytest.mark.parametrize("route", LESSONS)
def test_no_main_line_is_shown_without_the_line_that_opens_its_block(route):
    lines = parse_link(route).program.splitlines()
    shown = [lines[number - 1] for number in screen(route)["lines"]]
    for above, line in pairwise(["", *shown]):
        if len(line) - len(line.lstrip()) > len(above) - len(above.lstrip()):
            assert above.endswith((":", "(")), line
