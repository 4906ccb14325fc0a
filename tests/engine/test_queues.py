"""Vectors measured on TensorFlow 2.22, and what holds under every schedule."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks import corpus
from pipeline_core import run
from pipeline_core.engine import philox
from pipeline_core.engine.chance import Uniform, decode, encode
from pipeline_core.engine.graph import Site
from pipeline_core.engine.observer import Observer
from pipeline_core.engine.queues import DequeueRequest, EnqueueRequest, Queue, QueueSpec
from pipeline_core.engine.values import Value
from pipeline_core.engine.world import World
from pipeline_core.simulation import run_in

GRAPH = "import tensorflow.compat.v1 as tf\ntf.disable_v2_behavior()\n"
DRAIN = """
with tf.train.MonitoredSession() as sess:
    while True:
        print(*sess.run(x).tolist(), end=" / ")
"""
seeded = settings(derandomize=True, deadline=None, max_examples=60)


class Bench(SimpleNamespace):
    """One queue, with requests that arrive in a chosen order."""

    def __init__(self, *spec, **more):
        super().__init__(observer=Observer(), timing=None, answers=[])
        self.queue = Queue(QueueSpec(Site(1, 1), *spec, **more))

    def answer(self, request, result):
        if isinstance(request, DequeueRequest):
            failed = isinstance(result, Exception)
            self.answers.append(result.text if failed else result[0].array.tolist())

    def put(self, *values, closes=False):
        self.queue.post(
            self, EnqueueRequest(0, None, [(Value(np.array(v)),) for v in values], closes)
        )

    def take(self, wanted=None, up_to=False):
        self.queue.post(self, DequeueRequest(0, None, wanted, up_to))


def test_philox_words():
    zero = philox.words((0, 0), 0, 4).tolist()
    assert zero == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    stream = philox.Stream(philox.seed_pair(None, 7))
    words = [stream.word() for _ in range(5)]
    assert words == [1992159687, 3200305987, 237021325, 2601514894, 1165454560]
    assert philox.words(philox.seed_pair(None, 42), 0, 2).tolist() == [2985944072, 4132877644]
    assert philox.seed_pair(0, 2**31 - 1) == (0, 2**31 - 1)


def test_waiting_enqueues_never_interleave():
    bench = Bench(2)
    for values in ([1, 2, 3, 4], [11, 12, 13], [21]):
        bench.put(*values)
    for _ in range(8):
        bench.take()
    assert bench.answers == [1, 2, 3, 4, 11, 12, 13, 21]


@pytest.mark.parametrize(
    ("spec", "size", "rest"),
    [
        ({"capacity": 2}, 0, [1, 2, 3]),
        ({"capacity": 4, "min_after_dequeue": 1, "seeds": philox.seed_pair(None, 7)}, 1, [2, 3, 1]),
    ],
)
def test_a_partial_batch_goes_back_at_the_close(spec, size, rest):
    bench = Bench(**spec)
    bench.take(5)
    bench.put(1, 2, 3)
    assert len(bench.queue.elements) == size
    bench.put(closes=True)
    assert f"(requested {2 + size}, current size {size})" in bench.answers[0]
    bench.take(5, up_to=True)
    assert bench.answers[1] == rest


def test_padding_is_on_the_right_and_per_batch():
    bench = Bench(9, ((None, None),), padding=True)
    bench.put([[1, 2]], [[3], [4]], [[5]], [[6]])
    bench.take(2)
    bench.take(2)
    assert bench.answers == [[[[1, 2], [0, 0]], [[3, 0], [4, 0]]], [[[5]], [[6]]]]


@pytest.mark.parametrize(
    ("seeds", "order"),
    [((None, 7), "7156432098"), ((1, 2), "9863514720"), ((0, 0), "2135706948")],
)
def test_seeded_picks(seeds, order):
    bench = Bench(10, min_after_dequeue=0, seeds=philox.seed_pair(*seeds))
    bench.put(*range(10))
    bench.take(10)
    assert bench.answers == [[int(digit) for digit in order]]


@pytest.mark.parametrize(
    ("fetch", "printed"),
    [
        ("range_input_producer(5, 3, seed=7).dequeue_many(5)", "2 4 3 0 1 / 0 4 2 1 3 / 3 4 1 2 0"),
        ("range_input_producer(6, 2, seed=7).dequeue_many(6)", "3 0 1 4 2 5 / 2 4 0 1 5 3"),
        ("input_producer([1, 2, 3], None, 3, seed=42).dequeue_many(3)", "3 2 1 / 3 2 1 / 1 2 3"),
        ("batch([tf.train.range_input_producer(5, 2, False).dequeue()], 4)", "0 1 2 3 / 4 0 1 2"),
        (
            "shuffle_batch([tf.train.range_input_producer(10, 1, False).dequeue()], 4, 3, 2, "
            "seed=7, allow_smaller_final_batch=True)",
            "0 1 3 4 / 5 7 2 8 / 9 6",
        ),
    ],
)
def test_pipelines(fetch, printed):
    assert run(f"{GRAPH}x = tf.train.{fetch}{DRAIN}").stdout == f"{printed} / "


class Gauge(Observer):
    overfull = False

    def stored(self, queue, put, elements):
        self.overfull |= len(queue.elements) > queue.spec.capacity


@seeded
@given(*[st.integers(1, high) for high in (9, 3, 4, 4, 5, 999)], st.booleans())
def test_nothing_is_lost_or_doubled_and_a_schedule_replays(
    count, epochs, threads, size, capacity, seed, shuffles
):
    call = f"shuffle_batch(min_after_dequeue={capacity // 2}, " if shuffles else "batch("
    source = (
        f"{GRAPH}n = tf.train.range_input_producer({count}, {epochs}, capacity=2).dequeue()\n"
        f"x = tf.train.{call}tensors=[n], batch_size={size}, num_threads={threads}, "
        f"capacity={capacity}, allow_smaller_final_batch=True){DRAIN}"
    )
    gauge = Gauge()
    first = run_in(World(Uniform(seed), gauge), source)
    assert sorted(map(int, first.stdout.replace("/", "").split())) == sorted(
        [*range(count)] * epochs
    )
    assert not gauge.overfull
    again = run(source, schedule=first.schedule, record=True)
    assert (again.stdout, again.outcome, again.schedule) == (first.stdout, "ok", first.schedule)


@seeded
@given(st.lists(st.integers(0, 3) | st.integers(0, 2**31)))
def test_schedule_strings_round_trip(answers):
    assert decode(encode(answers)) == answers


def test_a_stop_after_the_session_has_closed_is_a_race_under_every_schedule():
    source = corpus.cases()["sessions/stop after the session"]
    assert all(run(source, schedule_seed=seed).racy for seed in range(12))
