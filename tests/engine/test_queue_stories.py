"""Every queue program can be shown, and says why it stopped."""

import pytest

from checks import corpus
from pipeline_core import run
from pipeline_core.engine.chance import Uniform
from pipeline_core.engine.waits import first_fault, waits
from pipeline_core.engine.world import World
from pipeline_core.picture.scene_builder import build_scene
from pipeline_core.simulation import run_in
from pipeline_core.text import Text

GRAPH = "import tensorflow.compat.v1 as tf; tf.disable_v2_behavior(); sess = tf.Session()\n"
START = "coord = tf.train.Coordinator(); tf.train.start_queue_runners(sess, coord)\n"
CASES = {n: s for n, s in corpus.cases().items() if n.startswith(("sessions", "records"))}


@pytest.mark.parametrize("name", CASES)
def test_recording_changes_nothing_and_gives_a_scene(name):
    plain, recorded = run(CASES[name]), run(CASES[name], record=True)
    assert (recorded.stdout, recorded.schedule) == (plain.stdout, plain.schedule)
    scene = build_scene(recorded.trace, recorded.stdout, Text("en"))
    assert len(scene.moments) == len(recorded.trace.steps)


def ending(source):
    """The last step, which must say what the World says without a Trace."""
    world = World(Uniform(0))
    result = run_in(world, GRAPH + source)
    step = run(GRAPH + source, schedule=result.schedule, record=True).trace.steps[-1]
    assert step.fault == first_fault(world)
    assert step.waits == (waits(world) if result.outcome == "hang" else ())
    return step


def test_unstarted_threads_are_what_the_program_waits_for():
    main, *others = ending("x = tf.train.batch([1], 2, num_threads=2)\nsess.run(x)").waits
    assert (main.thread, main.reason, main.queue_line) == ("main", "data", 2)
    assert [(wait.thread, wait.reason) for wait in others] == [(name, "start") for name in main.on]
    assert len(others) == 2


def test_a_full_queue_with_no_reader():
    (wait,) = ending("q = tf.FIFOQueue(1, tf.int32)\nsess.run(q.enqueue_many([[1, 2]]))").waits
    assert (wait.reason, wait.line, wait.queue_line, wait.on) == ("room", 3, 2, ())


def test_readers_wait_for_a_name_and_for_each_other():
    read = "tf.TextLineReader().read(tf.FIFOQueue(1, tf.string))[1]"
    found = ending(f"x = tf.train.batch([{read}], 2, num_threads=2)\n{START}sess.run(x)").waits
    by_reason = {wait.reason: wait for wait in found}
    assert sorted(by_reason) == ["data", "lock", "name"]
    assert by_reason["lock"].on == (by_reason["name"].thread,)


def test_a_join_without_a_stop():
    main, worker = ending(f"tf.train.batch([1], 2)\n{START}coord.join()").waits
    assert (main.reason, main.on, worker.reason) == ("stop", (worker.thread,), "room")


def test_the_thread_that_failed_first():
    fault = ending(
        "n = tf.train.range_input_producer(3, shuffle=False).dequeue()\n"
        "x = 6 // n\n"
        f"x = tf.train.batch([x], 2)\n{START}sess.run(x)"
    ).fault
    assert (fault.error, fault.line, fault.text) == (
        "InvalidArgumentError",
        3,
        "integer division by zero",
    )


def test_what_the_program_enqueues_has_a_source():
    source = "q = tf.FIFOQueue(3, tf.int32)\nfor n in (5, 6): sess.run(q.enqueue(n))\n"
    source += "sess.run(q.dequeue())"
    trace = run(GRAPH + source, record=True).trace
    assert [step.kind for step in trace.steps] == [
        "start",
        *["enqueued_by_program"] * 2,
        "received",
    ]
    assert {origin[1:] for token in trace.tokens for origin in token.origins} == {(0, 2), (1, 2)}
