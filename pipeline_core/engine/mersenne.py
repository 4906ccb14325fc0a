"""PyTorch's random numbers on the CPU: the words of MT19937, and what each draw makes of them."""

from __future__ import annotations

import numpy as np

from pipeline_core.engine.environment import Environment
from pipeline_core.engine.values import Array

_WIDE_RANGE = 2**28  # From this range on, a whole number takes two words.
_NORMAL_BLOCK = 16  # So many normal numbers are made at once, if there are enough.
_MOST_PICKS = 64  # Chance gives one seed in place of more whole numbers than this.


class Twister:
    """A generator with a known seed, of which only the low 32 bits count."""

    def __init__(self, seed: int) -> None:
        self._state = np.random.RandomState(seed % 2**32)
        self._has_spare_normal = False

    def next_seed(self) -> int:
        return int(self._wide_words(1)[0]) % 2**63

    def permutation(self, n: int, first: int) -> list[int]:
        """The `first` of a random order of `range(n)`. The rest is drawn all the same."""
        order = list(range(n))
        for place, word in enumerate(self._words(max(n - 1, 0)).tolist()):
            other = place + word % (n - place)
            order[place], order[other] = order[other], order[place]
        return order[:first]

    def integers(self, n: int, count: int) -> Array:
        """From 0 to `n - 1`."""
        words = self._wide_words(count) if n >= _WIDE_RANGE else self._words(count)
        return (words % np.uint64(n)).astype(np.int64)

    def uniform(self, count: int, double: bool) -> Array:
        words, bits = (self._wide_words(count), 53) if double else (self._words(count), 24)
        return (words % np.uint64(2**bits)) / float(2**bits)

    def skip_normal(self, count: int, double: bool) -> None:
        """Normal numbers differ between processors in their last bits, but use the same words."""
        if count >= _NORMAL_BLOCK:
            self.uniform(count + _NORMAL_BLOCK * bool(count % _NORMAL_BLOCK), double)
        elif count:
            # They come in pairs, and the second of a pair is kept for the next call.
            needed = count - self._has_spare_normal
            self._has_spare_normal = bool(needed % 2)
            self._wide_words(needed + self._has_spare_normal)

    def _words(self, count: int) -> Array:
        return self._state.randint(0, 2**32, count, np.uint32).astype(np.uint64)

    def _wide_words(self, count: int) -> Array:
        words = self._words(2 * count)
        wide: Array = words[::2] << np.uint64(32) | words[1::2]
        return wide


class Unseeded:
    """A generator that the operating system has seeded. Chance is asked only for what is used."""

    def __init__(self, world: Environment) -> None:
        self._world = world

    def next_seed(self) -> None:
        return None

    def permutation(self, n: int, first: int) -> list[int]:
        order = list(range(n))
        for place in range(first):
            other = place + self._world.pick(n - place)
            order[place], order[other] = order[other], order[place]
        return order[:first]

    def integers(self, n: int, count: int) -> Array:
        if count > _MOST_PICKS or n >= _WIDE_RANGE:
            return self._any_twister().integers(n, count)
        return np.array([self._world.pick(n) for _ in range(count)], np.int64)

    def uniform(self, count: int, double: bool) -> Array:
        return self._any_twister().uniform(count, double)

    def skip_normal(self, count: int, double: bool) -> None:
        return None

    def _any_twister(self) -> Twister:
        return Twister(self._world.pick(2**31))


def draws_for(seed: int | None, world: Environment) -> Twister | Unseeded:
    return Unseeded(world) if seed is None else Twister(seed)
