"""TensorFlow's random generator, Philox 4x32-10, and its rules for seeds."""

from dataclasses import dataclass
from functools import lru_cache

Seeds = tuple[int, int]

DEFAULT_GRAPH_SEED = 87654321
MAX_SEED = 2**31 - 1
_LOW = 0xFFFFFFFF


def seed_pair(graph_seed: int | None, op_seed: int) -> Seeds:
    first = DEFAULT_GRAPH_SEED if graph_seed is None else graph_seed
    pair = first % MAX_SEED, op_seed % MAX_SEED
    # To TensorFlow's kernels, (0, 0) means "not seeded".
    return (0, MAX_SEED) if pair == (0, 0) else pair


@lru_cache(maxsize=256)
def _block(seeds: Seeds, index: int) -> tuple[int, int, int, int]:
    k0, k1 = seeds[0] & _LOW, seeds[0] >> 32
    a, b, c, d = index & _LOW, index >> 32, seeds[1] & _LOW, seeds[1] >> 32
    for _ in range(10):
        p, q = 0xD2511F53 * a, 0xCD9E8D57 * c
        a, b, c, d = (q >> 32) ^ b ^ k0, q & _LOW, (p >> 32) ^ d ^ k1, p & _LOW
        k0, k1 = (k0 + 0x9E3779B9) & _LOW, (k1 + 0xBB67AE85) & _LOW
    return a, b, c, d


@dataclass
class Stream:
    """The 32-bit words of one seed pair, and how many have been used."""

    seeds: Seeds
    used: int = 0

    def word(self) -> int:
        index, entry = divmod(self.used, 4)
        self.used += 1
        return _block(self.seeds, index)[entry]

    def below(self, n: int) -> int:
        return self.word() % n
