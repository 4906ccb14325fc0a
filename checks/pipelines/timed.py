"""Pipelines whose only costs are sleeps, for comparing the simulated clock with a real one."""

import re
from collections.abc import Sequence
from random import Random

from checks.pipelines.pieces import chance
from pipeline_core.lessons import speed
from pipeline_core.lessons.lesson import Link

_COSTS = (0.03, 0.05, 0.08, 0.12, 0.2)
_STEPS = (0.04, 0.1, 0.15, 0.25, 0.4)

_DATASET = """\
import time
import tensorflow as tf

def costs(seconds, slow=1):
    def wait(x):
        time.sleep(seconds * (slow if x % 7 == 3 else 1))
        return x
    return lambda x: tf.ensure_shape(tf.numpy_function(wait, [x], tf.int64), [])

def generate(count, seconds):
    for x in range(count):
        time.sleep(seconds)
        yield x

options = tf.data.Options()
{options}
dataset = {stages}.with_options(options)
for epoch in range({epochs}):
    for batch in dataset:
        time.sleep({step})
        print(len(batch))
"""

_LOADER = """\
import time
from torch.utils.data import DataLoader, Dataset

class Slow(Dataset):
    def __len__(self):
        return {n}

    def __getitem__(self, index):
        time.sleep({cost} * ({slow} if index % 7 == 3 else 1))
        return index

loader = DataLoader(Slow(), {size}, num_workers={workers}{options})
time.sleep(0.001)  # The oracle's time starts at the program's own first sleep.
for epoch in range({epochs}):
    for batch in loader:
        time.sleep({step})
        print(len(batch))
"""

_QUEUES = """\
import time
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()

def costs(seconds, slow=1):
    def wait(x):
        time.sleep(seconds * (slow if x % 7 == 3 else 1))
        return x
    return tf.reshape(tf.py_func(wait, [numbers.dequeue()], tf.int32), [])

numbers = tf.train.range_input_producer({count}, num_epochs={epochs}, shuffle=False)
batch = tf.train.{batcher}

with tf.Session({config}) as sess:
    sess.run(tf.local_variables_initializer())
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    for step in range({steps}):
        print(len(sess.run(batch)))
        time.sleep({step})
    coord.request_stop()
    coord.join(threads)
"""


def _costs(rng: Random) -> str:
    return f"costs({rng.choice(_COSTS)}{f', {rng.choice([4, 10])}' * chance(rng, 25)})"


def _parallel(rng: Random, calls: list[int]) -> str:
    unordered = ", deterministic=False" * chance(rng, 30)
    return f", num_parallel_calls={rng.choice(calls)}{unordered}" * chance(rng, 70)


def _source(rng: Random, count: int) -> str:
    if chance(rng, 20):
        spec = "output_signature=tf.TensorSpec([], tf.int64)"
        return f"from_generator(lambda: generate({count}, {rng.choice(_COSTS[:3])}), {spec})"
    if chance(rng, 30):
        files = rng.choice([2, 4, 6])
        each, cycle = count // files, rng.randint(1, min(files, 4))
        inner = f"lambda k: tf.data.Dataset.range(k * {each}, (k + 1) * {each}).map({_costs(rng)})"
        calls = _parallel(rng, [*range(1, cycle + 1), cycle])
        return f"range({files}).interleave({inner}, {cycle}, {rng.choice([1, 1, 2])}{calls})"
    return f"range({count}).map({_costs(rng)}{_parallel(rng, [1, 2, 3, 4, 8])})"


def dataset(rng: Random) -> str:
    count, epochs = rng.choice([12, 24, 24, 36]), 1
    stages = [f"tf.data.Dataset.{_source(rng, count)}"]
    if chance(rng, 20):
        stages, epochs = [*stages, "cache()"], 2
    if chance(rng, 25):
        stages.append(f"shuffle({rng.choice([4, 8, count])}, seed=1)")
    if chance(rng, 40):
        stages.append(f"map({_costs(rng)}{_parallel(rng, [2, 3, 4, 8])})")
    if chance(rng, 10):
        stages.append(f"prefetch({rng.choice([2, 8])})")
    stages.append(f"batch({rng.choice([2, 3, 4, 6])})")
    if chance(rng, 50):
        stages.append(f"prefetch({rng.choice([1, 1, 2, 4])})")
    options = [f"options.threading.private_threadpool_size = {rng.choice([1, 2, 4, 16, 16, 16])}"]
    if chance(rng, 60):
        options.append("options.experimental_optimization.apply_default_optimizations = False")
    facts = {"options": "\n".join(options), "stages": ".".join(stages), "epochs": epochs}
    return _DATASET.format(**facts, step=rng.choice(_STEPS))


def autotuned(rng: Random) -> str:
    """The same, with TensorFlow left to choose the numbers of calls and the sizes of prefetches."""
    pattern = r"(?<=num_parallel_calls=)\d+|(?<=prefetch\()\d+"
    while not re.search(pattern, program := dataset(rng)):
        pass
    return re.sub(pattern, "tf.data.AUTOTUNE", program)


def queues(rng: Random) -> str:
    count, size, threads = rng.choice([24, 36]), rng.choice([2, 3, 4, 6]), rng.randint(1, 6)
    capacity = rng.choice([2, 4, 8, 32])
    inputs = ", ".join(f"[{_costs(rng)}]" for _ in range(threads))
    floor = rng.choice([2, 8])
    batcher = rng.choice(
        [
            f"batch([{_costs(rng)}], {size}, {threads}, {capacity})",
            f"batch_join([{inputs}], {size}, {capacity})",
            f"shuffle_batch([{_costs(rng)}], {size}, {capacity + 8}, {floor}, {threads})",
        ]
    )
    config = f"config=tf.ConfigProto(inter_op_parallelism_threads={rng.choice([2, 4, 16, 16])})"
    facts = {"count": count, "epochs": rng.choice([1, None]), "batcher": batcher, "config": config}
    return _QUEUES.format(**facts, steps=count // size, step=rng.choice(_STEPS))


_SPEED_CHOICES: dict[str, Sequence[object]] = {
    "api": ["data", "data", "queues"],
    "epochs": [1, 1, 2],
    "read_ms": [0, 0, 0.3, 4],
    "map_ms": [1, 5, 20],
    "train_ms": [3, 20, 100],
    "slowdown": [1, 1, 1, 6],
    "num_parallel_calls": [None, 1, 2, 3, 7],
    "deterministic": [True, True, False],
    "readers": [1, 1, 3],
    "prefetch": [None, 1, 4],
    "cache": [False, False, True],
    "buffer_size": [None, None, 10, 500],
    "num_threads": [1, 3, 6],
    "capacity": [1, 8, 64],
    "cores": [2, 8, 8],
    "apply_default_optimizations": [False, False, True],
}


def speed_link(dice: Random, **own_choices: Sequence[int]) -> Link:
    choices = _SPEED_CHOICES | own_choices
    return speed.LESSON.link(**{name: dice.choice(options) for name, options in choices.items()})


def loader(rng: Random) -> str:
    workers = rng.randint(0, 4)
    of_workers = [
        "persistent_workers=True",
        "in_order=False",
        f"prefetch_factor={rng.randint(1, 3)}",
    ]
    return _LOADER.format(
        n=rng.randint(12, 24),
        cost=rng.choice(_COSTS),
        slow=rng.choice([1, 1, 5]),
        size=rng.randint(1, 4),
        workers=workers,
        options="".join(f", {option}" for option in of_workers if workers and chance(rng, 35)),
        epochs=rng.randint(1, 2),
        step=rng.choice(_STEPS),
    )
