"""The program that orders the examples, and the batches that are read back from its output."""

import re

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

CLASSES = "ABCD"
PER_CLASS = 100
EXAMPLES = PER_CLASS * len(CLASSES)
BATCH_SIZE = 8
BATCHES = EXAMPLES // BATCH_SIZE
SHUFFLE_SEED = 42
NUMBER = re.compile(r"\d+")

_PROGRAM = f"""\
import tensorflow as tf

# 1 to 100 are class A, 101 to 200 are B, and so on.
dataset = tf.data.Dataset.range(1, {EXAMPLES + 1})
dataset = dataset.shuffle({{buffer_size}}, seed={SHUFFLE_SEED})
dataset = dataset.batch({BATCH_SIZE})

# Batchscope trains its model on these batches.
for batch in dataset:
    print(batch.numpy())
"""
SOURCE_LINE, PRINT_LINE = 4, 10


def program(buffer_size: int) -> str:
    if not 1 <= buffer_size <= EXAMPLES:
        raise ValueError(f"buffer_size must be from 1 to {EXAMPLES}; got {buffer_size}")
    return _PROGRAM.format(buffer_size=buffer_size)


def read_batches(stdout: str) -> Integers:
    """A row for each printed batch. An example's index is one less than its printed number."""
    rows = [[int(number) - 1 for number in NUMBER.findall(line)] for line in stdout.splitlines()]
    if [len(row) for row in rows] != [BATCH_SIZE] * BATCHES:
        raise ValueError(f"stdout must have {BATCHES} lines of {BATCH_SIZE} numbers")
    return np.array(rows, np.int64)
