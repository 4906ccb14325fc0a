"""Whole orders and large files, against TensorFlow."""

import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from random import Random

from checks.app import BATCHSCOPE
from checks.bench.commands import cost
from checks.bench.figure import Figure
from pipeline_core.engine.messages import message_class
from pipeline_core.engine.tfrecord_format import frame
from pipeline_core.mixing.orders import shuffle_order

IMAGENET = 1_281_167
# The best of several batch sizes, with autotuning and the default rewrites off.
_TUNED = """
import sys, time, tensorflow as tf
n, buffer_size = map(int, sys.argv[1:])
options = tf.data.Options()
options.autotune.enabled = options.experimental_optimization.apply_default_optimizations = False
options.experimental_optimization.inject_prefetch = False
times = []
for size in (4096, 65536, n) * 2:
    start = time.process_time()
    list(tf.data.Dataset.range(n).shuffle(buffer_size, seed=1).batch(size).with_options(options))
    times.append(time.process_time() - start)
print(min(times))
"""
_ITERATE = """
import sys, time, tensorflow as tf
start = time.perf_counter()
for record in tf.data.TFRecordDataset(sys.argv[1]):
    pass
print(time.perf_counter() - start)
"""


def _seconds(python: str, script: str, *args: object) -> float:
    command = [python, "-c", script, *map(str, args)]
    return float(subprocess.check_output(command, stderr=subprocess.DEVNULL))


def _cpu(n: int, buffer_size: int) -> float:
    times = []
    for _ in range(6):
        start = time.process_time()
        shuffle_order(n, buffer_size, 1)
        times.append(time.process_time() - start)
    return min(times)


def orders(tensorflow: str) -> Iterator[Figure]:
    for name, size, larger in ("10,000", 10_000, 10_000), ("everything", IMAGENET, 10 * IMAGENET):
        ours, theirs = _cpu(IMAGENET, size), _seconds(tensorflow, _TUNED, IMAGENET, size)
        detail = f"{1000 * ours:.0f} ms against {1000 * theirs:.0f} ms of CPU"
        yield Figure(f"order, buffer of {name}: times faster", theirs / ours, detail, least=10)
        growth = _cpu(10 * IMAGENET, larger) / ours
        yield Figure(f"order, buffer of {name}: cost of 10 times more", growth, most=15)
        tracemalloc.start()
        shuffle_order(IMAGENET, size, 1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield Figure(f"order, buffer of {name}: bytes an example", peak / IMAGENET, most=100)


def inspect(tensorflow: str) -> Iterator[Figure]:
    for name, size in ("1 kB", 1000), ("100 kB", 100_000):
        example = message_class("Example")()
        example.features.feature["image"].bytes_list.value.append(Random(0).randbytes(size))
        example.features.feature["label"].int64_list.value.append(7)
        record = frame(example.SerializeToString())
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "large.tfrecord")
            with file.open("wb") as stream:
                stream.writelines(record for _ in range(-(-(10**9) // len(record))))
            ours = cost([*BATCHSCOPE, "inspect", str(file)], runs=3)
            theirs = _seconds(tensorflow, _ITERATE, file)
        detail = (
            f"{ours.seconds:.1f} s from process start against {theirs:.1f} s for the loop alone"
        )
        title = f"inspect, 1 GB in records of {name}"
        yield Figure(f"{title}: times faster", theirs / ours.seconds, detail, least=1)
        yield Figure(f"{title}: MB", ours.megabytes, most=200)
