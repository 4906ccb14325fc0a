"""Stories of the simulated clock. The times were checked against TensorFlow 2.22."""

import json
import re
from random import Random

import pytest

from checks import corpus
from checks.pipelines import GENERATORS
from pipeline_core import run
from pipeline_core.lessons import snippets

OPENING = """
import time
import tensorflow as tf
D = tf.data.Dataset
options = tf.data.Options()
optimization = options.experimental_optimization
options.threading.private_threadpool_size = 16
def costs(seconds, slow=None):
    def wait(x):
        time.sleep(seconds * (6 if x == slow else 1))
        return x
    return lambda x: tf.ensure_shape(tf.numpy_function(wait, [x], tf.int64), [])
"""
PLAIN = "optimization.apply_default_optimizations = False"
QUEUE = f"""import time
{snippets.V1}
def decode(x):
    time.sleep(0.1)
    return x
number = tf.train.range_input_producer(24, num_epochs=1, shuffle=False).dequeue()
batch = tf.train.batch([tf.py_func(decode, [number], tf.int32)], 4, 4, 8, shapes=[()])
sess = tf.Session(config=tf.ConfigProto(inter_op_parallelism_threads=16))
sess.run(tf.local_variables_initializer())
tf.train.start_queue_runners(sess)
"""


def timed(stages, step, *settings, epochs=1, **inputs):
    loop = f"""
for _ in range({epochs}):
    for batch in D.{stages}.with_options(options):
        print(batch.numpy())
        time.sleep({step})
"""
    return run(OPENING + "\n".join(settings) + loop, **inputs)


@pytest.mark.parametrize("name", corpus.whole("timed"))
def test_a_timed_program_prints_the_same_within_a_tenth_of_the_time(name):
    real = json.loads((corpus.PROGRAMS / f"{name}.json").read_text(encoding="utf-8"))
    result = run(corpus.whole("timed")[name])
    assert result.stdout == real["stdout"]
    assert result.seconds == pytest.approx(real["seconds"], rel=0.1)


@pytest.mark.parametrize(
    ("settings", "seconds"),
    [
        ([], 2.0),
        (["optimization.inject_prefetch = False"], 2.0),
        (["optimization.map_and_batch_fusion = False"], 2.0),
        (
            ["optimization.inject_prefetch = False", "optimization.map_and_batch_fusion = False"],
            3.2,
        ),
        (["options.autotune.enabled = False", "optimization.map_and_batch_fusion = False"], 3.2),
        ([PLAIN], 3.2),
        ([PLAIN, "optimization.inject_prefetch = True"], 2.0),
    ],
)
def test_either_default_rewrite_works_ahead(settings, seconds):
    assert timed("range(16).map(costs(0.1)).batch(4)", 0.4, *settings).seconds == seconds


def test_a_fused_map_keeps_its_threads_busy_across_batches():
    assert timed("range(24).map(costs(0.2), 3).batch(4)", 0.1).seconds == 1.7


def test_calls_wait_for_the_pool_even_in_a_stage_without_threads():
    stages = "range(12).map(costs(0.1)).prefetch(1).map(costs(0.1)).prefetch(1)"
    one_thread = "options.threading.private_threadpool_size = 1"
    assert timed(stages, 0, PLAIN).seconds == 1.3
    assert timed(stages, 0, PLAIN, one_thread).seconds == 2.4


def test_the_default_pool_has_a_thread_for_each_core_and_says_when_that_matters():
    default = "options.threading.private_threadpool_size = 0"
    two, eight = (
        timed("range(16).map(costs(0.2), 8).batch(4)", 0.1, PLAIN, default, **cores)
        for cores in ({}, {"cores": 8})
    )
    assert (two.seconds, two.timeline.estimates) == (1.7, {"cores"})
    assert (eight.seconds, eight.timeline.estimates) == (0.6, set())


def test_autotune_is_an_estimate():
    result = timed("range(32).map(costs(0.4), tf.data.AUTOTUNE).batch(4)", 0.05, PLAIN)
    assert result.timeline.estimates == {"autotune"}
    assert result.seconds == pytest.approx(1.06, rel=0.1)


def test_quick_examples_overtake_a_slow_one_only_without_order():
    stages = "range(8).map(costs(0.1, slow=0), 2, deterministic={})"
    ordered, free = (timed(stages.format(flag), 0, PLAIN) for flag in (True, False))
    assert (ordered.stdout.split(), ordered.seconds) == ([*"01234567"], 0.9)
    assert (free.stdout.split()[:5], free.seconds) == ([*"12345"], 0.7)
    assert (ordered.depends_on, free.depends_on) == ((), ("unordered",))


def test_an_unordered_interleave_reads_around_a_slow_input():
    stages = (
        "range(2).interleave(lambda k: D.range(3 * k, 3 * k + 3).map(costs(0.1, 0)), 2, 1, 2, {})"
    )
    assert timed(stages.format(True), 0, PLAIN).stdout.split() == [*"031425"]
    assert timed(stages.format(False), 0, PLAIN).stdout.split() == [*"345012"]


