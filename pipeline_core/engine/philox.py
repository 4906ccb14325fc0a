"""TensorFlow's random generator, Philox 4x32-10, and its rules for seeds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Seeds = tuple[int, int]

DEFAULT_GRAPH_SEED = 87654321
MAX_SEED = 2**31 - 1
_STATELESS_KEY = 0x02461E29_3EC8F720  # From GenerateKey in tensorflow/core/kernels.
_LOW = 0xFFFFFFFF


def seed_pair(graph_seed: int | None, op_seed: int) -> Seeds:
    first = DEFAULT_GRAPH_SEED if graph_seed is None else graph_seed
    pair = first % MAX_SEED, op_seed % MAX_SEED
    # To TensorFlow's kernels, (0, 0) means "not seeded".
    return (0, MAX_SEED) if pair == (0, 0) else pair


def _blocks(seeds: Seeds, index: Any) -> tuple[Any, ...]:
    """The four words of one block, or of a whole array of them."""
    k0, k1 = seeds[0] & _LOW, seeds[0] >> 32
    a, b, c, d = index & _LOW, index >> 32, seeds[1] & _LOW, seeds[1] >> 32
    for _ in range(10):
        p, q = 0xD2511F53 * a, 0xCD9E8D57 * c
        a, b, c, d = (q >> 32) ^ b ^ k0, q & _LOW, (p >> 32) ^ d ^ k1, p & _LOW
        k0, k1 = (k0 + 0x9E3779B9) & _LOW, (k1 + 0xBB67AE85) & _LOW
    return a, b, c, d


_block = lru_cache(maxsize=256)(_blocks)


def words(seeds: Seeds, first_block: int, count: int) -> NDArray[np.uint64]:
    indices = np.arange(first_block, first_block + (count + 3) // 4, dtype=np.uint64)
    return np.stack(_blocks(seeds, indices), axis=1).ravel()[:count]


def shuffled(count: int, below: Callable[[int], int]) -> list[int]:
    """The order that `tf.random.shuffle` gives."""
    order = list(range(count))
    for i in range(count - 1):
        j = i + below(count - i)
        order[i], order[j] = order[j], order[i]
    return order


@dataclass
class Stream:
    """The 32-bit words of one seed pair, and how many have been used."""

    seeds: Seeds
    used: int = 0

    def word(self) -> int:
        index, entry = divmod(self.used, 4)
        self.used += 1
        return int(_block(self.seeds, index)[entry])

    def below(self, n: int) -> int:
        return self.word() % n

    def double(self) -> float:
        """A number from 0 up to 1, made of 52 bits."""
        return ((self.word() & 0xFFFFF) << 32 | self.word()) / 2**52


def stateless(first: int, second: int) -> Stream:
    """The words that a stateless random operation gets from a seed of two numbers."""
    a, b, c, d = _blocks((_STATELESS_KEY, second), first)
    return Stream((a | b << 32, c | d << 32))
