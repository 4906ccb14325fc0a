"""Time in the playground, and in the comparisons of the lessons on threads."""

import json
import re

import pytest

from checks import corpus
from pipeline_core.lessons import playground, searching
from pipeline_core.lessons.links import parse_link
from pipeline_core.picture.timeline import lanes
from pipeline_core.player.screen import answer

TIMED = corpus.whole("timed")
REAL_CODE = """
import tensorflow as tf
files = tf.data.Dataset.list_files("train-*.tfrecord")
ds = files.interleave(tf.data.TFRecordDataset, cycle_length=4)
ds = ds.map(lambda r: tf.py_function(decode, [r], tf.float32){calls})
ds = ds.shuffle(10000).batch(32)
model.fit(ds, epochs=10)
"""


def screen(link):
    return json.loads(answer({"address": str(link), "room": "desk"}))


def pasted(code):
    return playground.with_program(playground.LESSON.link(), code)


def views(link):
    [chooser] = [each for each in screen(link)["playground"]["choosers"] if each["name"] == "view"]
    return [(parse_link(option["address"]), option["selected"]) for option in chooser["options"]]


def test_a_pasted_program_that_sleeps_gets_a_clock_and_a_stored_link_does_not():
    code = TIMED["timed/serial"]
    new, stored = pasted(code), playground.LESSON.link(code=code)
    assert (new.query["clock"], new.run().seconds, stored.run().seconds) == ("true", 3.2, None)
    assert [selected for _, selected in views(new)] == [False, True]
    assert [selected for _, selected in views(stored)] == [True, False]


def test_the_stages_of_a_timed_program_show_the_same_run():
    link = pasted(TIMED["timed/queue_four_threads"])
    stages = views(link)[0][0]
    assert playground.shown_timeline(stages) is None
    assert stages.run().schedule == link.run().schedule


def test_real_code_gets_a_timeline_with_its_real_batch_size_and_threads():
    for calls, threads in ("", 1), (", num_parallel_calls=6", 6):
        link = views(pasted(REAL_CODE.format(calls=calls)))[1][0]
        timeline = link.run().timeline
        assert {len(request.examples) for request in timeline.requests} == {32}
        assert {s.name.op: len(s.lanes) for s in lanes.stages(timeline)} == {
            "read": 1,
            "map": threads,
        }
        assert "not what TensorFlow prints" in screen(link)["verdict"]


def test_each_stage_has_a_control_for_its_cost():
    link = views(pasted(REAL_CODE.format(calls="")))[1][0]
    settings = screen(link)["settings"]
    costs = {each["name"]: each["value"] for each in settings["controls"] if each["kind"] == "Cost"}
    assert {name.partition("@")[0] for name in costs} >= {"read", "map", "shuffle", "batch", "step"}
    assert (costs["map@5"], costs["shuffle@6"], costs["step"]) == ("10", "0", "100")
    slower = link.changed(costs=(*link.values["costs"], ("map@5", 20)))
    assert slower.run().seconds > 1.5 * link.run().seconds


def test_a_hint_on_speed_leads_to_the_timeline():
    notes = screen(pasted(REAL_CODE.format(calls="")))["playground"]["notes"]
    [hint] = [note for note in notes if "does not end with prefetch" in note["title"]]
    assert playground.shown_timeline(parse_link(hint["action"]["address"]))
    assert hint["lesson"].startswith("speed")


def test_another_program_forgets_the_costs_and_an_edit_keeps_them():
    link = playground.as_timeline(pasted(code := REAL_CODE.format(calls="")))
    assert playground.with_program(link, code.replace("32", "64")).values["costs"]
    assert not playground.with_program(link, "print(1)").values["costs"]


@pytest.mark.parametrize(("costs", "named"), [("map@5:-3", "map@5"), ("step:1,<b>:2", "“<b>”")])
def test_a_bad_cost_is_named(costs, named):
    assert named in screen(f"playground?costs={costs}")["problems"][0]


def test_a_search_of_a_timed_race_replays_and_never_claims_to_be_complete():
    link = pasted(
        TIMED["timed/queue_four_threads"].replace("len(sess.run(batch))", "sess.run(batch)")
    )
    found = searching.count(link, seconds=0.3)
    assert "clock" in found.gaps
    last = found.outputs[-1]
    assert link.changed(schedule=last.schedule).run().stdout == last.stdout


def test_a_search_stays_complete_where_only_the_program_sleeps():
    code = parse_link("batch?input=stream&n=4&num_threads=2").program
    sleeping = pasted(
        "import time\n" + code.replace("    coord.join", "    time.sleep(1)\n    coord.join")
    )
    assert sleeping.run().timeline
    assert searching.count_briefly(sleeping) == searching.count_briefly(pasted(code))


@pytest.mark.parametrize(
    ("address", "times"),
    [
        ("batch?input=stream&compare=num_threads", {"1": "0.8", "2": "0.4", "4": "0.2"}),
        ("batch_join", {"1": "0.4", "2": "0.2", "5": "0.1"}),
        ("queue_runners", {"1": "0.6", "2": "0.3"}),
        ("tour?part=6", {"1": "0.8", "2": "0.4", "3": "0.3"}),
    ],
)
def test_more_threads_are_shown_to_be_sooner_and_less_certain(address, times):
    rows = screen(address)["what_if"]["rows"]
    assert {row["value"]: re.search(r">([\d.]+) s<", row["html"])[1] for row in rows} == times
    assert [bool(row["race"]) for row in (rows[0], rows[-1])] == [False, True]