def test_the_next_epoch_waits_for_the_calls_that_a_take_left_running():
    result = timed("range(100).map(costs(0.4), 4).batch(4).take(2)", 0.1, PLAIN, epochs=3)
    assert result.seconds == 3.3


def test_threads_print_in_the_order_of_time():
    source = """
def made():
    for x in range(3):
        time.sleep(0.2)
        print("made", x)
        yield x
for x in D.from_generator(made, tf.int64).prefetch(1):
    time.sleep(0.1 if x else 0.3)
    print("used", x.numpy())
"""
    printed = run(OPENING + source).stdout.splitlines()
    assert printed == ["made 0", "made 1", "used 0", "used 1", "made 2", "used 2"]


def test_a_program_that_reads_the_clock_is_an_estimate():
    result = run(
        "import time\nstart = time.time()\ntime.sleep(90)\nprint(round(time.time() - start))"
    )
    assert (result.stdout, result.seconds, result.depends_on) == ("90\n", 90, ("clock",))


def test_a_program_without_costs_has_no_clock():
    source = "import time\ntime.sleep(0)\n" + GENERATORS["batcher"](Random(3))
    assert run(source) == run(source, clock="off")
    assert (run(source).schedule[:3], run(source).seconds) == ("v1-", 0)


def test_the_prefix_of_a_schedule_decides_whether_there_is_a_clock():
    source = QUEUE + "for _ in range(6):\n    print(sess.run(batch))"
    for clock, prefix, seconds in ("auto", "t1-", 0.6), ("off", "v1-", None):
        first = run(source, clock=clock, schedule_seed=2)
        again = run(source, schedule=first.schedule)
        assert (first.schedule[:3], again.stdout, again.seconds) == (prefix, first.stdout, seconds)


def test_equal_costs_leave_the_order_within_a_round_to_chance():
    source = QUEUE + "print(sess.run(batch))"
    outputs = {run(source, schedule_seed=seed, scheduler="uniform").stdout for seed in range(12)}
    assert len(outputs) > 1
    assert {"".join(sorted(re.findall(r"\d", output))) for output in outputs} == {"0123"}


def test_a_timeout_can_come_before_a_slow_example():
    source = (
        QUEUE.replace("0.1", "0.5") + "sess.run(batch, options=tf.RunOptions(timeout_in_ms={}))"
    )
    early, late = run(source.format(300)), run(source.format(600))
    assert (early.outcome, early.seconds) == ("DeadlineExceededError", 0.3)
    assert (late.outcome, late.seconds) == ("ok", 0.5)


def test_time_moves_on_though_a_thread_never_blocks():
    source = f"""import time
{snippets.V1}
queue = tf.FIFOQueue(-1, tf.int32)
tf.train.QueueRunner(queue, [queue.enqueue(1)]).create_threads(tf.Session(), start=True)
time.sleep(1)
"""
    assert (run(source).outcome, run(source).seconds) == ("ok", 1)


@pytest.mark.parametrize(
    ("cost", "outcome"),
    [("-0.5", "ValueError"), ("nan", "ValueError"), ("'2'", "TypeError"), ("90000", "limit")],
)
def test_a_bad_sleep_is_named(cost, outcome):
    opening = f"{OPENING}nan = float('nan')\n"
    direct = run(f"{opening}time.sleep({cost})")
    inside = run(f"{opening}list(D.range(2).map(costs({cost})))")
    assert direct.outcome == outcome
    assert all(f"cost {cost} of time.sleep" in result.message for result in (direct, inside))


@pytest.mark.parametrize("cost", [-1, float("nan"), float("inf"), 10**9, "soon"])
def test_a_bad_cost_is_named(cost):
    with pytest.raises(ValueError, match=f"cost of map@3 .* got “{cost}”"):
        run("", costs={"map@3": cost})


def test_a_cost_goes_to_one_stage_to_all_of_a_kind_or_to_each_step():
    def seconds(**costs):
        stages = "range(4).map(costs(0)).map(costs(0))"
        named = {name.replace("second", "map@15.2"): cost for name, cost in costs.items()}
        return timed(stages, 0, PLAIN, costs=named).seconds

    assert [seconds(map=100), seconds(second=100), seconds(map=100, second=0)] == [0.8, 0.4, 0.4]
    assert [seconds(source=50), seconds(step=25)] == [0.2, 0.1]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["eager", "graph", "branches", "batcher", "records"])
def test_a_clock_changes_no_certain_output_and_its_schedule_replays(kind):
    costs = dict.fromkeys(["source", "read", "map", "filter", "batch", "threads", "step"], 7)
    for seed in range(25):
        source = GENERATORS[kind](Random(seed))
        plain, result = run(source), run(source, costs=costs, record=True)
        again = run(source, costs=costs, schedule=result.schedule)
        assert (again.stdout, again.seconds) == (result.stdout, result.seconds), source
        if plain.finished and not plain.racy:
            assert (result.stdout, result.outcome) == (plain.stdout, plain.outcome), source
