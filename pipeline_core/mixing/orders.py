"""The exact order of a whole tf.data pipeline, computed with arrays instead of step by step."""

import heapq
import operator
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline_core.engine.philox import Seeds, Stream, seed_pair

Positions = NDArray[np.int64]

MAX_EXAMPLES = 2**31 - 1
_CHUNK = 2**15  # Picks worked out at once: few enough to stay in the processor's cache.
_LOW = 0xFFFFFFFF
_EVERYTHING = -2  # What `cardinality()` gives for an unknown length.


def shuffle_order(n: int, buffer_size: int, seed: int) -> Positions:
    """The first traversal of `tf.data.Dataset.range(n).shuffle(buffer_size, seed=seed)`."""
    n, buffer_size, seed = map(operator.index, (n, buffer_size, seed))
    if not 0 <= n <= MAX_EXAMPLES:
        raise ValueError(f"n must be from 0 to {MAX_EXAMPLES}; got {n}")
    if buffer_size < 1 and buffer_size != _EVERYTHING:
        raise ValueError(f"buffer_size must be at least 1; got {buffer_size}")
    size = n if buffer_size == _EVERYTHING else min(buffer_size, n)
    epoch_seeds = Stream(seed_pair(None, seed))
    seeds = epoch_seeds.word(), epoch_seeds.word()
    order = np.arange(n)  # NumPy indexes with its default integer, which in Pyodide has 32 bits.
    for start in range(0, n, _CHUNK):
        count, left = min(_CHUNK, n - start), n - start
        offsets = _words(seeds, start, count)
        if left - count >= size:
            offsets -= offsets // np.uint32(size) * np.uint32(size)  # This is much quicker than %.
        else:
            offsets %= np.minimum(np.arange(left, left - count, -1, dtype=np.int32), size).view(
                np.uint32
            )
        _swap(order[start:], np.add(np.arange(count), offsets, dtype=np.intp))
    return order.astype(np.int64, copy=False)


def _words(seeds: Seeds, start: int, count: int) -> NDArray[np.uint32]:
    """`engine.philox` for many blocks at once. `start` is a multiple of 4."""
    blocks = -(-count // 4)
    # Rows: the counter's words (a, c), and (d, b) as the last round's whole products.
    words, products = np.zeros((2, 2, blocks), np.uint64)
    words[0], words[1] = np.arange(start // 4, start // 4 + blocks), seeds[1]
    factors, keys = np.array([[0xD2511F53], [0xCD9E8D57]], np.uint64), [seeds[0], 0]
    fresh = np.empty_like(words)
    for _ in range(10):
        np.multiply(words, factors, out=fresh)
        for row in 0, 1:
            word = np.right_shift(fresh[1 - row], 32, out=words[row])
            word ^= products[1 - row]
            word ^= keys[row]
        words &= _LOW
        products, fresh = fresh, products
        keys = [(keys[0] + 0x9E3779B9) & _LOW, (keys[1] + 0xBB67AE85) & _LOW]
    result = np.empty((blocks, 4), np.uint32)
    for column, word in enumerate((words[0], products[1], words[1], products[0])):
        result[:, column] = word
    return result.ravel()[:count]


def _swap(waiting: Positions, targets: Positions) -> None:
    """For each step i in turn, swaps `waiting[i]` with `waiting[targets[i]]`.

    The first step aimed at a place emits what was there all along, and each later one emits what
    the step before it moved in. Sorting the steps by target would be slower.
    """
    count = len(targets)
    steps, heads, emitted = np.arange(count), waiting[:count].copy(), waiting.take(targets)
    # For now, a place notes the last step aimed at it: NumPy keeps the last of repeated indices.
    waiting[:count] = steps
    waiting[targets] = steps
    # What a step moves was itself moved there by the last step aimed at it, and so on back.
    origin = waiting[:count]
    while not np.array_equal(origin, further := origin.take(origin)):
        origin = further
    moved, aims = heads.take(origin), targets
    # Each round finds the last step left at each place, and hands it what its forerunner moved.
    while len(earlier := np.flatnonzero((last := waiting.take(aims)) != steps)):
        steps, aims = steps.take(earlier), aims.take(earlier)
        emitted[last.take(earlier)] = moved.take(steps)
        waiting[aims] = steps
    waiting[targets] = moved
    waiting[:count] = emitted


def interleave_order(sizes: Sequence[int], shards: Sequence[int], cycle_length: int) -> Positions:
    """Stored positions, as `interleave` reads the `shards` in this order, one example a turn."""
    free, first_turn = list(range(cycle_length)), np.zeros(len(sizes), np.int64)
    for shard in shards:
        # A slot spends one more turn on finding that its shard has ended.
        first_turn[shard] = heapq.heapreplace(free, free[0] + (sizes[shard] + 1) * cycle_length)
    total, starts = sum(sizes), np.cumsum([0, *sizes[:-1]], dtype=np.int64)
    bits, positions = total.bit_length(), np.arange(total, dtype=np.int64)
    keys = np.repeat(first_turn - starts * cycle_length, sizes)
    keys += positions * cycle_length
    keys <<= bits
    keys |= positions
    keys.sort()
    keys &= (1 << bits) - 1
    return keys
